// Device memory, and copies to and from it. Running out of it throws MemoryError.
// An empty buffer holds a null pointer and calls no driver.
#pragma once

#include <bplg/runtime/context.hpp>

#include <cstddef>
#include <memory>

namespace bplg::detail {

template <class Free>
class Allocation {
 public:
  void* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? size_ : 0; }

 protected:
  std::unique_ptr<void, Free> data_;
  std::size_t size_ = 0;
};

struct FreeAfterLaunches {
  Context context;
  void operator()(void* data) const;
};

struct FreeInStream {
  Context context;
  Stream stream;
  void operator()(void* data) const;
};

// Memory that any stream may use. It may be destroyed at any time: while queued kernels still use it, while a
// stream is being captured, or after main has returned.
struct DeviceBuffer : Allocation<FreeAfterLaunches> {
  DeviceBuffer() = default;
  DeviceBuffer(int device, std::size_t bytes);
};

// Memory for the work that is queued in one stream during the buffer's life. Allocating and freeing it wait
// for nothing and can be captured in a graph.
struct StreamBuffer : Allocation<FreeInStream> {
  StreamBuffer() = default;
  StreamBuffer(int device, std::size_t bytes, Stream stream);
};

// Each copy follows the work already in `stream` and is complete on return, so any stream may use the data.
void upload(int device, void* destination, const void* source, std::size_t bytes, Stream stream);
void download(int device, void* destination, const void* source, std::size_t bytes, Stream stream);

// Returns to the driver the memory that was kept for later StreamBuffers.
void release_idle_memory();

}  // namespace bplg::detail
