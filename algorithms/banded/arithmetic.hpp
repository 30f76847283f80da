// Arithmetic that the solvers share. C is the type of a coefficient and X that of an unknown; either may be
// real or complex, scalar or pack.
#pragma once

#include <bplg/algorithms/tridiagonal/status.hpp>
#include <bplg/core/floating.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail::banded {

template <class V>
using Real = Plain<V>;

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

// 1 / z, whether or not |z|² is in range. If z itself is not, the check of the solution finds that out.
template <class V>
BPLG_FN V reciprocal(const V& z) {
  if constexpr (is_complex<V>) {
    const Real<V> scale = unit_scale(at_least(z));
    const V scaled = z * scale;
    return bplg::conj(scaled) * (scale / bplg::norm(scaled));
  } else {
    return normal_inverse(z);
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

}  // namespace bplg::detail::banded
