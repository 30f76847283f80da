#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/algorithms/reference/tridiagonal_system.hpp>
#include <bplg/algorithms/tridiagonal/systems.hpp>

#include <limits>

namespace bplg::reference {
namespace {

using detail::Wide;

WideVector values_of(const InputView& view) {
  WideVector values(view.size());
  detail::read_elements(view, values.data());
  return values;
}

// A coefficient, indexed like the right-hand side.
class Field {
 public:
  Field(const ArrayOrScalar& given, int rank, int axis, bool one_a_system)
      : values_(given.is_array() ? values_of(given.array()) : WideVector::Constant(1, Wide(given.scalar()))) {
    const Dims own = given.is_array() ? given.array().shape() : Dims();
    for (int i = 0, next = 0; i < rank; ++i) {
      const bool present = own.size() == rank || (!own.empty() && (i == axis) != one_a_system);
      shape_.push_back(present ? own[next++] : 1);
    }
  }

  Size length(int axis) const { return shape_[axis]; }

  Wide operator()(Dims index, int axis, Size i) const {
    index[axis] = i;
    Size offset = 0;
    for (int k = 0; k < shape_.size(); ++k) offset = offset * shape_[k] + (shape_[k] == 1 ? 0 : index[k]);
    return values_(offset);
  }

 private:
  WideVector values_;
  Dims shape_;
};

// The statuses, in row-major order.
WideVector solve_all(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x, int axis,
                     bool periodic) {
  const int rank = rhs.rank();
  const Dims& shape = rhs.shape();
  const Size n = shape[axis];
  const Size step = detail::row_major_strides(shape)[axis];
  const Field lower(matrix.lower, rank, axis, false);
  const Field diagonal(matrix.diagonal, rank, axis, false);
  const Field upper(matrix.upper, rank, axis, false);
  const Field shift(matrix.shift, rank, axis, true);
  const bool wide = detail::facts(rhs.type()).alignment == 8;
  const long double epsilon =
      wide ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  const long double largest = detail::facts(x.type()).alignment == 8 ? std::numeric_limits<double>::max()
                                                                     : std::numeric_limits<float>::max();
  WideVector values = values_of(rhs);
  WideVector statuses(rhs.size() / n);
  for (Size system = 0; system < statuses.size(); ++system) {
    const Size first = system / step * step * n + system % step;
    Dims index = shape;
    for (Size k = rank - 1, rest = first; k >= 0; rest /= shape[static_cast<int>(k--)])
      index[static_cast<int>(k)] = rest % shape[static_cast<int>(k)];

    WideSystem rows{WideVector::Zero(n), WideVector(n), WideVector::Zero(n), WideVector(n)};
    for (Size i = 0; i < n; ++i) {
      if (i > 0 || periodic) rows.lower(i) = lower(index, axis, lower.length(axis) == n - 1 ? i - 1 : i);
      if (i < n - 1 || periodic) rows.upper(i) = upper(index, axis, i);
      rows.diagonal(i) = diagonal(index, axis, i) + shift(index, axis, 0);
      rows.rhs(i) = values(first + i * step);
    }
    WideVector solution(n);
    int status = solve_system(rows, epsilon, solution);
    if (status < TridiagonalStatus::singular &&
        solution.real().abs().max(solution.imag().abs()).maxCoeff() > largest)
      status = TridiagonalStatus::not_finite;
    const long double nan = std::numeric_limits<long double>::quiet_NaN();
    if (status == TridiagonalStatus::singular) solution.setZero();
    if (status == TridiagonalStatus::not_finite) solution.setConstant({nan, nan});
    for (Size i = 0; i < n; ++i) values(first + i * step) = solution(i);
    statuses(system) = status;
  }
  detail::write_elements(values.data(), x);
  return statuses;
}

}  // namespace

void solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                       const Output& status, const TridiagonalOptions& options) {
  const int axis = detail::tridiagonal::check_shapes(matrix, rhs, x, options);
  detail::tridiagonal::check_status(status, rhs.shape(), axis);
  detail::write_elements(solve_all(matrix, rhs, x, axis, options.periodic).data(), status);
}

int solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                      const TridiagonalOptions& options) {
  const int axis = detail::tridiagonal::check_shapes(matrix, rhs, x, options);
  const WideVector statuses = solve_all(matrix, rhs, x, axis, options.periodic);
  int worst = TridiagonalStatus::solved;
  for (Size system = 0; system < statuses.size(); ++system) {
    const auto status = static_cast<int>(statuses(system).real());
    worst = std::max(worst, status);
    if (status < TridiagonalStatus::singular) continue;
    throw TridiagonalError(detail::text("system ", system,
                                        status == TridiagonalStatus::singular
                                            ? " is singular, and no solution was found"
                                            : " has an input or a solution that is not finite"),
                           system, status);
  }
  return worst;
}

}  // namespace bplg::reference
