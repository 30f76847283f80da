// bench_planning: the host's time to make a GPU plan, with a new kernel and with one from the disk cache.
// Compiling is real on the simulator too; loading the result there is not a driver's work.
#include <bplg/algorithms/reference.hpp>
#include <bplg/cpu/plan/lower.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "bench/support/report.hpp"
#include "bench/support/transforms.hpp"

namespace bplg::bench {
namespace {

Trial planning_trial(const Problem& problem, bool compiles) {
  const Data in(problem.input_type(), problem.shape, Device::cuda());
  const Data out(problem.output_type(), problem.output_shape(), Device::cuda());
  in.fill_random();
  out.poison();
  const auto plan = std::make_shared<Plan>();
  Trial trial;
  trial.run = [=] {
    *plan = {};
    clear_caches();
    if (compiles) clear_disk_cache();
    *plan = problem.plan(in, out);
  };
  trial.error = [=] {
    (*plan)(in, out);
    return transform_error(problem, in, out);
  };
  trial.limit = problem.is_double ? 2e-15 : 1e-6;
  return trial;
}

using Expect = std::function<void(const Data& x, const Data& y)>;

// One line, whose kernel is new each time.
void add_long_chain(const std::string& family, Size length, Size results, double limit,
                    const std::function<Plan(const Data&, const Data&)>& make, const Expect& expect) {
  add({"plan-long-" + family, "float32", shape_name({1, length}), "bplg"}, [=] {
    const Data in(ElementType::float32, {1, length}, Device::cuda());
    const Data out(in.type(), {1, results}, in.device());
    in.fill_random();
    out.poison();
    const auto plan = std::make_shared<Plan>();
    const auto run = [=] {
      *plan = {};
      clear_caches();
      clear_disk_cache();
      *plan = make(in, out);
    };
    const auto error = [=] {
      (*plan)(in, out);
      const Data expected(out.type(), out.shape());
      expect(in.slice_on_host(0), expected);
      return compare(out.slice_on_host(0), expected).relative_error;
    };
    return Trial{run, error, limit};
  });
}

// The slowest kernels to compile: padded lines that just fit a block of an H100.
const Cases long_chain_cases(
    [] {
      const Size length = checking() ? 100 : 20000;
      add_long_chain(
          "sort", length, length, 0, [](const Data& x, const Data& y) { return plan_sort(x, y); },
          [](const Data& x, const Data& y) { reference::sort(x, y); });
      const Data filter(ElementType::float32, {length / 4});
      filter.fill_random();
      add_long_chain(
          "convolve", length, length, 1e-6,
          [=](const Data& x, const Data& y) { return plan_convolve_with(x, filter, y, ConvolveMode::same); },
          [=](const Data& x, const Data& y) { reference::convolve(x, filter, y, ConvolveMode::same); });
    },
    Rank::last);

const Cases planning_cases([] {
  for (const Problem& problem :
       {Problem{Family::fft, false, {64, 1024}}, Problem{Family::fft, false, {2, 16384}},
        Problem{Family::dct2, true, {8, 4096}}}) {
    for (const bool compiles : {true, false}) {
      Name name = problem.name("bplg");
      name.family = (compiles ? "plan-new-" : "plan-cached-") + name.family;
      add(name, [=] { return planning_trial(problem, compiles); });
    }
  }
});

}  // namespace
}  // namespace bplg::bench

int main(int argc, char** argv) {
  using namespace bplg;
  // The disk cache is emptied again and again, so it must not be the user's.
  std::string cache = (std::filesystem::temp_directory_path() / "bplg-planning-XXXXXX").string();
  if (mkdtemp(cache.data()) == nullptr) {
    std::cerr << "cannot create " << cache << '\n';
    return 1;
  }
  setenv("BPLG_CACHE_DIR", cache.c_str(), 1);
  int status = 1;
  if (gpu_count() == 0) {
    std::cerr << why_no_gpu() << '\n';
  } else {
    const std::string machine = detail::cpu::processor_name() + ", planning for " + detail::gpu_info(0).name;
    status = bench::run_program(argc, argv, {machine, bench::host_clock});
  }
  std::filesystem::remove_all(cache);
  return status;
}
