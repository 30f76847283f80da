// The reference of <bplg/algorithms/pentadiagonal.hpp>.
#pragma once

#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>

namespace bplg::reference {

// A PentadiagonalMatrix, or its members in braces.
class PentadiagonalInput : public PentadiagonalMatrix {
 public:
  PentadiagonalInput(const PentadiagonalMatrix& matrix)  // NOLINT(google-explicit-constructor)
      : PentadiagonalMatrix(matrix) {}
  PentadiagonalInput(const Coefficient& below2, const Coefficient& below, const Coefficient& main,
                     const Coefficient& above, const Coefficient& above2, const Coefficient& added = 0)
      : PentadiagonalMatrix{below2, below, main, above, above2, added}, kept_{below2, below,  main,
                                                                              above,  above2, added} {}

 private:
  std::vector<Coefficient> kept_;
};

/// As `reference::solve_tridiagonal`, for a `PentadiagonalMatrix` or its members in braces.
int solve_pentadiagonal(const PentadiagonalInput& matrix, const Input& rhs, const Output& x,
                        const PentadiagonalOptions& options = {});
void solve_pentadiagonal(const PentadiagonalInput& matrix, const Input& rhs, const Output& x,
                         const Output& status, const PentadiagonalOptions& options = {});

}  // namespace bplg::reference
