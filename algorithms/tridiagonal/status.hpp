// What became of one tridiagonal system. docs/reference/solvers.md defines ω and the normwise bound.
#pragma once

namespace bplg {

/// Names for the values of a status. A status itself is an `int`.
struct TridiagonalStatus {
  /// x is usable after 0 and 1.
  enum : int {
    solved = 0,           // x meets the error bound in every row
    ill_conditioned = 1,  // the residual is small, but A is nearly singular or x meets only a weaker bound
    singular = 2,         // no solution was found; x is zero
    not_finite = 3,       // the input or the solution is not finite; x is NaN
  };
};

}  // namespace bplg
