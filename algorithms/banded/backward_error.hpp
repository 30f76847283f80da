// The measures of the solvers' contract, for one row. The componentwise error is Oettli and Prager's,
//
//   ω = max over the rows of |Ax − b| / (|A||x| + |b|),      with |x| counted as at least `least_unknown`
//
// and the normwise bound is ‖Ax − b‖ ≤ 16 ε (‖A‖‖x‖ + ‖b‖).
#pragma once

#include <bplg/algorithms/banded/nearby.hpp>

namespace bplg::detail::banded {

// What the computed measures may be, in units of ε. Their own rounding and that of the shift come to under 4.
inline constexpr int allowed_error = 32 - 4;
inline constexpr int allowed_residual = 16 - 4;
inline constexpr int allowed_unpivoted_error = 1024 - 4;

template <class T>
inline constexpr T least_unknown = least_normal<T> / epsilon<T>;

// A row that has `Reach` entries on either side of its diagonal.
template <class C, class X, int Reach>
struct Band {
  Nearby<C, Reach> of;
  X rhs;
};

template <class C, class X, int Reach>
BPLG_FN X residual_of(const Band<C, X, Reach>& row, const Nearby<X, Reach>& x) {
  return folded(row.rhs, row.of, x,
                [](const X& rest, const C& a, const X& v) BPLG_INLINE { return X(rest - a * v); });
}

template <class X>
BPLG_FN Real<X> counted(const X& unknown) {
  return larger(at_least(unknown), Real<X>(least_unknown<LaneOf<X>>));
}

// |A||x|. Sums start from −0, which compilers may drop.
template <class C, class X, int Reach>
BPLG_FN Real<X> terms_of(const Band<C, X, Reach>& row, const Nearby<X, Reach>& x) {
  using R = Real<X>;
  return folded(R(-LaneOf<X>{0}), row.of, x, [](const R& sum, const C& a, const X& v) BPLG_INLINE {
    return R(sum + at_least(a) * counted(v));
  });
}

template <class C, class X, int Reach>
BPLG_FN Real<C> row_sum(const Band<C, X, Reach>& row) {
  using R = Real<C>;
  return folded(R(-LaneOf<C>{0}), row.of, row.of,
                [](const R& sum, const C& a, const C& /*the same*/)
                    BPLG_INLINE { return R(sum + at_least(a)); });
}

template <class C, class X, int Reach>
BPLG_FN Band<C, X, Reach> scaled(const Band<C, X, Reach>& row, const Real<C>& by) {
  return {mapped(row.of, [&](const C& a) BPLG_INLINE { return C(a * by); }), row.rhs * by};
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
  using R = Real<C>;
  const auto more = [](const R& most, const C& a, const C& /*the same*/)
                        BPLG_INLINE { return larger(most, at_least(a)); };
  const R factor = equilibration(
      larger(folded(at_least(row.of.before), row.of.inner, row.of.inner, more), at_least(row.of.after)));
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
BPLG_FN Findings<Real<X>> findings(const Equilibrated<C, X, Reach>& given, const Nearby<X, Reach>& x,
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
          at_least(entry<0>(x)),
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
