// What a plan asks of a back end: a sweep sends every line of some arrays through a chain. What it gets back
// is tasks. Arrays are known by their slot, since a plan holds no pointer to data.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/dims.hpp>
#include <bplg/core/element_type.hpp>
#include <bplg/ir/step.hpp>

namespace bplg {

// One pass over memory, as `explain` shows it.
struct PassInfo {
  std::string steps;         // the operators' names
  std::vector<int> radices;  // of its stages of Merge and Split, in the order they run
  std::string source;        // of the policy
  std::string schedule;      // whatever else the back end has to say, in words that may change

  // On a GPU:
  Size blocks = 0;
  int threads = 0;
  int problems_per_block = 0;
  int items_per_thread = 0;
  std::size_t shared_bytes = 0;
  int registers = 0;
  std::size_t local_bytes = 0;
};

namespace detail {

// Slot 0 is the workspace; the caller's arrays follow.
inline constexpr int workspace_slot = 0;
inline constexpr int max_slots = 24;

// An array in a slot. Offsets and strides are in bytes, so that pairs of reals can be seen as complex numbers
// wherever they lie. Addresses are aligned to facts(type).alignment, and no more.
struct Operand {
  int slot = workspace_slot;
  Size offset = 0;
  ElementType type = ElementType::float32;
  Dims shape, strides;
};

// All operands have one rank, and one length on every axis but the chain's. Several inputs make a Tuple, and
// a Tuple fills several outputs. The sweep is not empty. A line of an output may be the same memory as that
// line of an input, but overlaps no other.
struct Sweep {
  Chain chain;
  std::vector<Operand> inputs, outputs, beside;
  Size scratch_offset = 0;  // the workspace from here on is the sweep's own; a multiple of 256
};

// Immutable: any number of threads may run it at once.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // slots[i] is the address of slot i; the workspace's is aligned to 16 bytes. run.threads is at least 1.
  virtual void run(std::byte* const* slots, const Run& run) const = 0;

  virtual std::vector<PassInfo> passes() const = 0;
  virtual std::size_t workspace_bytes() const = 0;  // where its use of the workspace ends, or 0
  virtual std::size_t table_bytes() const = 0;
};

}  // namespace detail
}  // namespace bplg
