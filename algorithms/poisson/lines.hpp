// The systems that the transforms leave: one for each mode, along the remaining axis.
#pragma once

#include <bplg/algorithms/poisson/box.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail::poisson {

struct Lines {
  int axis;
  const PoissonAxis& along;
  Dims modes;                   // the lengths of the transformed axes, and 1 for the others
  std::vector<double> damping;  // of each mode, row-major: −(its eigenvalue + the shift)
  double shift;
  bool is_singular;  // the first mode's system is
};

// `from` may be `to`. Both are real.
void plan_lines(Planner& planner, const Lines& lines, const Operand& from, const Operand& to);

}  // namespace bplg::detail::poisson
