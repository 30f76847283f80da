// The lines of a sweep: its arrays without the chain's axis. Axes that can be are joined, and one of them is
// chosen for blocks to run along. Arrays are numbered: the inputs, the outputs, then those beside.
#pragma once

#include <bplg/ir/batch.hpp>

#include <cstdint>

namespace bplg::detail::cpu {

class Lines {
 public:
  struct Axis {
    Size count = 1;
    Size problem = 0;           // the stride of At::problem
    std::vector<Size> strides;  // by array

    // Moves each array's address by so many lines, and returns the change of problem.
    Size move(Size lines, std::uintptr_t* addresses) const {
      for (const Size stride : strides) *addresses++ += lines * stride;
      return lines * problem;
    }
  };

  // The inner axis should have at least `lanes` lines.
  Lines(const Sweep& sweep, int lanes);

  const Axis& inner() const { return inner_; }
  Size runs() const { return runs_; }  // of the inner axis
  Size count() const { return runs_ * inner_.count; }

  // Whether, in some input or output, the batch stride is the unit one, or at least less than the stride
  // between a line's own elements.
  bool has_unit_batch_stride() const { return unit_batch_stride_; }

  // Moves each array's address to the first line of a run, and returns its problem.
  Size seek(Size run, std::uintptr_t* addresses) const {
    Size problem = 0;
    for (const Axis& axis : outer_) {
      problem += axis.move(run % axis.count, addresses);
      run /= axis.count;
    }
    return problem;
  }

 private:
  Axis inner_;
  std::vector<Axis> outer_;  // the fastest first
  Size runs_ = 1;
  bool unit_batch_stride_ = false;
};

}  // namespace bplg::detail::cpu
