#include <bplg/runtime/opencl/kernel.hpp>

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/opencl/addresses.hpp>
#include <bplg/runtime/opencl/compiler.hpp>
#include <bplg/runtime/opencl/queue.hpp>

#include <mutex>
#include <unordered_map>

namespace bplg::detail::opencl {
namespace {

std::string build_options(const DeviceFacts& device) {
  std::string options = "-w";
  // By default a division may be wrong by 2.5 units in the last place, which the solvers do not allow for.
  if (device.rounds_division) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // Version 2026.2 vectorises some branches wrongly, and loses values that it keeps across a barrier.
  // Clang has optimised the text already.
  if (device.is_intel_cpu) options += " -cl-opt-disable";
  return options;
}

struct Program {
  Program(const CommandQueue& queue, const KernelSource& source, const KernelShape& shape) {
    const Api& cl = api();
    const DeviceFacts& device = queue.facts();
    const PrintedKernel printed = compile_kernel(source, shape, device.dialect);
    words_in_buffer = printed.words_in_buffer;
    if (printed.uses_double && !device.gpu.double_precision) {
      fail<DeviceError>(device.gpu.name, " has no double precision, but an operator computes in it; ",
                        "give its members and constants the type float, or use another device");
    }
    if (!printed.has_simple_flow && device.is_old_pocl) {
      fail<DeviceError>(device.platform,
                        " cannot be trusted with the loops and barriers of this kernel, which a solver, ",
                        "a scan or a long sort has; install PoCL 7, or use another device");
    }
    const char* code = printed.text.c_str();
    bytes = printed.text.size();
    program.reset(create("build a kernel", cl.clCreateProgramWithSource, queue.context(), 1, &code, nullptr));
    const cl_int status =
        cl.clBuildProgram(program.get(), 1, &device.id, build_options(device).c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      fail<CompileError>(
          "the OpenCL driver of ", device.gpu.name,
          " cannot build a kernel; update it\nThe kernel: ", source.instantiation, '\n',
          query<std::string>(cl.clGetProgramBuildInfo, program.get(), device.id, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "build a kernel");
    kernel.reset(create("build a kernel", cl.clCreateKernel, program.get(), entry_name));
  }

  Owned<cl_program, &Api::clReleaseProgram> program;
  Owned<cl_kernel, &Api::clReleaseKernel> kernel;
  std::mutex arguments;  // They belong to the kernel, from when they are set until it is queued.
  bool words_in_buffer = false;
  std::size_t bytes = 0;
};

struct Programs {
  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<Program>> by_key;
  std::size_t new_bytes = 0;  // since the unused ones were last released

  void release_unused() {
    new_bytes = 0;
    for (auto each = by_key.begin(); each != by_key.end();)
      each = each->second.use_count() == 1 ? by_key.erase(each) : std::next(each);
  }
};

class QueuedKernel final : public LoadedKernel {
 public:
  QueuedKernel(std::shared_ptr<CommandQueue> queue, std::shared_ptr<Program> program, KernelShape shape)
      : queue_(std::move(queue)), program_(std::move(program)), shape_(std::move(shape)) {}

  void launch(unsigned blocks, Stream /*stream*/, const unsigned long long* given) const override {
    if (blocks == 0) return;  // an empty batch, which the driver would refuse
    const Api& cl = api();
    cl_kernel kernel = program_->kernel.get();
    const auto set = [&](cl_uint argument, std::size_t bytes, const void* value) {
      check(cl.clSetKernelArg(kernel, argument, bytes, value), "give a kernel its arguments");
    };
    std::vector<unsigned long long> words(given, given + shape_.words);
    const std::lock_guard lock(program_->arguments);
    cl_uint argument = 1;
    for (const int word : shape_.address_words) {
      const Location at = locate(reinterpret_cast<const void*>(words[word]));
      words[word] = at.offset;
      set(argument++, sizeof(cl_mem), &at.buffer);
    }
    const std::size_t bytes = words.size() * 8;
    Buffer held;
    if (program_->words_in_buffer) {
      held = queue_->allocate(bytes, words.data());
      cl_mem handle = held.handle.get();
      set(0, sizeof(cl_mem), &handle);
    } else {
      set(0, bytes, words.data());
    }
    queue_->launch(kernel, blocks, shape_.threads);
  }

 private:
  std::shared_ptr<CommandQueue> queue_;
  std::shared_ptr<Program> program_;
  KernelShape shape_;
};

std::shared_ptr<Program> program_for(const CommandQueue& queue, const KernelSource& source,
                                     const KernelShape& shape) {
  // A program keeps its context, so no other can come to have that address.
  const std::string key = text(queue.context(), ' ', queue.facts().id, ' ', shape.shared_bytes, ' ',
                               digest_of_headers(source.headers), entry_source(source, shape));
  auto& programs = immortal<Programs>();
  {
    const std::lock_guard lock(programs.mutex);
    if (const auto found = programs.by_key.find(key); found != programs.by_key.end()) return found->second;
  }
  const auto program = std::make_shared<Program>(queue, source, shape);
  const std::lock_guard lock(programs.mutex);
  if ((programs.new_bytes += program->bytes) > cache_limit()) programs.release_unused();
  return programs.by_key.emplace(key, program).first->second;
}

}  // namespace

std::shared_ptr<const LoadedKernel> load_kernel(std::shared_ptr<CommandQueue> queue,
                                                const KernelSource& source, const KernelShape& shape) {
  std::shared_ptr<Program> program = program_for(*queue, source, shape);
  return std::make_shared<QueuedKernel>(std::move(queue), std::move(program), shape);
}

void release_unused() {
  if (running_api() == nullptr) return;
  CommandQueue::release_idle_memory();
  auto& programs = immortal<Programs>();
  const std::lock_guard lock(programs.mutex);
  programs.release_unused();
}

}  // namespace bplg::detail::opencl
