// Vectors of two, and 2 × 2 matrices.
#pragma once

#include <bplg/algorithms/banded/arithmetic.hpp>

namespace bplg::detail::banded {

template <class V>
struct Two {
  V a, b;
};

template <class V>
BPLG_FN Two<V> operator+(const Two<V>& x, const Two<V>& y) {
  return {x.a + y.a, x.b + y.b};
}
template <class V>
BPLG_FN Two<V> operator-(const Two<V>& x) {
  return {-x.a, -x.b};
}

// A matrix is its two rows.
template <class C>
using Square = Two<Two<C>>;

template <class C, class V>
BPLG_FN V times(const C& factor, const V& x) {
  return factor * x;
}
template <class C, class V>
BPLG_FN Two<V> times(const C& factor, const Two<V>& x) {
  return {factor * x.a, factor * x.b};
}

// y + factor · x, for a number or a row.
template <class C, class V>
BPLG_FN V plus(const V& y, const C& factor, const V& x) {
  return y + times(factor, x);
}

// m · x and y + m · x, for a vector or a matrix.
template <class C, class V>
BPLG_FN Two<V> product(const Square<C>& m, const Two<V>& x) {
  return {plus(times(m.a.a, x.a), m.a.b, x.b), plus(times(m.b.a, x.a), m.b.b, x.b)};
}
template <class C, class V>
BPLG_FN Two<V> plus_product(const Two<V>& y, const Square<C>& m, const Two<V>& x) {
  return {plus(plus(y.a, m.a.a, x.a), m.a.b, x.b), plus(plus(y.b, m.b.a, x.a), m.b.b, x.b)};
}

// The LU factors of a matrix, without pivoting. Its inverse would leave residuals that grow with its
// condition.
template <class C>
struct SquareFactors {
  Two<C> pivots, inverses;
  C below, above;  // the multipliers, negated

  BPLG_FN explicit SquareFactors(const Square<C>& m) {
    pivots.a = m.a.a;
    inverses.a = reciprocal(pivots.a);
    below = -(m.b.a * inverses.a);
    above = -(m.a.b * inverses.a);
    pivots.b = m.b.b + below * m.a.b;
    inverses.b = reciprocal(pivots.b);
  }

  template <class V>
  BPLG_FN Two<V> solve(const Two<V>& rhs) const {
    const V second = times(inverses.b, plus(rhs.b, below, rhs.a));
    return {plus(times(inverses.a, rhs.a), above, second), second};
  }
};

}  // namespace bplg::detail::banded
