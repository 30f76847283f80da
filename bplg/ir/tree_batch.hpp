// The arrays of a sweep through a Tree, as both back ends take them.
//
// Its chain is one Tree and then any that retry. It has no arrays beside. If the operators judge, their codes
// are its last output.
#pragma once

#include <bplg/ir/batch.hpp>

namespace bplg::detail {

struct TreeBatch {
  struct Axis {
    Size count = 1;
    Size problem = 0;           // the stride of At::problem, if an operator reads that
    std::vector<Size> strides;  // for each of arrays_of(sweep)
  };

  explicit TreeBatch(const Sweep& sweep);

  std::vector<Axis> axes;  // at least one; that with the shortest stride comes first
  Size problems = 1;
  bool interleaved = false;  // neighbouring problems are nearer than neighbouring elements
};

// The array whose layout the work follows: the first output, or in a reduction an input.
const Operand& leading_array(const Sweep& sweep);

// The elements at the end of a line that an input lacks. They are zero, as is its lead.
inline Size trail_of(const Sweep& sweep, const Operand& input) {
  return sweep.chain.steps.front().input_length - input.lead - input.shape[sweep.chain.axis];
}

// Whether, at these addresses, an output is the memory of an input.
bool overwrites_input(const Sweep& sweep, std::byte* const* slots);

}  // namespace bplg::detail
