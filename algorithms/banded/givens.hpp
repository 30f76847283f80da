// Givens rotations of equations. They never amplify an error, so they need no pivoting.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

// Σ of[k] · unknown k = rhs
template <class C, class X, int Unknowns>
struct Equation {
  C of[Unknowns];
  X rhs;
};

// A row, as a QR factorisation takes it. Pivots under the `floor`, which is the same for all the rows of a
// system, are raised to it.
template <class C, class X, int Reach>
struct WeightedRow {
  Band<C, X, Reach> row;
  Real<C> floor;
};

// Of a pivot that rotations have left real. An unknown whose pivot is zero is free, and is set to zero. The
// residual then shows whether the system was consistent.
template <class C>
BPLG_FN Real<C> invert(const C& pivot, const Real<C>& floor) {
  using T = LaneOf<C>;
  return bplg::select(at_least(pivot) == T{0}, T{0}, T{1} / bplg::max(at_least(pivot), floor));
}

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

// Each leaves unknown K in `pivot` alone, with a real coefficient.
template <int K, class E>
BPLG_FN void isolate(E& pivot, E& other) {
  rotate<K>(pivot, other, normaliser(pivot.of[K], other.of[K]));
}

template <int K, class E>
BPLG_FN void isolate(E& pivot) {
  E nothing{};
  isolate<K>(pivot, nothing);
}

// A rotation keeps a column's length, so the second need not wait for the first's root.
template <int K, class E>
BPLG_FN void isolate(E& pivot, E& second, E& third) {
  const auto by = normaliser(pivot.of[K], second.of[K], third.of[K]);
  isolate<K>(pivot, second);
  rotate<K>(pivot, third, by);
}

}  // namespace bplg::detail::banded
