// The reference of <bplg/algorithms/tridiagonal.hpp>.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/tridiagonal.hpp>

namespace bplg::reference {

// A scalar, a view of host memory, or an Eigen object.
class Coefficient : public ArrayOrScalar {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  using ArrayOrScalar::ArrayOrScalar;
  Coefficient(const ArrayOrScalar& given) : ArrayOrScalar(given) {}

  template <class Object, class = std::enable_if_t<detail::is_eigen<Object>>, class = void>
  Coefficient(const Object& object) : Coefficient(std::make_shared<const Input>(object)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  explicit Coefficient(std::shared_ptr<const Input> input)
      : ArrayOrScalar(*input), input_(std::move(input)) {}

  std::shared_ptr<const Input> input_;  // keeps an evaluated expression alive
};

// A TridiagonalMatrix, or its members in braces.
class TridiagonalInput : public TridiagonalMatrix {
 public:
  TridiagonalInput(const TridiagonalMatrix& matrix)  // NOLINT(google-explicit-constructor)
      : TridiagonalMatrix(matrix) {}
  TridiagonalInput(const Coefficient& below, const Coefficient& main, const Coefficient& above,
                   const Coefficient& added = 0)
      : TridiagonalMatrix{below, main, above, added}, kept_{below, main, above, added} {}

 private:
  std::vector<Coefficient> kept_;
};

/// Gaussian elimination with partial pivoting. `matrix` is a `TridiagonalMatrix`, or its members in braces,
/// which may be Eigen objects. The arrays may have any floating-point types, and x is rounded once. The
/// status judges nearness to a singular matrix in the precision of `rhs`. Only the axis and `periodic` are
/// read from the options.
int solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                      const TridiagonalOptions& options = {});
void solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                       const Output& status, const TridiagonalOptions& options = {});

}  // namespace bplg::reference
