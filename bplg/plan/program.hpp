// What a Plan holds: the layouts of its arguments, and tasks to run in order.
#pragma once

#include <bplg/ir/backend.hpp>
#include <bplg/plan/overlap.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace bplg::detail {

struct Argument {
  InputView layout;                  // with no data
  Size first_byte, end_byte;         // of its elements, from its address
  std::optional<Dims> copy_strides;  // host data in a GPU plan: the strides of its dense copy on the device
  bool uploaded = true;              // unless it is an output that is written whole before it is read
  bool is_table = false;             // an operator reads it in any order, and an entry in one load
};

// Data that the plan owns, on its device.
struct Constant {
  std::shared_ptr<std::byte> data;
  std::size_t bytes = 0;
};

// The part of a plan that no policy changes. Argument i is in slot i + 1, and the constants follow.
struct Signature {
  Device device;
  std::shared_ptr<const Backend> backend;
  std::vector<Argument> arguments;  // the inputs, then the outputs
  int inputs = 0;
  Aliasing aliasing;
  std::vector<Constant> constants;
};

struct Recipe;

struct Program : Signature, std::enable_shared_from_this<Program> {
  explicit Program(Signature signature)
      : Signature(std::move(signature)), queued(backend->has_own_memory()) {}

  bool queued;  // asked once, since a short run on the CPU would feel a virtual call
  Tasks tasks;
  std::size_t workspace_bytes = 0;
  std::function<void(const std::function<void()>&)> around_launches;  // as in PlanningContext

  // The cache of plans changes these two, before the plan is shared.
  mutable std::shared_ptr<const Recipe> recipe;  // what the tasks were lowered from
  mutable bool kept_if_captured = false;

  // Checks everything before it writes anything. Messages call the arguments by their `names`, if any.
  void run(const InputView* const* views, int count, const Run& run,
           const char* const* names = nullptr) const;

  // The same for arrays that are laid out as planned.
  void run_at(void* const* addresses, int count, const Run& run, const char* const* names = nullptr) const;

  // As run_at, but where an output overlaps an input in a way that it would refuse, this returns false.
  bool try_run_at(void* const* addresses, int count, const Run& run) const;

  std::size_t table_bytes() const;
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
