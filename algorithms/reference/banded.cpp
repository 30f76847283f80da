#include <bplg/algorithms/banded/systems.hpp>
#include <bplg/algorithms/reference/band_system.hpp>
#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/algorithms/reference/pentadiagonal.hpp>

#include <limits>

namespace bplg::reference {
namespace {

using detail::Wide;
using detail::banded::Coefficients;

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
WideVector solve_all(const Coefficients& matrix, const InputView& rhs, const OutputView& x, int axis,
                     bool periodic) {
  const int rank = rhs.rank();
  const Dims& shape = rhs.shape();
  const Size n = shape[axis];
  const Size step = detail::row_major_strides(shape)[axis];
  const int reach = matrix.reach();
  std::vector<Field> fields;
  for (int k = 0; k < matrix.count(); ++k)
    fields.emplace_back(matrix[k], rank, axis, k == matrix.count() - 1);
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

    WideSystem rows{{}, values(Eigen::seqN(first, n, step))};
    for (int offset = -reach; offset <= reach; ++offset) {
      const Field& field = fields[reach + offset];
      const Size skipped = field.length(axis) == n ? 0 : std::max(-offset, 0);
      WideVector& diagonal = rows.diagonals.emplace_back(WideVector::Zero(n));
      for (Size i = 0; i < n; ++i) {
        if (periodic || (i + offset >= 0 && i + offset < n)) diagonal(i) = field(index, axis, i - skipped);
      }
    }
    rows.diagonals[reach] += fields.back()(index, axis, 0);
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

void solve(const Coefficients& matrix, const Input& rhs, const Output& x, const Output& status,
           const TridiagonalOptions& options) {
  const int axis = detail::banded::check_shapes(matrix, rhs, x, options);
  detail::banded::check_status(status, rhs.shape(), axis);
  detail::write_elements(solve_all(matrix, rhs, x, axis, options.periodic).data(), status);
}

int solve(const Coefficients& matrix, const Input& rhs, const Output& x, const TridiagonalOptions& options) {
  const int axis = detail::banded::check_shapes(matrix, rhs, x, options);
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

}  // namespace

void solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                       const Output& status, const TridiagonalOptions& options) {
  solve(matrix, rhs, x, status, options);
}

int solve_tridiagonal(const TridiagonalInput& matrix, const Input& rhs, const Output& x,
                      const TridiagonalOptions& options) {
  return solve(matrix, rhs, x, options);
}

void solve_pentadiagonal(const PentadiagonalInput& matrix, const Input& rhs, const Output& x,
                         const Output& status, const PentadiagonalOptions& options) {
  solve(matrix, rhs, x, status, options);
}

int solve_pentadiagonal(const PentadiagonalInput& matrix, const Input& rhs, const Output& x,
                        const PentadiagonalOptions& options) {
  return solve(matrix, rhs, x, options);
}

}  // namespace bplg::reference
