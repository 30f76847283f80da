// Entry points that copy and fill memory. They wait no more than the driver's documentation promises:
//
//   - An upload from pageable memory takes its bytes at once, but they land only when its stream gets there.
//     That holds for the synchronous form too.
//   - The other synchronous copies that involve the host wait; device-to-device copies and fills do not.
//   - No asynchronous form waits, even for pageable memory.
#include <cstring>

#include "driver/driver.hpp"

using namespace sim;

namespace {

enum class Side : uint8_t { host, device, either };

struct Region {
  uint64_t address;
  Side side;
  uint64_t pitch = 0;
};

struct Shape {
  uint64_t width;
  uint64_t height = 1;
};

Region host(const void* pointer) { return {reinterpret_cast<uint64_t>(pointer), Side::host}; }
Region device(CUdeviceptr pointer) { return {pointer, Side::device}; }
Region either(CUdeviceptr pointer) { return {pointer, Side::either}; }

std::byte* host_bytes(uint64_t address) {
  std::byte* pointer = nullptr;
  std::memcpy(&pointer, &address, sizeof pointer);
  return pointer;
}

// The allocation that holds a region, or null for pageable memory.
Allocation* holder(const Heap& heap, const Region& region, Shape shape) {
  require(shape.height == 1 || region.pitch >= shape.width,
          "invalid value: the pitch is less than the width");
  const uint64_t bytes = (shape.height - 1) * region.pitch + shape.width;
  const bool on_device = Heap::is_device_address(region.address);
  require(region.address != 0, "invalid value: a pointer is null");
  require(!on_device || region.side != Side::host,
          "invalid value: a device pointer is given as a host pointer");
  Allocation* allocation = heap.find(region.address);
  if (allocation == nullptr ? on_device || region.side == Side::device
                            : !allocation->holds(region.address, bytes)) {
    fail(CUDA_ERROR_INVALID_VALUE, "out of bounds: ", bytes, " bytes at ", heap.describe(region.address));
  }
  return allocation;
}

// The same, when the work runs.
Allocation* mapped_holder(const Heap& heap, const Region& region, Shape shape) {
  Allocation* allocation = holder(heap, region, shape);
  if (allocation != nullptr && !allocation->mapped) {
    fail(CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds: a transfer at ", heap.describe(region.address));
  }
  return allocation;
}

std::vector<Footprint::Range> ranges_of(const Region& region, Shape shape) {
  std::vector<Footprint::Range> ranges;
  for (uint64_t row = 0; row < shape.height; ++row)
    Footprint::append(ranges, region.address + row * region.pitch, shape.width);
  return ranges;
}

void copy_rows(const Heap& heap, const Region& to, const Region& from, Shape shape) {
  Allocation* target = mapped_holder(heap, to, shape);
  const Allocation* source = mapped_holder(heap, from, shape);
  for (uint64_t row = 0; row < shape.height; ++row) {
    const uint64_t into = to.address + row * to.pitch;
    const uint64_t out_of = from.address + row * from.pitch;
    if (target != nullptr && source != nullptr) {
      target->copy(into, shape.width, *source, out_of);
    } else if (target != nullptr) {
      target->write(into, shape.width, host_bytes(out_of));
    } else if (source != nullptr) {
      source->read(out_of, shape.width, host_bytes(into));
    } else {
      std::memcpy(host_bytes(into), host_bytes(out_of), shape.width);
    }
  }
}

void wait_for(Driver& d, Stream& stream) {
  d.forbid_in_capture("a synchronous copy");
  d.queue.wait(d.order_of(stream));
}

// With no stream, the copy is the synchronous form.
CUresult copy(const char* name, Region to, Region from, Shape shape, const CUstream* stream = nullptr) {
  return api(name, [&](Driver& d) {
    d.current();
    Stream& in = d.stream_at(stream != nullptr ? *stream : nullptr);
    if (shape.width == 0 || shape.height == 0) return;
    holder(d.heap, to, shape);
    const bool pageable_source = holder(d.heap, from, shape) == nullptr;
    const bool to_device = Heap::is_device_address(to.address);
    const bool from_device = Heap::is_device_address(from.address);
    Footprint footprint{ranges_of(from, shape), ranges_of(to, shape)};
    require(Footprint{footprint.reads, {}}.conflict_with({{}, footprint.writes}) == 0,
            "invalid value: the source and the destination overlap");
    const bool synchronous = stream == nullptr && !(to_device && from_device);
    if (synchronous) wait_for(d, in);
    // A graph reads its source each time that it runs.
    const bool stages = pageable_source && !in.capture;
    const auto staged = std::make_shared<std::vector<std::byte>>(stages ? shape.width * shape.height : 0);
    if (stages) {
      const Region staging{host(staged->data()).address, Side::host, shape.width};
      copy_rows(d.heap, staging, from, shape);
      from = staging;
      footprint.reads.clear();
    }
    const auto run = [&heap = d.heap, to, from, shape, staged](Footprint*) {
      copy_rows(heap, to, from, shape);
    };
    d.submit(in, {stages ? "a pageable upload" : "a copy", run, std::move(footprint)});
    if (synchronous && !(stages && to_device)) wait_for(d, in);
  });
}

CUresult copy_2d(const char* name, const CUDA_MEMCPY2D* p, const CUstream* stream) {
  if (p == nullptr || p->srcMemoryType == CU_MEMORYTYPE_ARRAY || p->dstMemoryType == CU_MEMORYTYPE_ARRAY) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const auto region = [](CUmemorytype type, const void* on_host, CUdeviceptr on_device, size_t offset,
                         size_t pitch) {
    const Region base = type == CU_MEMORYTYPE_HOST
                            ? host(on_host)
                            : Region{on_device, type == CU_MEMORYTYPE_DEVICE ? Side::device : Side::either};
    return Region{base.address + offset, base.side, pitch};
  };
  return copy(
      name,
      region(p->dstMemoryType, p->dstHost, p->dstDevice, p->dstY * p->dstPitch + p->dstXInBytes, p->dstPitch),
      region(p->srcMemoryType, p->srcHost, p->srcDevice, p->srcY * p->srcPitch + p->srcXInBytes, p->srcPitch),
      {p->WidthInBytes, p->Height}, stream);
}

CUresult fill(const char* name, CUdeviceptr pointer, uint32_t pattern, uint32_t pattern_bytes, size_t count,
              CUstream stream) {
  return api(name, [&](Driver& d) {
    d.current();
    const Shape shape{count * pattern_bytes};
    if (count == 0) return;
    require(pointer % pattern_bytes == 0, "misaligned: the fill's pointer is not a multiple of its element");
    holder(d.heap, device(pointer), shape);
    const auto run = [=, &heap = d.heap](Footprint*) {
      mapped_holder(heap, device(pointer), shape)->fill(pointer, shape.width, pattern, pattern_bytes);
    };
    d.submit(d.stream_at(stream), {"a fill", run, {{}, ranges_of(device(pointer), shape)}});
  });
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(__func__, either(to), either(from), {bytes});
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy(__func__, device(to), host(from), {bytes});
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy(__func__, host(to), device(from), {bytes});
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(__func__, device(to), device(from), {bytes});
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(__func__, either(to), either(from), {bytes}, &stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy(__func__, device(to), host(from), {bytes}, &stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(__func__, host(to), device(from), {bytes}, &stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(__func__, device(to), device(from), {bytes}, &stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* parameters) { return copy_2d(__func__, parameters, nullptr); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* parameters, CUstream stream) {
  return copy_2d(__func__, parameters, &stream);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(__func__, to, value, 1, count, nullptr);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(__func__, to, value, 2, count, nullptr);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill(__func__, to, value, 4, count, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill(__func__, to, value, 1, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(__func__, to, value, 2, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(__func__, to, value, 4, count, stream);
}
