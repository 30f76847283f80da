// What every tridiagonal method shares. Row i of a system reads
//
//   lower · x[i − 1] + diagonal · x[i] + upper · x[i + 1] = rhs,      x[−1] = x[n − 1],  x[n] = x[0]
//
// so every system is periodic here: one that is not has zeros in its corners.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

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

// The edges of one row.
template <class X>
BPLG_FN Edges<X> around(const X& before, const X& own, const X& after) {
  return {before, own, own, after};
}

// A row and its edges, as the measures of backward_error.hpp take them.
template <class C, class X>
BPLG_FN Band<C, X, 1> band_of(const Row<C, X>& row) {
  return {window(row.lower, row.diagonal, row.upper), row.rhs};
}
template <class X>
BPLG_FN Nearby<X, 1> window_of(const Edges<X>& x) {
  return window(x.before, x.last, x.after);
}

template <class C, class X>
BPLG_FN Row<C, X> row_of(const Band<C, X, 1>& band) {
  return {band.of.before, entry<0>(band.of), band.of.after, band.rhs};
}

template <class C, class X>
struct EquilibratedRow {
  Row<C, X> row;
  Real<C> factor;  // by which the caller's row was multiplied
};

struct EquilibratedRows {
  template <class C, class X>
  BPLG_FN EquilibratedRow<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                                      const X& rhs) const {
    const Equilibrated<C, X, 1> given =
        equilibrated(Band<C, X, 1>{window<C>(lower, diagonal + shift, upper), rhs});
    return {row_of(given.row), given.factor};
  }
};

}  // namespace bplg::detail::banded
