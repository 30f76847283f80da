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

// An array in a slot. Offsets and strides are in bytes, so that pairs of reals can be seen as complex numbers
// wherever they lie. Addresses are aligned to facts(type).alignment, and no more.
struct Operand {
  int slot = workspace_slot;
  Size offset = 0;
  ElementType type = ElementType::float32;
  Dims shape, strides;

  // Only for an input of a Tree:
  Size lead = 0;          // element i of the line is element i − lead of the array, and zero outside it
  bool by_value = false;  // one element in host memory, for a GPU; the planner sets it
};

// All operands have one rank, and one length on every axis but the chain's. Several inputs make a Tuple, and
// a Tuple fills several outputs. The sweep is not empty. A line of an output may be the same memory as that
// line of an input, element for element, but overlaps no other.
struct Sweep {
  Chain chain;
  std::vector<Operand> inputs, outputs, beside;
  Size scratch_offset = 0;  // the workspace from here on is the sweep's own; a multiple of 256
};

inline bool is_tree(const Sweep& sweep) { return sweep.chain.steps.front().kind == Kind::tree; }

}  // namespace bplg::detail
