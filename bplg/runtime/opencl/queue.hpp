// A command queue with its context: the caller's, or the library's own for a device. Commands run in the
// order in which they are given, even in an out-of-order queue.
#pragma once

#include <bplg/runtime/opencl/api.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <vector>

namespace bplg::detail::opencl {

// It may be destroyed while queued commands still use it.
struct Buffer {
  OwnedBuffer handle;
  std::byte* data = nullptr;  // as in addresses.hpp
  std::size_t bytes = 0;
};

// Any number of threads may use one at once.
class CommandQueue {
 public:
  // The library's own queues last as long as the process, and a caller's is let go with its last user.
  static std::shared_ptr<CommandQueue> of(Device device);
  explicit CommandQueue(Device device);
  ~CommandQueue();
  CommandQueue(const CommandQueue&) = delete;
  CommandQueue& operator=(const CommandQueue&) = delete;

  const DeviceFacts& facts() const { return facts_; }
  cl_context context() const { return context_.get(); }

  // With a copy of `contents`, if any, which waits for no command.
  Buffer allocate(std::size_t bytes, const void* contents = nullptr) const;

  // Memory for the commands that are queued before it is given back. A new buffer would cost each run its
  // page faults, so some are kept.
  Buffer borrow(std::size_t bytes) const;
  void give_back(std::vector<Buffer> buffers) const noexcept;
  static void release_idle_memory();

  // These are complete on return.
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
  void wait() const;

  void launch(cl_kernel kernel, std::size_t blocks, std::size_t threads) const;
  // Each command starts with this. A run ends with it, so that the caller's later commands follow.
  void keep_order() const;

 private:
  Device device_;
  DeviceFacts facts_;
  Owned<cl_context, &Api::clReleaseContext> context_;  // Intel's is unusable if only a queue keeps it.
  Owned<cl_command_queue, &Api::clReleaseCommandQueue> queue_;
  bool out_of_order_ = false;
};

}  // namespace bplg::detail::opencl
