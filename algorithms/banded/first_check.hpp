// How a first try is judged. It keeps only what is beyond doubt, and leaves the rest to a stable method.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

// A first try solves for x times this power of two. So where x decays to nothing, x underflows before the
// terms of a small row do, and the residual still means something. What overflows instead fails the check.
template <class T>
inline constexpr T lift = sizeof(T) == 4 ? 0x1p24 : 0x1p128;

template <class X>
BPLG_FN X lifted(const X& rhs) {
  return rhs * LaneOf<X>{lift<LaneOf<X>>};
}
template <class X>
BPLG_FN X lowered(const X& x) {
  return x * LaneOf<X>{1 / lift<LaneOf<X>>};
}

template <class R>
struct Evidence {
  R residual, terms, rhs;  // maxima; `terms` is |A||x| + |b|
  R solution;  // Σ |x|, or infinity if a row's ω is large. A sum, since a maximum may drop a NaN.

  BPLG_FN bool is_sound(Size length) const {
    constexpr R eps = epsilon<R>;
    const bool accurate = bplg::is_finite(solution + terms) && residual <= allowed_residual * eps * terms;
    const bool keeps_rhs = eps * terms <= rhs;
    const bool in_range = rhs == 0 || solution >= static_cast<R>(length) * (least_unknown<R> * lift<R>);
    return accurate && keeps_rhs && in_range;
  }
};

// Of the least unknown's terms only the diagonal's is counted, which errs on the safe side.
template <class C, class X, int Reach>
BPLG_FN Evidence<Real<X>> evidence(const Band<C, X, Reach>& row, const Nearby<X, Reach>& x) {
  using T = LaneOf<X>;
  using R = Real<X>;
  const R residual = at_most(residual_of(row, x));
  const R rhs = at_least(row.rhs);
  const R terms = folded(rhs, row.of, x, [](const R& sum, const C& a, const X& v) BPLG_INLINE {
    return R(sum + at_least(a) * at_least(v));
  });
  const R counted = larger(terms, R(at_least(entry<0>(row.of)) * T{least_unknown<T> * lift<T>}));
  constexpr T flushed = 8 * Reach * least_normal<T>;  // at most, from the residual
  const auto accurate = residual <= counted * T{allowed_error * epsilon<T>} - flushed;
  return {residual, terms, rhs, bplg::select(accurate, at_most(entry<0>(x)), infinity<T>())};
}

struct GathersEvidence {
  template <class R>
  BPLG_FN Evidence<R> combine(const Evidence<R>& a, const Evidence<R>& b) const {
    return {larger(a.residual, b.residual), larger(a.terms, b.terms), larger(a.rhs, b.rhs),
            a.solution + b.solution};
  }

  static BPLG_FN Verdict kept_if(bool sound) {
    return sound ? Verdict::keep(TridiagonalStatus::solved) : Verdict::retry();
  }
};

}  // namespace bplg::detail::banded
