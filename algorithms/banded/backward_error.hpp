// The measures of the solvers' contract, for one row. The componentwise error is Oettli and Prager's,
//
//   ω = max over the rows of |Ax − b| / (|A||x| + |b|),      with |x| counted as at least `least_unknown`
//
// and the normwise bound is ‖Ax − b‖ ≤ 16 ε (‖A‖‖x‖ + ‖b‖).
#pragma once

#include <bplg/algorithms/banded/arithmetic.hpp>

namespace bplg::detail::banded {

// What the computed measures may be, in units of ε. Their own rounding and that of the shift come to under 4.
inline constexpr int allowed_error = 32 - 4;
inline constexpr int allowed_residual = 16 - 4;
inline constexpr int allowed_unpivoted_error = 1024 - 4;

template <class T>
inline constexpr T least_unknown = least_normal<T> / epsilon<T>;

// A row that has `Reach` entries on either side of its diagonal, and the unknowns that it meets.
template <class C, class X, int Reach>
struct Band {
  C of[2 * Reach + 1];
  X rhs;
};
template <class X, int Reach>
struct Window {
  X at[2 * Reach + 1];
};

template <class X, int Reach, class F>
BPLG_FN Window<X, Reach> mapped(const Window<X, Reach>& x, const F& f) {
  Window<X, Reach> result;
  BPLG_UNROLL
  for (int k = 0; k <= 2 * Reach; ++k) result.at[k] = f(x.at[k], k);
  return result;
}

template <class C, class X, int Reach>
BPLG_FN X residual_of(const Band<C, X, Reach>& row, const Window<X, Reach>& x) {
  X rest = row.rhs - row.of[0] * x.at[0];
  BPLG_UNROLL
  for (int k = 1; k <= 2 * Reach; ++k) rest = rest - row.of[k] * x.at[k];
  return rest;
}

template <class X>
BPLG_FN Real<X> counted(const X& unknown) {
  return larger(at_least(unknown), Real<X>(least_unknown<LaneOf<X>>));
}

// |A||x|
template <class C, class X, int Reach>
BPLG_FN Real<X> terms_of(const Band<C, X, Reach>& row, const Window<X, Reach>& x) {
  Real<X> sum = at_least(row.of[0]) * counted(x.at[0]);
  BPLG_UNROLL
  for (int k = 1; k <= 2 * Reach; ++k) sum += at_least(row.of[k]) * counted(x.at[k]);
  return sum;
}

template <class C, class X, int Reach>
BPLG_FN Real<C> row_sum(const Band<C, X, Reach>& row) {
  Real<C> sum = at_least(row.of[0]);
  BPLG_UNROLL
  for (int k = 1; k <= 2 * Reach; ++k) sum += at_least(row.of[k]);
  return sum;
}

template <class C, class X, int Reach>
BPLG_FN Band<C, X, Reach> scaled(Band<C, X, Reach> row, const Real<C>& by) {
  BPLG_UNROLL
  for (int k = 0; k <= 2 * Reach; ++k) row.of[k] *= by;
  row.rhs *= by;
  return row;
}

// The power of two that takes a row's largest coefficient into [1/8, 1/4). Each of its terms is then in range
// whenever x is.
template <class R>
BPLG_FN R equilibration(const R& largest) {
  using T = LaneOf<R>;
  return bplg::select(largest == T{0}, T{1}, R(unit_scale(largest) * T{0.125}));
}

template <class C, class X, int Reach>
struct Equilibrated {
  Band<C, X, Reach> row;
  Real<C> factor;  // by which the caller's row was multiplied
};

template <class C, class X, int Reach>
BPLG_FN Equilibrated<C, X, Reach> equilibrated(const Band<C, X, Reach>& row) {
  Real<C> largest = at_least(row.of[0]);
  BPLG_UNROLL
  for (int k = 1; k <= 2 * Reach; ++k) largest = larger(largest, at_least(row.of[k]));
  const Real<C> factor = equilibration(largest);
  return {scaled(row, factor), factor};
}

// What the rows say of an x, as maxima.
template <class R>
struct Findings {
  R error;       // ω; infinite if anything is not finite
  R excess;      // the least ‖x‖ at which every row meets the normwise bound, whatever its units
  R solution;    // ‖x‖
  R terms, rhs;  // ‖|A||x|‖ over the rows whose b is not zero, and ‖b‖
  R scaled_terms, scaled_rhs;  // the same of the equilibrated rows
  R doubt;                     // that the matrix is regular, as each method measures it

  BPLG_FN bool is_finite() const { return bplg::is_finite(error); }
  // No x that has underflowed can do better than the spacing of the subnormal numbers.
  BPLG_FN bool meets_bound() const { return is_finite() && excess <= larger(solution, R{least_normal<R>}); }
  BPLG_FN bool is_accurate() const { return meets_bound() && error <= allowed_error * epsilon<R>; }
  // Either view alone may be an effect of the units.
  BPLG_FN bool loses_rhs() const {
    return epsilon<R> * terms > rhs && epsilon<R> * scaled_terms > scaled_rhs;
  }
};

template <class C, class X, int Reach>
BPLG_FN Findings<Real<X>> findings(const Equilibrated<C, X, Reach>& given, const Window<X, Reach>& x,
                                   const Real<X>& doubt) {
  using T = LaneOf<X>;
  using R = Real<X>;
  const R residual = at_most(residual_of(given.row, x));
  const R terms = terms_of(given.row, x);
  const R rhs = at_least(given.row.rhs);
  const R error = residual / larger(R(terms + rhs), R(least_normal<T>));
  const R excess = (residual * T{1 / (allowed_residual * epsilon<T>)} - rhs) / row_sum(given.row);
  const R felt = bplg::select(rhs == T{0}, T{0}, terms);
  const R inverse = T{1} / given.factor;
  return {bplg::select(bplg::is_finite(residual), error, infinity<T>()),
          bplg::select(residual == T{0}, T{0}, excess),
          at_least(x.at[Reach]),
          felt * inverse,
          rhs * inverse,
          felt,
          rhs,
          doubt};
}

struct GathersFindings {
  template <class R>
  BPLG_FN Findings<R> combine(const Findings<R>& a, const Findings<R>& b) const {
    return {larger(a.error, b.error),
            larger(a.excess, b.excess),
            larger(a.solution, b.solution),
            larger(a.terms, b.terms),
            larger(a.rhs, b.rhs),
            larger(a.scaled_terms, b.scaled_terms),
            larger(a.scaled_rhs, b.scaled_rhs),
            larger(a.doubt, b.doubt)};
  }
};

}  // namespace bplg::detail::banded
