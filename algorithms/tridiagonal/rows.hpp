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

template <class C, class X>
BPLG_FN Real<C> row_sum(const Row<C, X>& row) {
  return at_least(row.lower) + at_least(row.diagonal) + at_least(row.upper);
}

// `x` holds the edges of that row alone.
template <class C, class X>
BPLG_FN Real<X> residual_of(const Row<C, X>& row, const Edges<X>& x) {
  return at_most(row.rhs - row.lower * x.before - row.diagonal * x.last - row.upper * x.after);
}

// What a computed residual may be, in units of ε. The bound is 16, and the residual's own rounding and that
// of the shift come to under 4.
inline constexpr int allowed_residual = 12;

// Rounding perturbs each row by about ε, and that makes a row forget those more than 1 / √ε away. So at most
// this many rows add their errors to a pivot that should be zero.
template <class T>
BPLG_FN T rows_within_reach(Size length) {
  return smaller(static_cast<T>(length), static_cast<T>(sizeof(T) == 4 ? 0x1.6ap11 : 0x1p26));
}

// What a checked method gathers from the rows: four maxima, and a sum.
template <class R>
struct Evidence {
  R residual, matrix, solution, rhs;
  R poison;  // not finite if an input or an unknown is not, which a maximum may drop
};

struct GathersEvidence {
  template <class R>
  BPLG_FN Evidence<R> combine(const Evidence<R>& a, const Evidence<R>& b) const {
    return {larger(a.residual, b.residual), larger(a.matrix, b.matrix), larger(a.solution, b.solution),
            larger(a.rhs, b.rhs), a.poison + b.poison};
  }
};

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
