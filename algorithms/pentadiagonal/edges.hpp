// The unknowns at the edges of a block of pentadiagonal rows s…e. A row reaches two places either way, so
// each is a pair:
//
//   before   x[s − 2]  x[s − 1] │ x[s]      x[s + 1]   first
//   last     x[e − 1]  x[e]     │ x[e + 1]  x[e + 2]   after
//
// Indices wrap round, as in every system here. In a block of fewer than 4 rows the two edges overlap, and
// must hold the same bits where they do.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>
#include <bplg/algorithms/pentadiagonal/pairs.hpp>

namespace bplg::detail::banded {

template <class X>
struct WideEdges {
  Two<X> before, first, last, after;
};

// Of a block of one row.
template <class X>
BPLG_FN Nearby<X, 2> window_of(const WideEdges<X>& x) {
  return window(x.before.a, x.last.a, x.last.b, x.after.a, x.after.b);
}

// Makes `x` the edges of a block's left part, and returns those of its right part, given the seam.
template <class X>
BPLG_FN WideEdges<X> parted(WideEdges<X>& x, Two<X> left_last, Two<X> right_first) {
  const WideEdges<X> right{left_last, right_first, x.last, x.after};
  x.last = left_last;
  x.after = right_first;
  return right;
}

// The same for a right part of one row, given the first unknown that it meets.
template <class X>
BPLG_FN WideEdges<X> peel(WideEdges<X>& x, const X& farthest) {
  return parted(x, Two<X>{farthest, x.last.a}, Two<X>{x.last.b, x.after.a});
}

}  // namespace bplg::detail::banded
