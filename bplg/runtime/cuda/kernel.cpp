// Loads compiled kernels into a device's context, keeps them there, and launches them.
#include <bplg/runtime/jit/kernel.hpp>

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/cuda/release.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/compiler.hpp>

#include <atomic>
#include <optional>
#include <unordered_map>
#include <utility>

namespace bplg::detail {
namespace {

thread_local LaunchScope* innermost_launches = nullptr;

// Of the kernels loaded since the unused ones were last unloaded.
std::atomic<std::size_t> new_code_bytes{0};

}  // namespace

struct Kernel::Module {
  Module() = default;
  ~Module() {
    if (handle != nullptr) release_after_launches(context, handle);
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  int attribute(CUfunction_attribute which) const {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, which, function), "read a kernel's needs");
    return value;
  }

  Context context;
  CUmodule handle = nullptr;
  CUfunction function = nullptr;
  int registers = 0;
  int local_bytes = 0;
};

// Threads that race to load a kernel each add their own, since the loser may not unload it.
struct Kernel::Loaded {
  ForkSafeMutex mutex;
  std::unordered_multimap<std::string, std::shared_ptr<const Module>> modules;
};

Kernel Kernel::load(int device, const KernelSource& source, std::size_t dynamic_shared_bytes) {
  const GpuInfo& gpu = gpu_info(device);
  check_shared_bytes(gpu, dynamic_shared_bytes);

  Kernel kernel;
  // The limit on shared memory is a setting of the loaded function, so it is part of the key.
  const ContextScope scope(device);
  const std::string key = text(scope.context().id, ' ', dynamic_shared_bytes, ' ',
                               digest_of_headers(source.headers), source.instantiation);
  auto& loaded = immortal<Loaded>();
  {
    const std::lock_guard lock(loaded.mutex);
    if (const auto found = loaded.modules.find(key); found != loaded.modules.end()) {
      kernel.module_ = found->second;
      return kernel;
    }
  }

  const Driver& cuda = driver();
  const CompiledKernel compiled = compile_kernel(source, gpu.arch, cuda.version);
  const RelaxedCapture relaxed;
  auto module = std::make_shared<Module>();
  module->context = scope.context();
  CUmodule handle = nullptr;
  check(cuda.cuModuleLoadData(&handle, compiled.cubin.data()), "load a kernel");
  module->handle = handle;
  check(cuda.cuModuleGetFunction(&module->function, handle, compiled.symbol.c_str()), "load a kernel");
  module->registers = module->attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  module->local_bytes = module->attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  if (const int bytes = static_cast<int>(dynamic_shared_bytes);
      bytes > module->attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
    check(cuda.cuFuncSetAttribute(module->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
          "reserve a kernel's shared memory");
  }

  kernel.module_ = std::move(module);
  new_code_bytes += compiled.cubin.size();
  const std::lock_guard lock(loaded.mutex);
  loaded.modules.emplace(key, kernel.module_);
  return kernel;
}

void Kernel::unload_unused() {
  new_code_bytes = 0;
  auto& loaded = immortal<Loaded>();
  decltype(loaded.modules) unused;  // destroyed after the lock is released
  const std::lock_guard lock(loaded.mutex);
  for (auto entry = loaded.modules.begin(); entry != loaded.modules.end();) {
    const auto here = entry++;
    if (here->second.use_count() == 1) unused.insert(loaded.modules.extract(here));
  }
}

int Kernel::registers() const { return module_->registers; }
std::size_t Kernel::local_bytes() const { return module_->local_bytes; }

void Kernel::launch(unsigned blocks, unsigned threads, std::size_t shared_bytes, Stream stream,
                    const void* parameter) const {
  if (blocks == 0) return;  // an empty batch, which the driver would refuse
  std::optional<LaunchScope> own;
  if (innermost_launches == nullptr || innermost_launches->stream_ != stream) {
    own.emplace(module_->context.device, stream);
  }
  LaunchScope& launches = *innermost_launches;
  if (launches.scope_.context().id != module_->context.id) {
    fail_with(CUDA_ERROR_CONTEXT_IS_DESTROYED, "launch a kernel that was loaded before a reset");
  }
  void* argument = const_cast<void*>(parameter);
  const CUresult result =
      driver().cuLaunchKernel(module_->function, blocks, 1, 1, threads, 1, 1,
                              static_cast<unsigned>(shared_bytes), stream, &argument, nullptr);
  if (result != CUDA_SUCCESS) {
    fail_with(result, text("launch ", blocks, " blocks of ", threads, " threads with ", shared_bytes,
                           " bytes of shared memory"));
  }
  launches.launched_ = true;
  if (own) own->finish();
}

LaunchScope::LaunchScope(int device, Stream stream)
    : scope_(device, ContextScope::Reset::ignore),
      stream_(stream),
      capturing_(is_capturing(device, stream)),
      outer_(std::exchange(innermost_launches, this)) {}

LaunchScope::~LaunchScope() {
  innermost_launches = outer_;
  try {
    finish();
  } catch (...) {
    return;  // It has waited for the stream instead, and an earlier error is on its way to the caller.
  }
}

// A captured launch has not run, and leaves no event.
void LaunchScope::finish() {
  if (!std::exchange(launched_, false) || capturing_) return;
  note_launches(scope_.context(), stream_);
  // Code must not pile up, and this is the moment at which a capture is least likely.
  if (new_code_bytes > cache_limit()) Kernel::unload_unused();
}

}  // namespace bplg::detail
