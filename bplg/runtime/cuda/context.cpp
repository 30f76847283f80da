// A primary context is retained on first use and again after each reset. It is never released, which would
// free every table and module.
#include <bplg/runtime/context.hpp>

#include <bplg/runtime/cuda/per_device.hpp>

namespace bplg::detail {
namespace {

thread_local const ContextScope* innermost_scope = nullptr;

struct PrimaryContext {
  explicit PrimaryContext(int device) { check(driver().cuDeviceGet(&gpu, device), "open the GPU"); }

  // A reset leaves the context inactive until somebody retains it, and only the id shows who else has.
  void refresh() {
    const Driver& cuda = driver();
    const RelaxedCapture relaxed;
    unsigned flags = 0;
    int active = 0;
    check(cuda.cuDevicePrimaryCtxGetState(gpu, &flags, &active), "read the state of the GPU's context");
    if (active == 0 || handle == nullptr) {
      CUcontext retained = nullptr;
      check(cuda.cuDevicePrimaryCtxRetain(&retained, gpu), "create the GPU's context");
      handle = retained;
    }
    unsigned long long latest = 0;
    check(cuda.cuCtxGetId(handle, &latest), "identify the GPU's context");
    id = latest;
  }

  CUdevice gpu = 0;
  std::atomic<CUcontext> handle{nullptr};
  std::atomic<unsigned long long> id{0};
};

}  // namespace

ContextScope::ContextScope(int device, Reset reset) : outer_(innermost_scope) {
  if (outer_ != nullptr && outer_->context_.device == device) {
    context_ = outer_->context_;
  } else {
    PrimaryContext& primary = per_device<PrimaryContext>(device);
    if (reset == Reset::detect || primary.handle == nullptr) primary.refresh();
    context_ = {device, primary.id};
    CUcontext current = nullptr;
    check(driver().cuCtxGetCurrent(&current), "read the current context");
    pushed_ = current != primary.handle;
    if (pushed_) check(driver().cuCtxPushCurrent(primary.handle), "enter the GPU's context");
  }
  innermost_scope = this;
}

ContextScope::~ContextScope() {
  innermost_scope = outer_;
  const Driver* cuda = pushed_ ? loaded_driver() : nullptr;
  CUcontext popped = nullptr;
  if (cuda != nullptr) cuda->cuCtxPopCurrent(&popped);
}

bool has_context(int device) {
  const PrimaryContext* primary = PerKey<PrimaryContext>::find(device);
  return primary != nullptr && primary->handle != nullptr;
}

void synchronize(int device, Stream stream) {
  const ContextScope scope(device);
  const RelaxedCapture relaxed;
  check(driver().cuStreamSynchronize(stream), "finish the work on the GPU");
}

bool is_capturing(int device, Stream stream) {
  const ContextScope scope(device);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check(driver().cuStreamIsCapturing(stream, &status), "use the stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace bplg::detail
