// All work happens in a device's primary context, the one that the CUDA runtime uses, so pointers and streams
// from Thrust, CuPy and PyTorch are valid here.
#pragma once

#include <bplg/core/device.hpp>

namespace bplg::detail {

// Makes a device's primary context current in this thread, and afterwards restores what was current before.
class ContextScope {
 public:
  explicit ContextScope(int device);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  [[maybe_unused]] bool pushed_ = false;
};

// Waits for the work in `stream`, and throws DeviceError if any of it failed.
void synchronize(int device, Stream stream);

// Whether work in `stream` is being recorded in a graph. What it uses must then outlive that graph.
bool is_capturing(int device, Stream stream);

}  // namespace bplg::detail
