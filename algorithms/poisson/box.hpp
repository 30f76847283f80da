// The arguments of solve_poisson, checked.
#pragma once

#include <bplg/algorithms/poisson.hpp>

namespace bplg::detail::poisson {

// Returns the axes, in the order of the box's.
std::vector<int> check_box(const InputView& f, const InputView& u, const PoissonOptions& options);

// The width of each cell of an axis with so many points.
std::vector<double> widths_of(const PoissonAxis& axis, Size points);

inline bool has_dirichlet_end(const PoissonAxis& axis) {
  return axis.low == Boundary::dirichlet || axis.high == Boundary::dirichlet;
}

// Whether any constant may be added to a solution.
bool is_singular(const PoissonOptions& options);

}  // namespace bplg::detail::poisson
