// What `auto` tries first: elimination on the rows as they are, which keeps only what is beyond doubt.
#pragma once

#include <bplg/algorithms/tridiagonal/backward_error.hpp>
#include <bplg/algorithms/tridiagonal/elimination.hpp>

namespace bplg::detail::tridiagonal {

template <class R>
struct Evidence {
  R residual, terms, rhs;  // maxima; `terms` is |A||x| + |b|
  R solution;  // Σ |x|, or infinity if a row's ω is large. A sum, since a maximum may drop a NaN.
};

struct FirstTry : Elimination {
  // It solves for x times this power of two. So where x decays to nothing, x underflows before the terms of a
  // small row do, and the residual still means something. What overflows instead fails the check.
  template <class T>
  static constexpr T lift = sizeof(T) == 4 ? 0x1p24 : 0x1p128;

  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                          const X& rhs) const {
    return {lower, diagonal + shift, upper, rhs * LaneOf<X>{lift<LaneOf<X>>}};
  }

  template <class C, class X>
  BPLG_FN X leave(const Row<C, X>& /*row*/, const Edges<X>& x) const {
    return x.last * LaneOf<X>{1 / lift<LaneOf<X>>};
  }

  // A CPU waits for each pivot, and has it a step sooner if the couplings are multiplied first. Their product
  // may leave the range, but then the check fails.
  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(EliminatedBlock<C, X>& block, const Row<C, X>& next, Size left) const {
    const Row<C, X> row = block.last;
    const Substitution<C, X> gone = Elimination::fold(block, next, left);
    if constexpr (is_pack<C> && !is_complex<C>)
      block.last.diagonal = next.diagonal - next.lower * row.upper * reciprocal(row.diagonal);
    return gone;
  }

  // Of the least unknown's terms only the diagonal's is counted, which errs on the safe side.
  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    using T = LaneOf<X>;
    using R = Real<X>;
    const R residual = at_most(residual_of(row, x));
    const R rhs = at_least(row.rhs);
    const R diagonal = at_least(row.diagonal);
    const R terms = rhs + diagonal * at_least(x.last) + at_least(row.upper) * at_least(x.after) +
                    at_least(row.lower) * at_least(x.before);
    const R counted = larger(terms, R(diagonal * T{least_unknown<T> * lift<T>}));
    constexpr T flushed = 8 * least_normal<T>;  // at most, from the residual
    const auto accurate = residual <= counted * T{allowed_error * epsilon<T>} - flushed;
    return {residual, terms, rhs, bplg::select(accurate, at_most(x.last), infinity<T>())};
  }

  template <class R>
  BPLG_FN Evidence<R> combine(const Evidence<R>& a, const Evidence<R>& b) const {
    return {larger(a.residual, b.residual), larger(a.terms, b.terms), larger(a.rhs, b.rhs),
            a.solution + b.solution};
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const EliminatedBlock<C, X>& all, const Evidence<T>& seen, Size length) const {
    constexpr T eps = epsilon<T>;
    const bool accurate =
        bplg::is_finite(seen.solution + seen.terms) && seen.residual <= allowed_residual * eps * seen.terms;
    const bool keeps_rhs = eps * seen.terms <= seen.rhs;
    const bool in_range =
        seen.rhs == 0 || seen.solution >= static_cast<T>(length) * (least_unknown<T> * lift<T>);
    const bool sound = accurate && keeps_rhs && in_range && all.errors.are_small();
    return sound ? Verdict::keep(TridiagonalStatus::solved) : Verdict::retry();
  }
};

}  // namespace bplg::detail::tridiagonal
