/// Pentadiagonal systems along one axis of an array. The other axes are the batch.
///
///   lower2[i] · x[i − 2] + lower[i] · x[i − 1] + (diagonal[i] + shift) · x[i]
///                        + upper[i] · x[i + 1] + upper2[i] · x[i + 2] = rhs[i],      0 ≤ i < n
///
/// Options, statuses, errors and the bound of status 0 are those of `solve_tridiagonal`.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

namespace bplg {

/// The five diagonals and a shift, each as in a `TridiagonalMatrix`.
struct PentadiagonalMatrix {
  /// `lower2` and `upper2` have n − 2 entries, and lower2[0] then belongs to row 2. Or they have n: the two
  /// that lie outside the matrix then wrap round if the system is periodic, and are otherwise ignored.
  ArrayOrScalar lower2 = 0;
  ArrayOrScalar lower = 0;
  ArrayOrScalar diagonal = 0;
  ArrayOrScalar upper = 0;
  ArrayOrScalar upper2 = 0;
  ArrayOrScalar shift = 0;
};

/// The method must be `automatic` or `qr`.
using PentadiagonalOptions = TridiagonalOptions;

/// Solves every system, in the same two forms as `solve_tridiagonal`.
int solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                        const PentadiagonalOptions& options = {});
void solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                         const OutputView& status, const PentadiagonalOptions& options = {});

/// A `SolverPlan` that takes the matrix in each run. It fixes which coefficients are scalars, but not their
/// values.
class PentadiagonalPlan : public SolverPlan {
 public:
  /// As `solve_pentadiagonal`.
  int operator()(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                 const Run& run = {}) const;
  void operator()(const PentadiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                  const OutputView& status, const Run& run = {}) const;
};

template <>
inline constexpr std::size_t detail::written_arguments<PentadiagonalPlan, 4> = 2;  // x and the status

/// Make a plan for either form of `solve_pentadiagonal`.
PentadiagonalPlan plan_solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                           const OutputView& x, const PentadiagonalOptions& options = {});
PentadiagonalPlan plan_solve_pentadiagonal(const PentadiagonalMatrix& matrix, const InputView& rhs,
                                           const OutputView& x, const OutputView& status,
                                           const PentadiagonalOptions& options = {});

}  // namespace bplg
