// What a plan asks of a back end: a sweep sends every line of some arrays through a chain. What it gets back
// is tasks. Arrays are known by their slot, since a plan holds no pointer to data.
#pragma once

#include <bplg/core/dims.hpp>
#include <bplg/core/element_type.hpp>
#include <bplg/ir/step.hpp>
#include <bplg/ir/task.hpp>

namespace bplg::detail {

// Slot 0 is the workspace; the caller's arrays follow.
inline constexpr int workspace_slot = 0;
inline constexpr int max_slots = 24;

/// A view of one of the plan's arrays, without a pointer.
struct Operand {
  int slot = workspace_slot;
  /// The offset and the strides count bytes, so you can change `type` to see pairs of reals as complex
  /// numbers. Addresses need only be aligned to the real part of an element.
  Size offset = 0;
  ElementType type = ElementType::float32;
  Dims shape, strides;

  /// Only for an input of a Tree: element i of the line is element i − lead of the array, and zero outside
  /// it.
  Size lead = 0;

  bool by_value = false;  // one element in host memory, for a GPU; the planner sets it
};

/// A chain, and the arrays whose lines go through it. All operands have the same shape, except along the
/// chain's axis. Several inputs make a `Tuple`, and a `Tuple` fills several outputs. A line of an output may
/// be the same memory as that line of an input, element for element, but may overlap no other.
struct Sweep {
  /// `beside` has the extra arrays of the chain's maps.
  Chain chain;
  std::vector<Operand> inputs, outputs, beside;

  Size scratch_offset = 0;  // the workspace from here on is the sweep's own; a multiple of 256
};

inline bool is_tree(const Sweep& sweep) { return sweep.chain.steps.front().kind == Kind::tree; }
inline bool is_volume(const Sweep& sweep) {
  return !sweep.chain.steps.empty() && sweep.chain.steps.front().volume != nullptr;
}

}  // namespace bplg::detail
