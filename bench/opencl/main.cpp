// bench_opencl: FFTs on opencl:0, beside VkFFT and clFFT. All share one queue and the same two buffers, and a
// time is the host's, from the call until the queue is finished.
#include <bplg/interop/opencl.hpp>
#include <bplg/runtime/opencl/clang.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <cstdlib>
#include <iostream>

#include "bench/opencl/peers.hpp"

namespace bplg::bench {
namespace {

using Value = std::complex<float>;

const Place& place() {
  static const Place own = [] {
    Place made{detail::opencl::facts_of(0).id};
    cl_int status = CL_SUCCESS;
    made.context = clCreateContext(nullptr, 1, &made.device, nullptr, nullptr, &status);
    require("clCreateContext", status);
    made.queue = clCreateCommandQueue(made.context, made.device, 0, &status);
    require("clCreateCommandQueue", status);
    return made;
  }();
  return own;
}

struct Arrays {
  explicit Arrays(const Problem& problem)
      : x(problem.input_type(), problem.shape),
        y(problem.output_type(), problem.shape),
        shape(problem.shape) {
    x.fill_random();
    for (cl_mem* buffer : {&in, &out}) {
      cl_int status = CL_SUCCESS;
      *buffer = clCreateBuffer(place().context, CL_MEM_COPY_HOST_PTR, x.bytes(), x.data(), &status);
      require("clCreateBuffer", status);
    }
  }
  ~Arrays() {
    clReleaseMemObject(in);
    clReleaseMemObject(out);
  }
  Arrays(const Arrays&) = delete;
  Arrays& operator=(const Arrays&) = delete;

  void poison() const {
    y.poison();
    require("writing",
            clEnqueueWriteBuffer(place().queue, out, CL_TRUE, 0, y.bytes(), y.data(), 0, nullptr, nullptr));
  }
  double error(const Problem& problem) const {
    require("reading",
            clEnqueueReadBuffer(place().queue, out, CL_TRUE, 0, y.bytes(), y.data(), 0, nullptr, nullptr));
    return transform_error(problem, x, y);
  }

  Data x, y;
  Dims shape;
  cl_mem in = nullptr, out = nullptr;
};

// The libraries at a problem follow one another.
std::shared_ptr<const Arrays> arrays_of(const Problem& problem) {
  static std::weak_ptr<const Arrays> last;
  auto arrays = last.lock();
  if (!arrays || arrays->shape != problem.shape) last = arrays = std::make_shared<const Arrays>(problem);
  return arrays;
}

std::function<void()> with_opencl(const Place& at, const Problem& problem, cl_mem in, cl_mem out) {
  const auto x = opencl_view<const Value>(at.queue, in, 0, problem.shape);
  const auto y = opencl_view<Value>(at.queue, out, 0, problem.shape);
  return [=, plan = problem.plan(x, y)] { plan(x, y); };
}

// PoCL reads its method of looping over a work-group when it builds a kernel, which the first run does.
void add_case(const Problem& problem, const std::string& name, OpenclLibrary library,
              const char* method = nullptr) {
  add(problem.name(name), [=] {
    const auto arrays = arrays_of(problem);
    if (method != nullptr) setenv("POCL_WORK_GROUP_METHOD", method, 1);
    const std::shared_ptr<void> restore(nullptr, [=](void* /*none*/) {
      if (method != nullptr) unsetenv("POCL_WORK_GROUP_METHOD");
    });
    const auto run = [queued = library(place(), problem, arrays->in, arrays->out)] {
      queued();
      require("clFinish", clFinish(place().queue));
    };
    run();
    arrays->poison();
    // Other libraries are not bound by our contract.
    return Trial{run, [=] { return arrays->error(problem); }, name == "bplg" ? 1e-6 : 1e-5,
                 2 * arrays->x.bytes()};
  });
}

// The driver's own cache is warm after the checked run, so this is an upper bound on our part.
void add_planning(const Problem& problem) {
  Name name = problem.name("bplg");
  name.family = "plan-" + name.family;
  add(name, [=] {
    const auto arrays = arrays_of(problem);
    arrays->poison();
    const auto queued = std::make_shared<std::function<void()>>();
    const auto plan = [=] {
      *queued = {};
      clear_caches();
      *queued = with_opencl(place(), problem, arrays->in, arrays->out);
    };
    const auto error = [=] {
      (*queued)();
      return arrays->error(problem);
    };
    return Trial{plan, error, 1e-6};
  });
}

const Cases cases([] {
  const bool is_pocl = detail::opencl::facts_of(0).dialect.is_pocl;
  std::vector<Problem> problems;
  for (const Size length : {64, 128, 256, 512, 1000, 1024, 2048, 4096})
    problems.push_back(
        {Family::fft, false, {checking() ? 2 : (Size{1} << 21) / length, length}, 1, "opencl"});
  problems.push_back({Family::fft, false, checking() ? Dims(1, 64, 64) : Dims(1, 512, 512), 2, "opencl"});
  for (const Problem& problem : problems) {
    add_case(problem, "bplg", with_opencl);
    for (const auto& [name, library] : opencl_peers()) {
      // By its default method, PoCL 7 builds clFFT's kernels wrongly, and VkFFT's for short lines.
      if (!is_pocl || (name == "vkfft" && problem.shape[1] > 128)) add_case(problem, name, library);
      if (is_pocl) add_case(problem, name + "_cbs", library, "cbs");
    }
  }
  for (const Problem& problem : problems) {
    if (problem.axes == 1 && problem.shape[1] >= 1000) add_planning(problem);
  }
});

}  // namespace
}  // namespace bplg::bench

int main(int argc, char** argv) {
  using namespace bplg;
  if (opencl_count() == 0) {
    std::cerr << why_no_opencl() << '\n';
    return 1;
  }
  setenv("BPLG_DISK_CACHE_BYTES", "0", 1);  // so that each kernel is new
  const detail::opencl::DeviceFacts device = detail::opencl::facts_of(0);
  const std::string machine =
      device.gpu.name + ", " + device.platform + "; " + detail::opencl::describe_clang();
  return bench::run_program(argc, argv, {machine, bench::host_clock, true});
}
