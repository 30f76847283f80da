// The unknowns at the edges of a block of pentadiagonal rows s…e. A row reaches two places either way, so an
// edge has four:
//
//   left     x[s − 2]  x[s − 1] │ x[s]  x[s + 1]
//   right    x[e − 1]  x[e]     │ x[e + 1]  x[e + 2]
//
// Indices wrap round, as in every system here. In a block of m < 4 rows the two edges overlap: right[k] is
// left[k + m], and both must hold the same bits.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

template <class X>
struct WideEdges {
  X left[4], right[4];
};

// Of a block of one row.
template <class X>
BPLG_FN Window<X, 2> window_of(const WideEdges<X>& x) {
  return {{x.left[0], x.right[0], x.right[1], x.right[2], x.right[3]}};
}

// Takes the last row off a block, given the first unknown of that row, and returns that row's edges.
template <class X>
BPLG_FN WideEdges<X> peel(WideEdges<X>& x, const X& farthest) {
  const WideEdges<X> row{{farthest, x.right[0], x.right[1], x.right[2]}, {x.right[0], x.right[1], x.right[2], x.right[3]}};
  BPLG_UNROLL
  for (int k = 0; k < 4; ++k) x.right[k] = row.left[k];
  return row;
}

// Makes `x` the edges of the block's left part, which end in `seam`, and returns those of its right part.
template <class X>
BPLG_FN WideEdges<X> parted(WideEdges<X>& x, const X (&seam)[4]) {
  WideEdges<X> right = x;
  BPLG_UNROLL
  for (int k = 0; k < 4; ++k) x.right[k] = right.left[k] = seam[k];
  return right;
}

}  // namespace bplg::detail::banded
