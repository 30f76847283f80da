// What became of one tridiagonal system. "The bound" is ‖Ax − b‖ ≤ 16 ε (‖A‖‖x‖ + ‖b‖), in the maximum norm.
#pragma once

namespace bplg {

struct TridiagonalStatus {
  enum : int {
    solved = 0,           // x meets the bound
    ill_conditioned = 1,  // x meets the bound, but A is singular or too near it to trust x
    singular = 2,         // no solution was found; x is zero
    not_finite = 3,       // the input or the solution is not finite; x is NaN
  };
};

}  // namespace bplg
