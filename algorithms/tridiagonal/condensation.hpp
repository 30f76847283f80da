// A QR factorisation by Givens rotations, as a Tree. It is stable in norm on any matrix.
//
// A block of rows keeps two equations in its four edges. A merge stacks the four equations of two blocks and
// brings the two unknowns that they share into a triangle, which it keeps for the split:
//
//         middle   edges of the whole
//         × ×      × × · ·          × ×   × × × ×     ⎫ kept
//         × ×      × × · ·    →     · ×   × × × ×     ⎭
//         × ×      · · × ×          · ·   × × × ×     ⎫ passed up
//         × ×      · · × ×          · ·   × × × ×     ⎭
#pragma once

#include <bplg/algorithms/banded/givens.hpp>
#include <bplg/algorithms/tridiagonal/rows.hpp>

namespace bplg::detail::banded {

// An unknown, as rhs − Σ of[k] · (before, first, last, after)[k].
template <class C, class X>
BPLG_FN X substitute(const Equation<C, X, 4>& e, const Edges<X>& x) {
  return e.rhs - e.of[0] * x.before - e.of[1] * x.first - e.of[2] * x.last - e.of[3] * x.after;
}

// The part of an equation that concerns its last four unknowns, the edges.
template <class C, class X, int N>
BPLG_FN Equation<C, X, 4> edge_part(const Equation<C, X, N>& e) {
  return {{e.of[N - 4], e.of[N - 3], e.of[N - 2], e.of[N - 1]}, e.rhs};
}

template <class C, class X, int N, class Factor>
BPLG_FN Equation<C, X, 4> edge_part(const Equation<C, X, N>& e, const Factor& by) {
  return {{e.of[N - 4] * by, e.of[N - 3] * by, e.of[N - 2] * by, e.of[N - 1] * by}, e.rhs * by};
}

template <class C, class X>
struct CondensedBlock {
  Equation<C, X, 4> upper, lower;
  Real<C> floor;
};

template <class C, class X>
struct Triangle {
  Equation<C, X, 4> left_last, right_first;
  C coupling;  // of left_last to right_first
};

struct Condensation : HandsDownEdges {
  using Network = Tree;

  // One row has only the upper equation, with its unknown as `first`.
  template <class C, class X>
  BPLG_FN CondensedBlock<C, X> start(const WeightedRow<C, X, 1>& weighted) const {
    const Row<C, X> row = row_of(weighted.row);
    const C zero = as<C>(0);
    return {{{row.lower, row.diagonal, zero, row.upper}, row.rhs}, {}, weighted.floor};
  }

  template <class C, class X>
  BPLG_FN Equation<C, X, 4> fold(CondensedBlock<C, X>& block, const WeightedRow<C, X, 1>& next,
                                 Size left) const {
    const Row<C, X> row = row_of(next.row);
    const C zero = as<C>(0);
    if (left == 1) {  // two rows have no inner unknown
      block.upper.of[2] = block.upper.of[3];
      block.upper.of[3] = zero;
      block.lower = {{zero, row.lower, row.diagonal, row.upper}, row.rhs};
      return block.lower;
    }
    const auto widened = [&](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 5>{{e.of[2], e.of[0], e.of[1], e.of[3], zero}, e.rhs};
    };
    Equation<C, X, 5> pivot = widened(block.upper);
    Equation<C, X, 5> second = widened(block.lower);
    Equation<C, X, 5> third{{row.lower, zero, zero, row.diagonal, row.upper}, row.rhs};
    isolate<0>(pivot, second, third);
    block.upper = edge_part(second);
    block.lower = edge_part(third);
    return edge_part(pivot, invert(pivot.of[0], block.floor));
  }

  template <class C, class X>
  BPLG_FN Triangle<C, X> merge(CondensedBlock<C, X>& left, const CondensedBlock<C, X>& right, Cut cut) const {
    const C zero = as<C>(0);
    if (cut.right == 1) {
      const Equation<C, X, 4>& e = right.upper;
      return {
          fold(left, WeightedRow<C, X, 1>{{window(e.of[0], e.of[1], e.of[3]), e.rhs}, right.floor}, cut.left),
          {},
          zero};
    }
    const auto from_left = [&](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 6>{{e.of[2], e.of[3], e.of[0], e.of[1], zero, zero}, e.rhs};
    };
    const auto from_right = [&](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 6>{{e.of[0], e.of[1], zero, zero, e.of[2], e.of[3]}, e.rhs};
    };
    Equation<C, X, 6> e[4] = {from_left(left.upper), from_left(left.lower), from_right(right.upper),
                              from_right(right.lower)};
    isolate<0>(e[0], e[1]);
    isolate<0>(e[2], e[3]);
    isolate<0>(e[0], e[2]);
    isolate<1>(e[1], e[3], e[2]);
    left = {edge_part(e[2]), edge_part(e[3]), left.floor};
    const auto first = invert(e[0].of[0], left.floor);
    const auto second = invert(e[1].of[1], left.floor);
    return {edge_part(e[0], first), edge_part(e[1], second), e[0].of[1] * first};
  }

  // before = last and after = first leave a 2 × 2 system.
  template <class C, class X>
  BPLG_FN Edges<X> root(CondensedBlock<C, X>& all, Size length) const {
    const auto closed = [](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 2>{{e.of[1] + e.of[3], e.of[0] + e.of[2]}, e.rhs};
    };
    Equation<C, X, 2> top = closed(all.upper);
    Equation<C, X, 2> bottom = closed(all.lower);
    if (length == 1) {
      bottom = {{as<C>(0), top.of[0] + top.of[1]}, top.rhs};
      top = {{as<C>(1), as<C>(-1)}, as<X>(0)};
    }
    isolate<0>(top, bottom);
    isolate<1>(bottom);
    const X last = bottom.rhs * invert(bottom.of[1], all.floor);
    const X first = (top.rhs - top.of[1] * last) * invert(top.of[0], all.floor);
    return {last, first, last, first};
  }

  // A block of one row must show one value to both its neighbours, not two that differ by rounding.
  template <class C, class X>
  BPLG_FN Edges<X> split(Edges<X>& x, const Triangle<C, X>& triangle, Cut cut) const {
    const X right_first = cut.right == 1 ? x.last : substitute(triangle.right_first, x);
    const X left_last =
        cut.left == 1 ? x.first : substitute(triangle.left_last, x) - triangle.coupling * right_first;
    const Edges<X> right{left_last, right_first, x.last, x.after};
    x.last = left_last;
    x.after = right_first;
    return right;
  }

  template <class C, class X>
  BPLG_FN Edges<X> unfold(Edges<X>& x, const Equation<C, X, 4>& gone, Size left) const {
    return peel(x, left == 1 ? x.first : substitute(gone, x));
  }
};

}  // namespace bplg::detail::banded
