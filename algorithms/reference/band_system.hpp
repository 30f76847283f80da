// One banded system, solved in long double.
#pragma once

#include <bplg/algorithms/reference/elements.hpp>

#include <Eigen/Core>
#include <vector>

namespace bplg::reference {

using WideVector = Eigen::Array<detail::Wide, Eigen::Dynamic, 1>;

// All have n entries. The corners are zero unless it is periodic.
struct WideSystem {
  std::vector<WideVector> diagonals;  // from the lowest; an odd number
  WideVector rhs;

  Size reach() const { return static_cast<Size>(diagonals.size()) / 2; }
};

// Returns the TridiagonalStatus, in the precision whose ε is given.
int solve_system(const WideSystem& system, long double epsilon, WideVector& x);

}  // namespace bplg::reference
