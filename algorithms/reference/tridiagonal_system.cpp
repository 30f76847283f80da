// Gaussian elimination with partial pivoting on the band. The rows are weighted by their |A||x| + |b|, as
// Skeel proposed, so that the units of rows and unknowns do not matter.
#include <bplg/algorithms/reference/tridiagonal_system.hpp>
#include <bplg/algorithms/tridiagonal/status.hpp>

#include <limits>
#include <random>

namespace bplg::reference {
namespace {

using detail::Wide;
using Sizes = Eigen::Array<long double, Eigen::Dynamic, 1>;

constexpr long double own_epsilon = std::numeric_limits<long double>::epsilon();

// In the order 0, n − 1, 1, n − 2, … every row reaches at most two places either way, corners included.
// Pivoting widens that to four on the right.
constexpr Size reach = 2;
Size folded(Size i, Size n) { return 2 * i < n ? 2 * i : 2 * (n - 1 - i) + 1; }

class BandSystem {
 public:
  // Each row is divided by its unit.
  BandSystem(const WideSystem& given, const WideVector& rhs, const Sizes& units)
      : n_(rhs.size()), band_(Band::Zero(n_, 3 * reach + 1)), rhs_(n_) {
    for (Size i = 0; i < n_; ++i) {
      const Size row = folded(i, n_);
      const long double unit = units(i) > 0 ? units(i) : 1;
      at(row, folded((i + n_ - 1) % n_, n_)) += given.lower(i) / unit;
      at(row, row) += given.diagonal(i) / unit;
      at(row, folded((i + 1) % n_, n_)) += given.upper(i) / unit;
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
  using Band = Eigen::Array<Wide, Eigen::Dynamic, 3 * reach + 1, Eigen::RowMajor>;

  Wide& at(Size row, Size column) { return band_(row, column - row + reach); }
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

bool is_finite(const WideVector& values) { return values.real().allFinite() && values.imag().allFinite(); }

// Within a factor of √2, without a root.
Sizes sizes(const WideVector& values) { return values.real().abs() + values.imag().abs(); }

template <class Vector>
Vector times(const Vector& lower, const Vector& diagonal, const Vector& upper, const Vector& x) {
  const Size n = x.size();
  return Vector::NullaryExpr(n, [&](Size i) {
    return lower(i) * x((i + n - 1) % n) + diagonal(i) * x(i) + upper(i) * x((i + 1) % n);
  });
}

class Solver {
 public:
  Solver(const WideSystem& system, long double epsilon)
      : system_(system),
        epsilon_(epsilon),
        lower_(sizes(system.lower)),
        diagonal_(sizes(system.diagonal)),
        upper_(sizes(system.upper)) {}

  int solve(WideVector& x) const {
    const Sizes row_sums = lower_ + diagonal_ + upper_;
    const Sizes rhs = sizes(system_.rhs);
    x = BandSystem(system_, system_.rhs, row_sums).solve();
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
    const WideVector modest = BandSystem(system_, system_.rhs, row_sums).solve(noise);
    if (error_of(modest) <= std::max(error, 32 * epsilon_)) x = modest;
    const Sizes allowed = 16 * epsilon_ * (row_sums * sizes(x).maxCoeff() + rhs);
    return (residual(system_.rhs, x) <= allowed).all() ? TridiagonalStatus::ill_conditioned
                                                       : TridiagonalStatus::singular;
  }

 private:
  // |A||x|. No type holds an x as small as this least one.
  Sizes terms(const WideVector& x) const {
    return times(lower_, diagonal_, upper_, Sizes(sizes(x).max(0x1p-1100L)));
  }

  Sizes residual(const WideVector& rhs, const WideVector& x) const {
    return sizes(rhs - times(system_.lower, system_.diagonal, system_.upper, x));
  }

  long double error_of(const WideVector& x) const {
    const Sizes unmet = residual(system_.rhs, x);
    return (unmet == 0).select(0, unmet / (terms(x) + sizes(system_.rhs))).maxCoeff<Eigen::PropagateNaN>();
  }

  // Inverse iteration, on random right-hand sides of the size of each row's terms. Near a singular matrix the
  // solution grows by 1 / ε or more, or else leaves a residual.
  bool is_regular(WideVector z) const {
    if ((diagonal_ > 1.5L * (lower_ + upper_)).all()) return true;
    std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same answer each time
    std::uniform_real_distribution<long double> noise(1, 2);
    int doubts = 0;
    for (int round = 0; round < 4; ++round) {
      const Sizes units = terms(z);
      WideVector f = system_.diagonal * z;
      for (Size i = 0; i < f.size(); ++i) f(i) = std::polar(units(i) * noise(random), std::arg(f(i)));
      z = BandSystem(system_, f, units).solve();
      const bool modest = (64 * residual(f, z) + 4 * epsilon_ * terms(z) < sizes(f)).all();
      doubts += round > 1 && !modest ? 1 : 0;
    }
    return doubts == 0;
  }

  const WideSystem& system_;
  long double epsilon_;
  Sizes lower_, diagonal_, upper_;
};

}  // namespace

int solve_system(const WideSystem& system, long double epsilon, WideVector& x) {
  for (const WideVector* part : {&system.lower, &system.diagonal, &system.upper, &system.rhs}) {
    if (!is_finite(*part)) return TridiagonalStatus::not_finite;
  }
  return Solver(system, epsilon).solve(x);
}

}  // namespace bplg::reference
