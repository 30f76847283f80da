// Entry points that allocate, free and describe memory. A call that frees always does so, even when it then
// reports that the memory was in use.
#include <cstring>

#include "driver/driver.hpp"

using namespace sim;

namespace {

Allocation& allocate(Driver& d, MemoryKind kind, int device, size_t bytes) {
  require(bytes != 0, "invalid value: an allocation of no bytes");
  const uint64_t total = device_memory_bytes();
  const uint64_t available = total - std::min(total, d.heap.bytes_in_use(device));
  // Running out is no fault of the caller's, so it has no explanation to print.
  if (kind == MemoryKind::device && bytes > available) throw Fault(CUDA_ERROR_OUT_OF_MEMORY, "");
  return d.heap.allocate(kind, device, bytes);
}

Allocation& allocate_now(Driver& d, MemoryKind kind, size_t bytes) {
  const int device = d.current().device;
  d.forbid_in_capture("an allocation that is not stream-ordered");
  return allocate(d, kind, device, bytes);
}

Allocation& allocation_to_free(Driver& d, uint64_t address, std::initializer_list<MemoryKind> kinds) {
  Allocation* allocation = d.heap.find(address);
  if (allocation == nullptr || allocation->address != address || allocation->released ||
      std::find(kinds.begin(), kinds.end(), allocation->kind) == kinds.end()) {
    fail(CUDA_ERROR_INVALID_VALUE, "invalid free: this call has nothing to free at ",
         d.heap.describe(address));
  }
  return *allocation;
}

// Erases an allocation when it goes. A graph may hold one, and use the memory at every launch until then.
class Eraser {
 public:
  Eraser(Heap& heap, uint64_t address) : heap_(heap), address_(address) {}
  Eraser(const Eraser&) = delete;
  Eraser& operator=(const Eraser&) = delete;
  ~Eraser() { heap_.erase(address_); }

