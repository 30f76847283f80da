// Gaussian elimination with partial pivoting on the band. The rows are weighted by their |A||x| + |b|, as
// Skeel proposed, so that the units of rows and unknowns do not matter.
#include <bplg/algorithms/reference/band_system.hpp>
#include <bplg/algorithms/tridiagonal/status.hpp>

#include <algorithm>
#include <limits>
#include <random>

namespace bplg::reference {
namespace {

using detail::Wide;
using Sizes = Eigen::Array<long double, Eigen::Dynamic, 1>;

constexpr long double own_epsilon = std::numeric_limits<long double>::epsilon();

// The unknown that diagonal k meets in row i, of `diagonals` in all.
Size column_of(Size i, std::size_t k, std::size_t diagonals, Size n) {
  return (i + static_cast<Size>(k) + static_cast<Size>(diagonals / 2) * (n - 1)) % n;
}

// In the order 0, n − 1, 1, n − 2, … every row reaches at most twice as far either way, corners included.
// Pivoting doubles that again on the right.
Size folded(Size i, Size n) { return 2 * i < n ? 2 * i : 2 * (n - 1 - i) + 1; }

class BandSystem {
 public:
  // Each row is divided by its unit.
  BandSystem(const WideSystem& given, const WideVector& rhs, const Sizes& units)
      : n_(rhs.size()), reach_(2 * given.reach()), band_(Band::Zero(n_, 3 * reach_ + 1)), rhs_(n_) {
    for (Size i = 0; i < n_; ++i) {
      const Size row = folded(i, n_);
      const long double unit = units(i) > 0 ? units(i) : 1;
      for (std::size_t k = 0; k < given.diagonals.size(); ++k)
        at(row, folded(column_of(i, k, given.diagonals.size(), n_), n_)) += given.diagonals[k](i) / unit;
      rhs_(row) = rhs(i) / unit;
    }
    for (Size k = 0; k < n_; ++k) eliminate(k);
  }

  // A pivot of at most `negligible` leaves its unknown free, and that is set to zero.
  WideVector solve(long double negligible = 0) {
    WideVector y(n_);
    for (Size k = n_ - 1; k >= 0; --k) {
      Wide rest = rhs_(k);
      for (Size column = k + 1; column <= last_column(k); ++column) rest -= at(k, column) * y(column);
      y(k) = std::norm(at(k, k)) <= negligible * negligible ? Wide{} : rest / at(k, k);
    }
    return WideVector::NullaryExpr(n_, [&](Size i) { return y(folded(i, n_)); });
  }

 private:
  using Band = Eigen::Array<Wide, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  Wide& at(Size row, Size column) { return band_(row, column - row + reach_); }
  Size last_column(Size k) const { return std::min(k + 2 * reach_, n_ - 1); }

  void eliminate(Size k) {
    const Size last_row = std::min(k + reach_, n_ - 1);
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

  Size n_, reach_;
  Band band_;
  WideVector rhs_;
};

bool is_finite(const WideVector& values) { return values.real().allFinite() && values.imag().allFinite(); }

// Within a factor of √2, without a root.
Sizes sizes(const WideVector& values) { return values.real().abs() + values.imag().abs(); }

template <class Vector>
Vector times(const std::vector<Vector>& diagonals, const Vector& x) {
  Vector sum = Vector::Zero(x.size());
  for (std::size_t k = 0; k < diagonals.size(); ++k) {
    for (Size i = 0; i < x.size(); ++i)
      sum(i) += diagonals[k](i) * x(column_of(i, k, diagonals.size(), x.size()));
  }
  return sum;
}

class Solver {
 public:
  Solver(const WideSystem& system, long double epsilon)
      : system_(system), epsilon_(epsilon), row_sums_(Sizes::Zero(system.rhs.size())) {
    for (const WideVector& diagonal : system.diagonals) row_sums_ += sizes_.emplace_back(sizes(diagonal));
  }

  int solve(WideVector& x) const {
    const Sizes rhs = sizes(system_.rhs);
    x = BandSystem(system_, system_.rhs, row_sums_).solve();
    long double error = error_of(x);
    WideVector last = x;
    for (int round = 0; round < 16 && error > 128 * own_epsilon; ++round) {
      last = BandSystem(system_, system_.rhs, terms(last) + rhs).solve();
      if (!(error_of(last) < error)) continue;
      x = last;
      error = error_of(x);
    }
    if (!is_finite(x)) return TridiagonalStatus::not_finite;
    if (error <= 32 * epsilon_ && is_regular(x)) return TridiagonalStatus::solved;

    // A consistent singular system has a solution of ordinary size.
    const long double noise = 4 * static_cast<long double>(x.size()) * own_epsilon;
    const WideVector modest = BandSystem(system_, system_.rhs, row_sums_).solve(noise);
    if (error_of(modest) <= std::max(error, 32 * epsilon_)) x = modest;
    const Sizes allowed = 16 * epsilon_ * (row_sums_ * sizes(x).maxCoeff() + rhs);
    return (residual(system_.rhs, x) <= allowed).all() ? TridiagonalStatus::ill_conditioned
                                                       : TridiagonalStatus::singular;
  }

 private:
  // |A||x|. No type holds an x as small as this least one.
  Sizes terms(const WideVector& x) const { return times(sizes_, Sizes(sizes(x).max(0x1p-1100L))); }

  Sizes residual(const WideVector& rhs, const WideVector& x) const {
    return sizes(rhs - times(system_.diagonals, x));
  }

  long double error_of(const WideVector& x) const {
    const Sizes unmet = residual(system_.rhs, x);
    return (unmet == 0).select(0, unmet / (terms(x) + sizes(system_.rhs))).maxCoeff<Eigen::PropagateNaN>();
  }

  // Inverse iteration, on random right-hand sides of the size of each row's terms. Near a singular matrix the
  // solution grows by 1 / ε or more, or else leaves a residual.
  bool is_regular(WideVector z) const {
    if ((sizes_[system_.reach()] > 0.6L * row_sums_).all()) return true;
    std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same answer each time
    std::uniform_real_distribution<long double> noise(1, 2);
    int doubts = 0;
    for (int round = 0; round < 4; ++round) {
      const Sizes units = terms(z);
      WideVector f = system_.diagonals[system_.reach()] * z;
      for (Size i = 0; i < f.size(); ++i) f(i) = std::polar(units(i) * noise(random), std::arg(f(i)));
      z = BandSystem(system_, f, units).solve();
      const bool modest = (64 * residual(f, z) + 4 * epsilon_ * terms(z) < sizes(f)).all();
      doubts += round > 1 && !modest ? 1 : 0;
    }
    return doubts == 0;
  }

  const WideSystem& system_;
  long double epsilon_;
  std::vector<Sizes> sizes_;  // of the diagonals
  Sizes row_sums_;
};

}  // namespace

int solve_system(const WideSystem& system, long double epsilon, WideVector& x) {
  if (!is_finite(system.rhs) || !std::all_of(system.diagonals.begin(), system.diagonals.end(), is_finite))
    return TridiagonalStatus::not_finite;
  return Solver(system, epsilon).solve(x);
}

}  // namespace bplg::reference
