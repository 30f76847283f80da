// A primary context is retained on first use and for good: releasing it would free every table and module.
#include <bplg/runtime/context.hpp>

#include <bplg/runtime/cuda/per_device.hpp>

namespace bplg::detail {
namespace {

struct PrimaryContext {
  explicit PrimaryContext(int device) {
    const RelaxedCapture relaxed;
    CUdevice gpu = 0;
    check(driver().cuDeviceGet(&gpu, device), "open the GPU");
    check(driver().cuDevicePrimaryCtxRetain(&handle, gpu), "create the GPU's context");
  }

  CUcontext handle = nullptr;
};

}  // namespace

ContextScope::ContextScope(int device) {
  CUcontext wanted = PerDevice<PrimaryContext>::get(device).handle;
  CUcontext current = nullptr;
  check(driver().cuCtxGetCurrent(&current), "read the current context");
  if (current == wanted) return;
  check(driver().cuCtxPushCurrent(wanted), "enter the GPU's context");
  pushed_ = true;
}

ContextScope::~ContextScope() {
  const Driver* cuda = pushed_ ? loaded_driver() : nullptr;
  CUcontext popped = nullptr;
  if (cuda != nullptr) cuda->cuCtxPopCurrent(&popped);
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
