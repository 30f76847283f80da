// What a plan asks of a back end for a Tree: the operator with its C++ types erased, and its arrays.
#pragma once

#include <bplg/ir/sweep.hpp>

#include <optional>

namespace bplg::detail {

namespace cpu {
struct TreeKernels;
}

inline constexpr int max_tree_inputs = 6;

struct TreeStep {
  std::string name;      // for tuning files and `explain`
  std::string spelling;  // of the operator's type
  Bytes object;
  std::vector<ElementType> inputs;
  ElementType output = ElementType::float32;
  int summary_bytes = 0, memo_bytes = 0, note_bytes = 0, context_bytes = 0, tally_bytes = 0;  // as scalars
  int state_bytes = 0, progress_bytes = 0;  // 0 unless it iterates
  bool judges = false;
  bool sequential = false;
  bool flush_to_zero = false;
  bool serial = false;  // one thread or lane takes a whole line
  const cpu::TreeKernels* cpu = nullptr;
  SourcedPolicy policy;  // if it has no source, the planner looks one up by the name

  bool iterates() const { return state_bytes > 0; }
  // Whether one block must take a whole line, however long.
  bool walks() const { return sequential || iterates(); }
  int kept_bytes() const { return note_bytes + state_bytes; }  // for each element
};

// Element i of the line is element i − lead of the array. The first `lead` and the last `trail` are zero, and
// nothing is read for them. The array has the output's shape, less those on the axis.
struct TreeInput {
  Operand array;
  int lead = 0, trail = 0;
  bool by_value = false;  // one element in host memory, whatever the device; read when the plan is run
};

// The output is not empty. A line of it may be the same memory as that line of an input.
struct TreeSweep {
  int axis = 0;
  std::vector<TreeInput> inputs;
  Operand output;
  std::optional<Operand> codes;  // of the verdicts: int32, of the output's shape but 1 on the axis

  // Filled in by the planner:
  bool retries = false;      // it takes only the lines whose code is Verdict::pending
  bool provisional = false;  // another follows that does so, and needs their inputs intact
  Size scratch_offset = 0;   // the workspace from here on is its own

  Size length() const { return output.shape[axis]; }
};

// As the steps from `begin` to before `end`, of `count`, see it.
inline TreeSweep part_of(TreeSweep sweep, std::size_t begin, std::size_t end, std::size_t count) {
  sweep.retries = begin > 0;
  sweep.provisional = end < count;
  return sweep;
}

// The problems of a sweep, on as few axes as its arrays allow. The arrays are the inputs, the output and the
// codes, in that order.
inline constexpr int max_tree_arrays = max_tree_inputs + 2;
struct TreeBatchAxis {
  Size count = 1;
  Size strides[max_tree_arrays] = {};
};
struct TreeBatch {
  std::vector<TreeBatchAxis> axes;  // at least one; that with the shortest stride in the output comes first
  Size problems = 1;
  bool interleaved = false;  // in the output, neighbouring problems are nearer than neighbouring elements
};
TreeBatch batch_of(const TreeSweep& sweep);

// Whether, at these addresses, the output is the memory of an input.
bool overwrites_input(const TreeSweep& sweep, std::byte* const* slots);

// Throws the PolicyError for step.policy.
[[noreturn]] void reject(const TreeStep& step, Size length, const std::string& reason);

}  // namespace bplg::detail
