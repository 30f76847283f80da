// The measures of the solvers' contract, for one row. The componentwise error is Oettli and Prager's,
//
//   ω = max over the rows of |Ax − b| / (|A||x| + |b|),      with |x| counted as at least `least_unknown`
//
// and the normwise bound is ‖Ax − b‖ ≤ 16 ε (‖A‖‖x‖ + ‖b‖).
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>

namespace bplg::detail::tridiagonal {

// What the computed measures may be, in units of ε. Their own rounding and that of the shift come to under 4.
inline constexpr int allowed_error = 32 - 4;
inline constexpr int allowed_residual = 16 - 4;
inline constexpr int allowed_unpivoted_error = 1024 - 4;

template <class T>
inline constexpr T least_unknown = least_normal<T> / epsilon<T>;

// The edges of one row.
template <class X>
BPLG_FN Edges<X> around(const X& before, const X& own, const X& after) {
  return {before, own, own, after};
}

template <class C, class X>
BPLG_FN X residual_of(const Row<C, X>& row, const Edges<X>& x) {
  return row.rhs - row.lower * x.before - row.diagonal * x.last - row.upper * x.after;
}

template <class X>
BPLG_FN Real<X> counted(const X& unknown) {
  return larger(at_least(unknown), Real<X>(least_unknown<LaneOf<X>>));
}

// |A||x|
template <class C, class X>
BPLG_FN Real<X> terms_of(const Row<C, X>& row, const Edges<X>& x) {
  return at_least(row.lower) * counted(x.before) + at_least(row.diagonal) * counted(x.last) +
         at_least(row.upper) * counted(x.after);
}

template <class C, class X>
BPLG_FN Real<C> row_sum(const Row<C, X>& row) {
  return at_least(row.lower) + at_least(row.diagonal) + at_least(row.upper);
}

template <class C, class X>
BPLG_FN Row<C, X> scaled(const Row<C, X>& row, const Real<C>& by) {
  return {row.lower * by, row.diagonal * by, row.upper * by, row.rhs * by};
}

// The power of two that takes a row's largest coefficient into [1/8, 1/4). Its terms are then in range
// whenever x is.
template <class R>
BPLG_FN R equilibration(const R& largest) {
  using T = LaneOf<R>;
  return bplg::select(largest == T{0}, T{1}, R(unit_scale(largest) * T{0.125}));
}

template <class C, class X>
struct Equilibrated {
  Row<C, X> row;
  Real<C> factor;  // by which the caller's row was multiplied
};

struct EquilibratedRows {
  template <class C, class X>
  BPLG_FN Equilibrated<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                                   const X& rhs) const {
    const Row<C, X> row{lower, diagonal + shift, upper, rhs};
    const Real<C> factor =
        equilibration(larger(larger(at_least(lower), at_least(row.diagonal)), at_least(upper)));
    return {scaled(row, factor), factor};
  }
};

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

template <class C, class X>
BPLG_FN Findings<Real<X>> findings(const Equilibrated<C, X>& given, const Edges<X>& x, const Real<X>& doubt) {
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
          at_least(x.last),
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

}  // namespace bplg::detail::tridiagonal
