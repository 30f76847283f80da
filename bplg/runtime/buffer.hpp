// Device memory, and copies to and from it. Running out of it throws MemoryError.
// An empty buffer holds a null pointer and calls no driver.
#pragma once

#include <bplg/runtime/context.hpp>

#include <cstddef>
#include <utility>

namespace bplg::detail {

// Memory that any stream may use. It may be destroyed at any time: while queued kernels still use it, while a
// stream is being captured, or after main has returned.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(int device, std::size_t bytes);
  ~DeviceBuffer();
  DeviceBuffer(DeviceBuffer&& other) noexcept { swap(other); }
  DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
    DeviceBuffer(std::move(other)).swap(*this);
    return *this;
  }

  void* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  void swap(DeviceBuffer& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Context context_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

// Memory for the work that is queued in one stream during the buffer's life. Allocating and freeing it wait
// for nothing and can be captured in a graph.
class StreamBuffer {
 public:
  StreamBuffer() = default;
  StreamBuffer(int device, std::size_t bytes, Stream stream);
  ~StreamBuffer();
  StreamBuffer(StreamBuffer&& other) noexcept { swap(other); }
  StreamBuffer& operator=(StreamBuffer&& other) noexcept {
    StreamBuffer(std::move(other)).swap(*this);
    return *this;
  }

  void* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  void swap(StreamBuffer& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(stream_, other.stream_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Context context_;
  Stream stream_ = nullptr;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

// Each copy follows the work already in `stream` and is complete on return, so any stream may use the data.
void upload(int device, void* destination, const void* source, std::size_t bytes, Stream stream);
void download(int device, void* destination, const void* source, std::size_t bytes, Stream stream);

// Returns to the driver the memory that was kept for later StreamBuffers.
void release_idle_memory();

}  // namespace bplg::detail
