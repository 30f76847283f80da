// The names and descriptions of results. These two entry points need no driver, and are never counted or
// failed.
#include <cuda.h>

namespace {

struct Description {
  CUresult result;
  const char* name;
  const char* meaning;
};

#define DESCRIBE(result, meaning) \
  { result, #result, meaning }

constexpr Description kDescriptions[] = {
    DESCRIBE(CUDA_SUCCESS, "no error"),
    DESCRIBE(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    DESCRIBE(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    DESCRIBE(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialised"),
    DESCRIBE(CUDA_ERROR_DEINITIALIZED, "the driver is shutting down"),
    DESCRIBE(CUDA_ERROR_STUB_LIBRARY, "the driver is a stub"),
    DESCRIBE(CUDA_ERROR_NO_DEVICE, "there is no CUDA device"),
    DESCRIBE(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    DESCRIBE(CUDA_ERROR_INVALID_IMAGE, "invalid kernel image"),
    DESCRIBE(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    DESCRIBE(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image suits the device"),
    DESCRIBE(CUDA_ERROR_ECC_UNCORRECTABLE, "uncorrectable memory error"),
    DESCRIBE(CUDA_ERROR_INVALID_PTX, "invalid PTX"),
    DESCRIBE(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "unsupported PTX version"),
    DESCRIBE(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    DESCRIBE(CUDA_ERROR_ILLEGAL_STATE, "the operation does not suit the present state"),
    DESCRIBE(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    DESCRIBE(CUDA_ERROR_NOT_READY, "the work has not finished"),
    DESCRIBE(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal memory access"),
    DESCRIBE(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    DESCRIBE(CUDA_ERROR_LAUNCH_TIMEOUT, "the launch timed out"),
    DESCRIBE(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    DESCRIBE(CUDA_ERROR_ASSERT, "device-side assertion failed"),
    DESCRIBE(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is already registered"),
    DESCRIBE(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    DESCRIBE(CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction"),
    DESCRIBE(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    DESCRIBE(CUDA_ERROR_INVALID_PC, "invalid program counter"),
    DESCRIBE(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    DESCRIBE(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
    DESCRIBE(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "the kernel and user drivers do not match"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not permitted while a stream is capturing"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier error invalidated the capture"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_MERGE, "two captures would merge"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "the capture began in another stream"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "the capture has unjoined work"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "a dependency would cross the capture's boundary"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream would depend on a capture"),
    DESCRIBE(CUDA_ERROR_CAPTURED_EVENT, "the event was recorded in a capture"),
    DESCRIBE(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "the capture began in another thread"),
    DESCRIBE(CUDA_ERROR_UNKNOWN, "unknown error"),
};

CUresult look_up(CUresult result, const char* Description::*field, const char** answer) {
  if (answer == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *answer = nullptr;
  for (const Description& description : kDescriptions) {
    if (description.result == result) *answer = description.*field;
  }
  return *answer != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** name) {
  return look_up(error, &Description::name, name);
}

CUresult cuGetErrorString(CUresult error, const char** meaning) {
  return look_up(error, &Description::meaning, meaning);
}
