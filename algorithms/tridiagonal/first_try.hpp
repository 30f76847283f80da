// What the fast methods share, and the check that lets `auto` try one first.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail::tridiagonal {

// The rows as they are, unscaled.
struct PlainRows {
  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                          const X& rhs) const {
    return {lower, diagonal + shift, upper, rhs};
  }
};

// It keeps only what is beyond doubt, and leaves every other verdict to Givens. The summary has a
// `least_pivot`.
struct FirstTry : GathersEvidence {
  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    const Real<X> residual = residual_of(row, x);
    return {residual, row_sum(row), at_least(x.last), at_least(row.rhs), residual};
  }

  template <class Summary, class T>
  BPLG_FN Verdict verdict(const Summary& all, const Evidence<T>& norm, Size length) const {
    constexpr T eps = epsilon<T>;
    const T product = norm.matrix * norm.solution;
    const bool small_residual =
        bplg::is_finite(norm.poison) && norm.residual <= allowed_residual * eps * (product + norm.rhs);
    // Each row within reach may leave an error of about ε‖A‖ in a pivot that should be zero.
    const bool sound_pivots = all.least_pivot > 4 * eps * rows_within_reach<T>(length) * norm.matrix;
    // ‖A‖‖x‖ / ‖b‖ is a lower bound on the condition number, and sees what pivots can hide.
    const bool modest_growth = 4 * eps * product <= norm.rhs;
    // Near underflow a residual may be zero merely because it was flushed.
    const bool in_range = norm.rhs == 0 || norm.rhs >= least_normal<T> / (eps * eps);
    const bool sound = small_residual && sound_pivots && modest_growth && in_range;
    return sound ? Verdict::keep(TridiagonalStatus::solved) : Verdict::retry();
  }
};

}  // namespace bplg::detail::tridiagonal
