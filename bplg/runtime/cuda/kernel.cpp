// Loads compiled kernels into a device's context, and keeps them in memory.
#include <bplg/runtime/kernel.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/compiler.hpp>
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/cuda/release.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/sketched_kernels.hpp>

namespace bplg::detail {

struct Kernel::Module {
  explicit Module(int index) : device(index) {}
  ~Module() {
    if (handle != nullptr) release_after_launches(device, handle);
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  int attribute(CUfunction_attribute which) const {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, which, function), "read a kernel's needs");
    return value;
  }

  int device;
  CUmodule handle = nullptr;
  CUfunction function = nullptr;
  int registers = 0;
  int local_bytes = 0;
  int max_threads = 0;
};

Kernel Kernel::load(int device, const KernelSource& source, std::size_t dynamic_shared_bytes) {
  const GpuInfo& gpu = gpu_info(device);
  if (dynamic_shared_bytes > gpu.shared_per_block) {
    fail<PolicyError>("a kernel needs ", dynamic_shared_bytes, " bytes of shared memory and ", gpu.name,
                      " has ", gpu.shared_per_block, "; choose fewer problems a block, or more passes");
  }

  Kernel kernel;
  if (SketchedKernels::take(source)) {
    auto sketch = std::make_shared<Module>(device);
    sketch->max_threads = gpu.max_threads_per_block;
    kernel.module_ = std::move(sketch);
    return kernel;
  }

  // The limit on shared memory is a setting of the loaded function, so it is part of the key.
  auto& cache = LruCache<std::string, Kernel>::instance();
  const std::string key =
      text(device, ' ', dynamic_shared_bytes, ' ', digest_of_headers(source.headers), source.instantiation);
  if (auto cached = cache.find(key)) return *cached;

  const Driver& cuda = driver();
  const CompiledKernel compiled = compile_kernel(source, gpu.arch, cuda.version);
  const ContextScope scope(device);
  const RelaxedCapture relaxed;
  auto module = std::make_shared<Module>(device);
  CUmodule handle = nullptr;
  check(cuda.cuModuleLoadData(&handle, compiled.cubin.data()), "load a kernel");
  module->handle = handle;
  check(cuda.cuModuleGetFunction(&module->function, handle, compiled.symbol.c_str()), "load a kernel");
  module->registers = module->attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  module->local_bytes = module->attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  module->max_threads = module->attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (const int bytes = static_cast<int>(dynamic_shared_bytes);
      bytes > module->attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
    check(cuda.cuFuncSetAttribute(module->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
          "reserve a kernel's shared memory");
  }

  kernel.module_ = std::move(module);
  return cache.insert(key, kernel, key.size() + compiled.cubin.size());
}

int Kernel::registers() const { return module_->registers; }
std::size_t Kernel::local_bytes() const { return module_->local_bytes; }
int Kernel::max_threads() const { return module_->max_threads; }

void Kernel::launch(unsigned blocks, unsigned threads, std::size_t shared_bytes, Stream stream,
                    const void* parameter) const {
  if (blocks == 0) return;  // an empty batch, which the driver would refuse
  if (module_->function == nullptr) fail<Error>("a kernel that was only sketched cannot run");
  void* argument = const_cast<void*>(parameter);
  const CUresult result =
      driver().cuLaunchKernel(module_->function, blocks, 1, 1, threads, 1, 1,
                              static_cast<unsigned>(shared_bytes), stream, &argument, nullptr);
  if (result != CUDA_SUCCESS) {
    fail_with(result, text("launch ", blocks, " blocks of ", threads, " threads with ", shared_bytes,
                           " bytes of shared memory"));
  }
  note_launch(module_->device, stream);
}

}  // namespace bplg::detail
