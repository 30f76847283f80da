// What a Plan holds: the layouts of its arguments, and tasks to run in order.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/ir/sweep.hpp>
#include <bplg/runtime/buffer.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace bplg::detail {

struct Argument {
  InputView layout;                  // with no data
  Size first_byte, end_byte;         // of its elements, from its address
  std::optional<Dims> copy_strides;  // host data in a GPU plan: the strides of its dense copy on the device
};

// Data that the plan owns, on its device.
struct Constant {
  Bytes host;
  DeviceBuffer device;
};

// When an output may be the memory of an input.
struct Aliasing {
  bool identical = true;  // if the two views are identical
  int padded_axis = -1;   // if they differ only in holding reals and complex numbers, contiguous on this axis
};

// Argument i is in slot i + 1, and the constants follow.
struct Program : std::enable_shared_from_this<Program> {
  Device device;
  std::vector<Argument> arguments;  // the inputs, then the outputs
  int inputs = 0;
  Aliasing aliasing;
  std::vector<Constant> constants;
  std::vector<std::unique_ptr<const Task>> tasks;
  std::size_t workspace_bytes = 0;
  mutable bool kept_if_captured = false;  // set by keep_if_captured, before the plan is shared

  // Checks everything before it writes anything. Messages call the arguments by their `names`, if any.
  void run(const InputView* const* views, int count, const Run& run,
           const char* const* names = nullptr) const;

  // What the plan keeps alive, for a cache to weigh it by.
  std::size_t bytes() const;
};

// While this lives, runs in its thread do not ask the driver where `data` is: the caller has just allocated
// it on their device. Such objects must die in the reverse order of their making.
class FreshMemory {
 public:
  explicit FreshMemory(const void* data);
  ~FreshMemory();
  FreshMemory(const FreshMemory&) = delete;
  FreshMemory& operator=(const FreshMemory&) = delete;

  static bool includes(const void* data);

 private:
  const void* data_;
  const FreshMemory* older_;
};

}  // namespace bplg::detail
