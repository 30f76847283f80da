// Where a block's values lie before, between and after the steps of its chain.
//
// Two regions alternate: each step writes the one that it does not read. A step that reads all of its input
// before it writes anything keeps its states in the other region and writes back to the first. A third region
// holds the states of the other steps, and the arrays beside. An array that already lies as the loops need it
// is used where it is.
//
// Region 1 is the last to be written. For a long line it is the output's own memory if that will do, which
// keeps the workspace within the size of the data.
#pragma once

#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

namespace bplg::detail::cpu {

struct Buffers {
  // An array of the sweep.
  struct Array {
    Operand operand;
    Size stride, line_stride, length;
    int bytes;    // of a value, once widened
    bool direct;  // whether loops can use a full block of it in place
    Place staged;
  };

  struct AroundStep {
    std::vector<Place> outputs;  // none for the last step
    Address states;
  };

  Buffers(const Sweep& sweep, const Lines& lines, const Schedule& schedule);

  std::vector<Array> arrays;
  std::vector<AroundStep> steps;  // by executor

  Size bytes = 0;  // of all regions, from the frame's buffer_base
  bool in_workspace = false;
  bool borrows_output = false;

  // Whether the first step writes to the output's memory while it still reads. The input must then be staged
  // whenever the two overlap.
  bool writes_early = false;
};

}  // namespace bplg::detail::cpu