 private:
  Heap& heap_;
  uint64_t address_;
};

void free_now(Driver& d, uint64_t address, std::initializer_list<MemoryKind> kinds) {
  d.current(true);
  if (address == 0) return;
  const Allocation& allocation = allocation_to_free(d, address, kinds);
  d.forbid_in_capture("a free that is not stream-ordered");
  const Eraser eraser(d.heap, address);
  d.queue.check_unused(allocation);
}

// Allocating and freeing in a stream count as writes, so that use from an unordered stream is caught.
Work mapping_work(Driver& d, const Allocation& allocation, bool maps, const std::shared_ptr<Eraser>& eraser) {
  const auto run = [&heap = d.heap, address = allocation.address, maps, eraser](Footprint*) {
    Allocation* target = heap.find(address);
    if (target == nullptr) return;
    target->mapped = maps;
    target->forget_contents();
  };
  return {maps ? "a stream-ordered allocation" : "a stream-ordered free",
          run,
          {{}, {{allocation.address, allocation.address + allocation.size}}},
          nullptr,
          true};
}

CUdeviceptr allocate_in_stream(Driver& d, size_t bytes, int device, Stream& stream) {
  if (bytes == 0) return 0;
  d.current();
  Allocation& allocation = allocate(d, MemoryKind::device, device, bytes);
  allocation.mapped = false;
  allocation.pooled = true;
  allocation.captured = stream.capture != nullptr;
  try {
    d.submit(stream, mapping_work(d, allocation, true, nullptr));
  } catch (const Fault&) {
    d.heap.erase(allocation.address);
    throw;
  }
  return allocation.address;
}

Pool& pool_at(Driver& d, CUmemoryPool handle) {
  for (Context& context : d.contexts) {
    if (reinterpret_cast<CUmemoryPool>(&context.default_pool) == handle) return context.default_pool;
  }
  return *d.pools.at(handle);
}

template <class T>
void put(void* to, T value) {
  std::memcpy(&out(static_cast<char*>(to)), &value, sizeof value);
}

// Memory that the driver does not know gets null answers.
void describe_pointer(Driver& d, const Allocation* known, CUdeviceptr pointer, CUpointer_attribute attribute,
                      void* to) {
  const bool on_host = known != nullptr && known->on_host();
  const bool managed = known != nullptr && known->kind == MemoryKind::managed;
  const unsigned type = on_host && !managed ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return put<void*>(to, known != nullptr && !known->pooled ? &d.contexts[known->device] : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return put<unsigned>(to, known != nullptr ? type : 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return put<CUdeviceptr>(to, known != nullptr ? pointer : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return put<CUdeviceptr>(to, on_host ? pointer : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return put<unsigned>(to, managed ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return put<int>(to, known != nullptr ? known->device : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return put<CUdeviceptr>(to, known != nullptr ? known->address : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return put<size_t>(to, known != nullptr ? known->size : 0);
    default:
      fail(CUDA_ERROR_NOT_SUPPORTED, "not supported: pointer attribute ", static_cast<int>(attribute));
  }
}

// What a capture allocates is only an address until its graph runs, and queries do not know it.
const Allocation* live_allocation(Driver& d, CUdeviceptr pointer) {
  const Allocation* allocation = d.heap.find(pointer);
  if (allocation == nullptr || allocation->released) return nullptr;
  return allocation->captured && !allocation->mapped && !d.captures.empty() ? nullptr : allocation;
}

}  // namespace

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return api(__func__, [&](Driver& d) {
    const uint64_t used = d.heap.bytes_in_use(d.current().device);
    out(total) = device_memory_bytes();
    out(available) = *total - std::min<uint64_t>(*total, used);
  });
}

CUresult cuMemAlloc(CUdeviceptr* pointer, size_t bytes) {
  return api(__func__, [&](Driver& d) {
    CUdeviceptr& result = out(pointer);
    result = allocate_now(d, MemoryKind::device, bytes).address;
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* pointer, size_t bytes, unsigned /*flags*/) {
  return api(__func__, [&](Driver& d) {
    CUdeviceptr& result = out(pointer);
    result = allocate_now(d, MemoryKind::managed, bytes).address;
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return api(__func__, [&](Driver& d) {
    void*& result = out(pointer);
    const Allocation& allocation = allocate_now(d, MemoryKind::pinned, bytes);
    result = allocation.at(allocation.address);
  });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return api(__func__, [&](Driver& d) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    require(address != 0 && bytes != 0, "invalid value: there is nothing to register");
    require(d.heap.find(address) == nullptr && d.heap.find(address + bytes - 1) == nullptr,
            "the memory is already registered", CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    d.heap.allocate(MemoryKind::registered, d.current().device, bytes, address);
  });
}

CUresult cuMemFree(CUdeviceptr pointer) {
  return api(__func__, Call::gives_back, [&](Driver& d) {
    free_now(d, pointer, {MemoryKind::device, MemoryKind::managed});
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return api(__func__, Call::gives_back,
             [&](Driver& d) { free_now(d, reinterpret_cast<uint64_t>(pointer), {MemoryKind::pinned}); });
}

CUresult cuMemHostUnregister(void* pointer) {
  return api(__func__, Call::gives_back,
             [&](Driver& d) { free_now(d, reinterpret_cast<uint64_t>(pointer), {MemoryKind::registered}); });
}

CUresult cuMemAllocAsync(CUdeviceptr* pointer, size_t bytes, CUstream stream) {
  return api(__func__, [&](Driver& d) {
    CUdeviceptr& result = out(pointer);
    result = allocate_in_stream(d, bytes, d.stream_at(stream).device, d.stream_at(stream));
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* pointer, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return api(__func__, [&](Driver& d) {
    CUdeviceptr& result = out(pointer);
    result = allocate_in_stream(d, bytes, pool_at(d, pool).device, d.stream_at(stream));
  });
}

CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream stream) {
  return api(__func__, Call::gives_back, [&](Driver& d) {
    d.current(true);
    if (pointer == 0) return;
    Stream& in = d.stream_at(stream);
    Allocation& allocation = allocation_to_free(d, pointer, {MemoryKind::device});
    if (in.capture && !allocation.captured) {
      Driver::spoil(*in.capture, CUDA_ERROR_INVALID_VALUE, "freeing memory that no graph allocated");
    }
    allocation.released = true;
    d.submit(in, mapping_work(d, allocation, false, std::make_shared<Eraser>(d.heap, pointer)));
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return api(__func__, [&](Driver& d) {
    out(pool) = reinterpret_cast<CUmemoryPool>(&d.context_of(device).default_pool);
  });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return cuDeviceGetDefaultMemPool(pool, device);
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return api(__func__, [&](Driver& d) {
    require(out(properties).allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE,
            "invalid value: a pool holds pinned device memory");
    d.forbid_in_capture("making a memory pool");
    d.pools.add(pool, std::make_shared<Pool>(Pool{d.context_of(properties->location.id).device}));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return api(__func__, Call::gives_back, [&](Driver& d) { d.pools.remove(pool); });
}

// Pools here keep nothing back, so trimming them and their release threshold change nothing.
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*keep*/) {
  return api(__func__, [&](Driver& d) { pool_at(d, pool); });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return api(__func__, [&](Driver& d) {
    require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, "not supported: this pool attribute",
            CUDA_ERROR_NOT_SUPPORTED);
    pool_at(d, pool).release_threshold = out(static_cast<cuuint64_t*>(value));
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return api(__func__, [&](Driver& d) {
    require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, "not supported: this pool attribute",
            CUDA_ERROR_NOT_SUPPORTED);
    put<cuuint64_t>(value, pool_at(d, pool).release_threshold);
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr pointer) {
  return api(__func__, [&](Driver& d) {
    const Allocation* known = live_allocation(d, pointer);
    if (known == nullptr) return CUDA_ERROR_INVALID_VALUE;
    if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !known->on_host()) return CUDA_ERROR_INVALID_VALUE;
    describe_pointer(d, known, pointer, attribute, value);
    return CUDA_SUCCESS;
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr pointer) {
  return api(__func__, [&](Driver& d) {
    for (unsigned index = 0; index < count; ++index) {
      describe_pointer(d, live_allocation(d, pointer), pointer, attributes[index], values[index]);
    }
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr pointer) {
  return api(__func__, [&](Driver& d) {
    d.current();
    const Allocation* known = live_allocation(d, pointer);
    if (known == nullptr) return CUDA_ERROR_NOT_FOUND;
    if (base != nullptr) *base = known->address;
    if (size != nullptr) *size = known->size;
    return CUDA_SUCCESS;
  });
}
