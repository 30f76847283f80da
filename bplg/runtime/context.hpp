// All work happens in a device's primary context, the one that the CUDA runtime uses, so pointers and streams
// from Thrust, CuPy and PyTorch are valid here.
#pragma once

#include <bplg/core/device.hpp>

namespace bplg::detail {

// A device's primary context, until a reset destroys it with all that it holds. The next has another id.
struct Context {
  int device = 0;
  unsigned long long id = 0;
};

// Makes a device's primary context current in this thread, and afterwards restores what was current before.
// Directly inside another scope of the same device it calls no driver.
class ContextScope {
 public:
  // Looking for a reset takes several driver calls. Work with what a context already holds need not look.
  enum class Reset : bool { ignore, detect };

  explicit ContextScope(int device, Reset reset = Reset::detect);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

  const Context& context() const { return context_; }

 private:
  Context context_;
  [[maybe_unused]] const ContextScope* outer_ = nullptr;
  [[maybe_unused]] bool pushed_ = false;
};

// Whether the library has ever entered a context of this device.
bool has_context(int device);

// Waits for the work in `stream`, and throws DeviceError if any of it failed.
void synchronize(int device, Stream stream);

// Whether work in `stream` is being recorded in a graph. What it uses must then outlive that graph.
bool is_capturing(int device, Stream stream);

}  // namespace bplg::detail
