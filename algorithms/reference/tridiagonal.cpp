#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/algorithms/tridiagonal/systems.hpp>

#include <Eigen/Core>

#include <limits>

namespace bplg::reference {
namespace {

using detail::Wide;
using WideVector = Eigen::Array<Wide, Eigen::Dynamic, 1>;

// In the order 0, n − 1, 1, n − 2, … every row reaches at most two places either way, corners included.
// Pivoting widens that to four on the right.
constexpr Size reach = 2;
Size folded(Size i, Size n) { return 2 * i < n ? 2 * i : 2 * (n - 1 - i) + 1; }

class BandSystem {
 public:
  explicit BandSystem(Size n) : n_(n), band_(Band::Zero(n, 3 * reach + 1)), rhs_(n) {}

  Wide& at(Size row, Size column) { return band_(row, column - row + reach); }
  Wide& rhs(Size row) { return rhs_(row); }

  int solve(long double epsilon, WideVector& x) {
    const auto finite = [](const auto& values) {
      return values.real().allFinite() && values.imag().allFinite();
    };
    if (!finite(band_) || !finite(rhs_)) return TridiagonalStatus::not_finite;
    for (Size row = 0; row < n_; ++row) {
      const long double size = band_.row(row).abs().sum();
      if (size == 0) continue;
      band_.row(row) /= size;
      rhs_(row) /= size;
    }
    const long double rhs_norm = rhs_.abs().maxCoeff();
    for (Size k = 0; k < n_; ++k) eliminate(k);

    // A pivot at the level of this arithmetic's own rounding stands for zero, and leaves its unknown free.
    const long double noise = 4 * static_cast<long double>(n_) * std::numeric_limits<long double>::epsilon();
    long double least_pivot = 1;
    long double unmet = 0;
    for (Size k = n_ - 1; k >= 0; --k) {
      Wide rest = rhs_(k);
      for (Size column = k + 1; column <= last_column(k); ++column) rest -= at(k, column) * x(column);
      const long double pivot = std::abs(at(k, k));
      const bool free = pivot == 0 || (pivot <= noise && std::abs(rest) <= 16 * epsilon * n_ * rhs_norm);
      x(k) = free ? Wide{} : rest / at(k, k);
      if (pivot == 0) unmet = std::max(unmet, std::abs(rest));
      least_pivot = std::min(least_pivot, pivot);
    }
    if (!finite(x)) return TridiagonalStatus::not_finite;
    if (unmet > 16 * epsilon * (x.abs().maxCoeff() + rhs_norm)) return TridiagonalStatus::singular;
    return least_pivot <= std::max(8 * epsilon, noise) ? TridiagonalStatus::ill_conditioned
                                                       : TridiagonalStatus::solved;
  }

 private:
  using Band = Eigen::Array<Wide, Eigen::Dynamic, 3 * reach + 1, Eigen::RowMajor>;

  Size last_column(Size k) const { return std::min(k + 2 * reach, n_ - 1); }

  void eliminate(Size k) {
    const Size last_row = std::min(k + reach, n_ - 1);
    Size best = k;
    for (Size row = k + 1; row <= last_row; ++row) {
      if (std::norm(at(row, k)) > std::norm(at(best, k))) best = row;
    }
    for (Size column = k; column <= last_column(k); ++column) std::swap(at(k, column), at(best, column));
    std::swap(rhs_(k), rhs_(best));
    for (Size row = k + 1; row <= last_row; ++row) {
      if (at(row, k) == Wide{}) continue;
      const Wide factor = at(row, k) / at(k, k);
      for (Size column = k + 1; column <= last_column(k); ++column) at(row, column) -= factor * at(k, column);
      rhs_(row) -= factor * rhs_(k);
    }
  }

  Size n_;
  Band band_;
  WideVector rhs_;
};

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
  const long double epsilon = detail::facts(rhs.type()).alignment == 8
                                  ? std::numeric_limits<double>::epsilon()
                                  : std::numeric_limits<float>::epsilon();
  WideVector values = values_of(rhs);
  WideVector statuses(rhs.size() / n);
  for (Size system = 0; system < statuses.size(); ++system) {
    const Size first = system / step * step * n + system % step;
    Dims index = shape;
    for (Size k = rank - 1, rest = first; k >= 0; rest /= shape[static_cast<int>(k--)])
      index[static_cast<int>(k)] = rest % shape[static_cast<int>(k)];

    BandSystem band(n);
    for (Size i = 0; i < n; ++i) {
      const Size row = folded(i, n);
      if (i > 0 || periodic)
        band.at(row, folded((i + n - 1) % n, n)) +=
            lower(index, axis, lower.length(axis) == n - 1 ? i - 1 : i);
      if (i < n - 1 || periodic) band.at(row, folded((i + 1) % n, n)) += upper(index, axis, i);
      band.at(row, row) += diagonal(index, axis, i) + shift(index, axis, 0);
      band.rhs(row) = values(first + i * step);
    }
    WideVector solution(n);
    const int status = band.solve(epsilon, solution);
    const long double nan = std::numeric_limits<long double>::quiet_NaN();
    if (status == TridiagonalStatus::singular) solution.setZero();
    if (status == TridiagonalStatus::not_finite) solution.setConstant({nan, nan});
    for (Size i = 0; i < n; ++i) values(first + i * step) = solution(folded(i, n));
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
