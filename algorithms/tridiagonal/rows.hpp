// What every method shares. Row i of a system reads
//
//   lower · x[i − 1] + diagonal · x[i] + upper · x[i + 1] = rhs,      x[−1] = x[n − 1],  x[n] = x[0]
//
// so every system is periodic here: one that is not has zeros in its corners. C is the type of a coefficient
// and X that of an unknown; either may be real or complex, scalar or pack.
#pragma once

#include <bplg/algorithms/tridiagonal/status.hpp>
#include <bplg/core/floating.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail::tridiagonal {

template <class V>
using Real = Plain<V>;

template <class C, class X>
struct Row {
  C lower, diagonal, upper;
  X rhs;
};

// The unknowns at the edges of a block of rows [i, j): x[i − 1], x[i], x[j − 1] and x[j].
template <class X>
struct Edges {
  X before, first, last, after;
};

// The Trees whose context is a block's Edges.
struct HandsDownEdges {
  // Takes the last row off a block, given the unknown before it, and returns that row's edges.
  template <class X>
  static BPLG_FN Edges<X> peel(Edges<X>& x, X before) {
    const Edges<X> row{before, x.last, x.last, x.after};
    x.after = x.last;
    x.last = before;
    return row;
  }

  template <class C, class X>
  BPLG_FN X leave(const Row<C, X>& /*row*/, const Edges<X>& x) const {
    return x.last;
  }
};

// Bounds on |z| that cannot underflow and need no root. Both are |z| for a real z.
template <class V>
BPLG_FN Real<V> at_least(const V& z) {
  if constexpr (is_complex<V>) {
    return larger(bplg::abs(z.re), bplg::abs(z.im));
  } else {
    return bplg::abs(z);
  }
}

template <class V>
BPLG_FN Real<V> at_most(const V& z) {
  if constexpr (is_complex<V>) {
    return bplg::abs(z.re) + bplg::abs(z.im);
  } else {
    return bplg::abs(z);
  }
}

// |z| itself, for a factor of a running error, where a bound's slack would compound from row to row.
template <class V>
BPLG_FN Real<V> modulus(const V& z) {
  if constexpr (is_complex<V>) {
    const Real<V> scale = unit_scale(at_least(z));
    return rough_root(Real<V>(bplg::norm(V(z * scale)))) * unit_scale(scale);
  } else {
    return bplg::abs(z);
  }
}

template <class V>
BPLG_FN V conjugate(const V& z) {
  if constexpr (is_complex<V>) {
    return bplg::conj(z);
  } else {
    return z;
  }
}

// Re(conj(a) · b)
template <class V>
BPLG_FN Real<V> dot(const V& a, const V& b) {
  if constexpr (is_complex<V>) {
    return a.re * b.re + a.im * b.im;
  } else {
    return a * b;
  }
}

// 1 / z, whether or not |z|² is in range.
template <class V>
BPLG_FN V reciprocal(const V& z) {
  if constexpr (is_complex<V>) {
    const Real<V> scale = unit_scale(at_least(z));
    const V scaled = z * scale;
    return bplg::conj(scaled) * (scale / bplg::norm(scaled));
  } else {
    return LaneOf<V>{1} / z;
  }
}

// Its modulus, from the same parts.
template <class V>
BPLG_FN Real<V> modulus_of_reciprocal(const V& z) {
  if constexpr (is_complex<V>) {
    const Real<V> scale = unit_scale(at_least(z));
    const Real<V> norm = bplg::norm(V(z * scale));
    return rough_root(norm) * (scale / norm);
  } else {
    return bplg::abs(reciprocal(z));
  }
}

// z / r, though 1 / r may overflow.
template <class V>
BPLG_FN V over(const V& z, const Real<V>& r) {
  if constexpr (is_complex<V>) {
    return {z.re / r, z.im / r};
  } else {
    return z / r;
  }
}

// z / |z|, within a factor of √2; 1 for zero.
template <class V>
BPLG_FN V direction(const V& z) {
  using T = LaneOf<V>;
  if constexpr (is_complex<V>) {
    return bplg::select(at_least(z) == T{0}, as<V>(1), over(z, at_least(z)));
  } else {
    return bplg::select(z < T{0}, T{-1}, T{1});
  }
}

// What fills the x of a system that failed.
struct Blanks {
  template <class X>
  BPLG_FN X blank(int status) const {
    using T = LaneOf<X>;
    const T part = status == TridiagonalStatus::not_finite ? not_a_number<T>() : T{0};
    if constexpr (is_complex<X>) {
      return {part, part};
    } else {
      return part;
    }
  }
};

}  // namespace bplg::detail::tridiagonal
