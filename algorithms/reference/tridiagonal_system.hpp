// One tridiagonal system, solved in long double.
#pragma once

#include <bplg/algorithms/reference/elements.hpp>

#include <Eigen/Core>

namespace bplg::reference {

using WideVector = Eigen::Array<detail::Wide, Eigen::Dynamic, 1>;

// All have n entries. The corners are zero unless it is periodic.
struct WideSystem {
  WideVector lower, diagonal, upper, rhs;
};

// Returns the TridiagonalStatus, in the precision whose ε is given.
int solve_system(const WideSystem& system, long double epsilon, WideVector& x);

}  // namespace bplg::reference
