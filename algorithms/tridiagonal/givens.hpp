// The stable method, `qr`: a QR factorisation by Givens rotations, as a Tree.
//
// Rotations never amplify an error, so no pivoting is needed and the result is backward stable. Rows are
// first scaled by powers of two, so their units do not matter and a pivot can be compared with ε itself.
#pragma once

#include <bplg/algorithms/tridiagonal/condensation.hpp>

namespace bplg::detail::tridiagonal {

// Divides by the Euclidean length of a column, in two steps so that no square can underflow.
template <class R>
struct Normaliser {
  R size, scale, inverse;
};

template <class C, class... More>
BPLG_FN Normaliser<Real<C>> normaliser(const C& first, const More&... more) {
  using T = LaneOf<C>;
  Real<C> size = at_least(first);
  ((size = larger(size, at_least(more))), ...);
  const Real<C> scale = unit_scale(size);
  const auto square = [&](const C& entry) BPLG_INLINE { return dot(C(entry * scale), C(entry * scale)); };
  const Real<C> sum = (square(first) + ... + square(more));
  return {size, scale, T{1} / bplg::sqrt(bplg::max(sum, T{least_normal<T>}))};
}

// c v − s u. In a matrix that is singular to working precision this is rounding error, and two rounded
// products would often agree exactly, which would pass for a true zero pivot. So one of them is not rounded.
template <class C, class V>
BPLG_FN V cross(const C& c, const V& v, const C& s, const V& u) {
  if constexpr (is_complex<C>) {
    const V rest = V{c.im * v.im, -c.im * v.re} + s * u;
    return {bplg::fma(c.re, v.re, -rest.re), bplg::fma(c.re, v.im, -rest.im)};
  } else if constexpr (is_complex<V>) {
    return {cross(c, v.re, s, u.re), cross(c, v.im, s, u.im)};
  } else {
    return bplg::fma(c, v, -(s * u));
  }
}

// Rotates unknown K out of `other` and into `pivot`, where it comes to be real and not negative. `by` is for
// the length of those two coefficients.
template <int K, class C, class X, int Unknowns>
BPLG_FN void rotate(Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& other,
                    const Normaliser<Real<C>>& by) {
  const C c = bplg::select(by.size == LaneOf<C>{0}, as<C>(1), pivot.of[K] * by.scale * by.inverse);
  const C s = other.of[K] * by.scale * by.inverse;
  const auto turn = [&](auto& u, auto& v) BPLG_INLINE {
    const auto turned = conjugate(c) * u + conjugate(s) * v;
    v = cross(c, v, s, u);
    u = turned;
  };
  pivot.of[K] = as<C>(dot(c, pivot.of[K]) + dot(s, other.of[K]));
  BPLG_UNROLL
  for (int k = K + 1; k < Unknowns; ++k) turn(pivot.of[k], other.of[k]);
  turn(pivot.rhs, other.rhs);
}

struct Rotations {
  // Only makes the pivot real.
  template <int K, class C, class X, int Unknowns>
  static BPLG_FN void remove(Equation<C, X, Unknowns>& pivot) {
    Equation<C, X, Unknowns> nothing{};
    remove<K>(pivot, nothing);
  }

  template <int K, class E>
  static BPLG_FN void remove(E& pivot, E& other) {
    rotate<K>(pivot, other, normaliser(pivot.of[K], other.of[K]));
  }

  // A rotation keeps a column's length, so the second need not wait for the first's root.
  template <int K, class E>
  static BPLG_FN void remove(E& pivot, E& second, E& third) {
    const auto by = normaliser(pivot.of[K], second.of[K], third.of[K]);
    remove<K>(pivot, second);
    rotate<K>(pivot, third, by);
  }

  // An unknown whose pivot is zero is free, and is set to zero; the residual then shows whether the system
  // was consistent. A pivot under ε is rounding error: raising it to ε perturbs A no more than rounding has,
  // and keeps the solution of a consistent singular system from being one error divided by a far smaller one.
  template <class C>
  static BPLG_FN Real<C> invert(const C& pivot, Real<C>& least_pivot) {
    using T = LaneOf<C>;
    const Real<C> size = at_least(pivot);
    least_pivot = smaller(least_pivot, size);
    return bplg::select(size == T{0}, T{0}, T{1} / bplg::max(size, T{epsilon<T>}));
  }
};

struct Givens : Condensation<Rotations>, Blanks, GathersEvidence {
  static constexpr const char* name = "qr";

  // Stands on the diagonal of a row of zeros. Every other scaled row has an entry of at least 2ε.
  template <class T>
  static constexpr T token = epsilon<T> / 4;

  // A row of zeros gets a token pivot, or its unknown would take a neighbour's equation for its own.
  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& unshifted, const C& upper, const C& shift,
                          const X& rhs) const {
    using T = LaneOf<C>;
    const C diagonal = unshifted + shift;
    const Real<C> size = larger(larger(at_least(lower), at_least(diagonal)), at_least(upper));
    const auto empty = size == T{0};
    const Real<C> scale = bplg::select(empty, T{token<T>}, unit_scale(size));
    return {lower * scale, (diagonal + bplg::select(empty, T{1}, T{0})) * scale, upper * scale, rhs * scale};
  }

  // The bound holds if each row has |r| ≤ 16 ε (row sum · ‖x‖ + |rhs|), and that is free of the row's units.
  // So the evidence of the residual is its excess over what the right-hand side allows, divided by the row
  // sum. That of the matrix is 1 for a row of zeros, else 0.
  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    using T = LaneOf<X>;
    const Real<X> residual = residual_of(row, x);
    const Real<X> sum = row_sum(row);
    const Real<X> rhs = at_least(row.rhs);
    const auto empty = sum == T{token<T>};
    const Real<X> excess = (residual - T{allowed_residual * epsilon<T>} * rhs) / sum;
    const Real<X> unmet = bplg::select(rhs == T{0}, T{0}, infinity<T>());  // by a row of zeros
    return {bplg::select(empty, unmet, excess), bplg::select(empty, T{1}, T{0}), at_least(x.last), rhs,
            residual * T{0}};
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const CondensedBlock<C, X>& all, const Evidence<T>& seen, Size length) const {
    constexpr T eps = epsilon<T>;
    if (seen.poison != 0) return Verdict::blank(TridiagonalStatus::not_finite);
    // No x that has underflowed can do better than the spacing of the subnormal numbers.
    const T solution = larger(seen.solution, T{least_normal<T>});
    if (seen.residual > allowed_residual * eps * solution) return Verdict::blank(TridiagonalStatus::singular);
    // Rotations add the errors of m rows with weights of 1 / √m; a short system still collects a few ε.
    const T negligible = eps * (8 + 2 * bplg::sqrt(rows_within_reach<T>(length)));
    // ‖x‖ / ‖b‖ is a lower bound on the condition number, and sees what pivots can hide.
    const bool doubtful = all.least_pivot <= negligible || eps * seen.solution > seen.rhs || seen.matrix != 0;
    return Verdict::keep(doubtful ? TridiagonalStatus::ill_conditioned : TridiagonalStatus::solved);
  }
};

}  // namespace bplg::detail::tridiagonal
