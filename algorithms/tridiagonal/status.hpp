// What became of one tridiagonal system. docs/reference/solvers.md defines ω and the normwise bound.
#pragma once

namespace bplg {

/// Names for the values of a status. A status itself is an `int`. Here ω is the componentwise backward error.
struct TridiagonalStatus {
  /// x is usable after 0 and 1.
  enum : int {
    solved = 0,           // ω ≤ 32 ε, and b is not lost in the rounding of Ax
    ill_conditioned = 1,  // A is singular or too near it to trust x, or x meets only the normwise bound
    singular = 2,         // no solution was found; x is zero
    not_finite = 3,       // the input or the solution is not finite; x is NaN
  };
};

}  // namespace bplg
