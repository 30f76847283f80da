// Device memory. Stream-ordered memory comes from a pool of our own, so that the settings of the device's
// default pool, which belong to the application, stay as they are.
#include <bplg/runtime/buffer.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/cuda/per_device.hpp>
#include <bplg/runtime/cuda/release.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::detail {
namespace {

CUdeviceptr device_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

void* as_pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

void check_allocation(CUresult result, int device, std::size_t bytes) {
  if (result != CUDA_SUCCESS) fail_with(result, text("allocate ", bytes, " bytes on cuda:", device));
}

class MemoryPool {
 public:
  explicit MemoryPool(int device) {
    // By default a pool gives everything back at each wait, and the next run pays to map it again. An eighth
    // of the device covers the workspace of most repeated runs.
    cuuint64_t kept_bytes = gpu_info(device).memory_bytes / 8;
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    CUmemoryPool pool = nullptr;
    const CUresult result = driver().cuMemPoolCreate(&pool, &properties);
    if (result == CUDA_ERROR_NOT_SUPPORTED) {
      fail<DeviceError>("cuda:", device, " has no stream-ordered memory; give the run a workspace");
    }
    check(result, "create a memory pool");
    pool_ = {pool, driver().cuMemPoolDestroy};
    check(driver().cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes),
          "set up the memory pool");
  }

  CUmemoryPool handle() const { return pool_.get(); }

 private:
  std::unique_ptr<CUmemPoolHandle_st, decltype(&cuMemPoolDestroy)> pool_{nullptr, nullptr};
};

// Waiting in a capturing stream would spoil the capture as well as fail.
template <class Copy>
void copy_and_wait(int device, Stream stream, const char* action, Copy copy) {
  const ContextScope scope(device);
  if (is_capturing(device, stream)) fail_with(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, action);
  const RelaxedCapture relaxed;
  check(copy(), action);
  const CUresult result = driver().cuStreamSynchronize(stream);
  // The caller is about to free the host's side, so a copy must not stay queued if a wait can prevent it.
  if (result != CUDA_SUCCESS) driver().cuStreamSynchronize(stream);
  check(result, action);
}

}  // namespace

DeviceBuffer::DeviceBuffer(int device, std::size_t bytes) {
  if (bytes == 0) return;
  const ContextScope scope(device);
  const RelaxedCapture relaxed;
  CUdeviceptr address = 0;
  check_allocation(driver().cuMemAlloc(&address, bytes), device, bytes);
  data_ = {as_pointer(address), {scope.context()}};
  size_ = bytes;
}

void FreeAfterLaunches::operator()(void* data) const {
  release_after_launches(context, device_address(data));
}

StreamBuffer::StreamBuffer(int device, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  const ContextScope scope(device);
  const RelaxedCapture relaxed;
  CUmemoryPool pool = PerKey<MemoryPool>::get(scope.context().id, device).handle();
  CUdeviceptr address = 0;
  check_allocation(driver().cuMemAllocFromPoolAsync(&address, bytes, pool, stream), device, bytes);
  data_ = {as_pointer(address), {scope.context(), stream}};
  size_ = bytes;
}

void FreeInStream::operator()(void* data) const {
  if (running_driver() == nullptr) return;
  try {
    const ContextScope scope(context.device);
    const RelaxedCapture relaxed;
    driver().cuMemFreeAsync(device_address(data), stream);
  } catch (...) {
    release_after_launches(context, device_address(data));  // which keeps it until the context answers
  }
}

void upload(int device, void* destination, const void* source, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  copy_and_wait(device, stream, "copy data to the GPU", [&] {
    return driver().cuMemcpyHtoDAsync(device_address(destination), source, bytes, stream);
  });
}

void download(int device, void* destination, const void* source, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  copy_and_wait(device, stream, "copy data from the GPU", [&] {
    return driver().cuMemcpyDtoHAsync(destination, device_address(source), bytes, stream);
  });
}

void release_idle_memory() {
  const Driver* cuda = running_driver();
  for (int device = 0; cuda != nullptr && device < cuda->device_count; ++device) {
    if (!has_context(device)) continue;
    const ContextScope scope(device);
    release_leftovers(scope.context());
    if (const MemoryPool* pool = PerKey<MemoryPool>::find(scope.context().id)) {
      const RelaxedCapture relaxed;
      check(cuda->cuMemPoolTrimTo(pool->handle(), 0), "return memory to the driver");
    }
  }
}

}  // namespace bplg::detail
