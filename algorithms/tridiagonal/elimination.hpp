// Gaussian elimination without pivoting, as a Tree: Thomas's algorithm within a run, and cyclic reduction
// between runs. With its inner unknowns gone, a block of rows is two equations in its edges:
//
//   first = p · before + q · last + t                          (a Substitution)
//   lower · before + diagonal · last + upper · after = rhs     (a Row)
//
// A merge removes the left block's last unknown, and remembers it as a Substitution too.
#pragma once

#include <bplg/algorithms/tridiagonal/first_try.hpp>

namespace bplg::detail::tridiagonal {

// An unknown of a block, from the block's `before` and `last`.
template <class C, class X>
struct Substitution {
  C p, q;
  X t;

  BPLG_FN X operator()(const Edges<X>& x) const { return t + p * x.before + q * x.last; }
};

template <class C, class X>
struct EliminatedBlock {
  Substitution<C, X> first;
  Row<C, X> last;
  Real<C> least_pivot;
};

template <class C, class X>
struct Seam {
  Substitution<C, X> left_last;    // from the edges of the whole
  Substitution<C, X> right_first;  // from those of the right block
};

struct Elimination : PlainRows, HandsDownEdges, Blanks {
  using Network = Tree;
  // In a dominant system p and q decay geometrically, through the subnormal numbers.
  static constexpr bool flush_to_zero = true;

  template <class C, class X>
  BPLG_FN EliminatedBlock<C, X> start(const Row<C, X>& row) const {
    return {{as<C>(0), as<C>(1), as<X>(0)}, row, infinity<LaneOf<C>>()};
  }

  // Removes the block's last unknown, if the block's own last row is `pivot_row` in the edges of the whole.
  template <class C, class X>
  static BPLG_FN Substitution<C, X> absorb(EliminatedBlock<C, X>& block, const Row<C, X>& pivot_row,
                                           const Row<C, X>& next) {
    const C inverse = reciprocal(pivot_row.diagonal);
    const C negative = -inverse;
    const Substitution<C, X> gone{pivot_row.lower * negative, pivot_row.upper * negative,
                                  pivot_row.rhs * inverse};
    block.least_pivot = smaller(block.least_pivot, at_least(pivot_row.diagonal));
    const Substitution<C, X> first = block.first;
    block.first = {first.p + first.q * gone.p, first.q * gone.q, first.t + first.q * gone.t};
    block.last = {next.lower * gone.p, next.diagonal + next.lower * gone.q, next.upper,
                  next.rhs - next.lower * gone.t};
    return gone;
  }

  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(EliminatedBlock<C, X>& block, const Row<C, X>& next, Size /*left*/) const {
    return absorb(block, block.last, next);
  }

  template <class C, class X>
  BPLG_FN Seam<C, X> merge(EliminatedBlock<C, X>& left, const EliminatedBlock<C, X>& right,
                           Cut /*cut*/) const {
    const Row<C, X>& row = left.last;
    const Row<C, X> pivot_row{row.lower, row.diagonal + row.upper * right.first.p, row.upper * right.first.q,
                              row.rhs - row.upper * right.first.t};
    left.least_pivot = smaller(left.least_pivot, right.least_pivot);
    return {absorb(left, pivot_row, right.last), right.first};
  }

  // before = last and after = first leave one equation.
  template <class C, class X>
  BPLG_FN Edges<X> root(EliminatedBlock<C, X>& all, Size /*length*/) const {
    const C slope = all.first.p + all.first.q;
    const C pivot = all.last.lower + all.last.diagonal + all.last.upper * slope;
    all.least_pivot = smaller(all.least_pivot, at_least(pivot));
    const X last = (all.last.rhs - all.last.upper * all.first.t) * reciprocal(pivot);
    const X first = all.first.t + slope * last;
    return {last, first, last, first};
  }

  template <class C, class X>
  BPLG_FN Edges<X> split(Edges<X>& x, const Seam<C, X>& seam, Cut /*cut*/) const {
    Edges<X> right = x;
    x.last = right.before = seam.left_last(x);
    x.after = right.first = seam.right_first(right);
    return right;
  }

  template <class C, class X>
  BPLG_FN Edges<X> unfold(Edges<X>& x, const Substitution<C, X>& gone, Size /*left*/) const {
    return peel(x, gone(x));
  }
};

// Zero while every unknown is finite, else NaN.
template <class R>
struct Poison {
  R value;
};

// The method `thomas`: it reports a zero pivot, and an x that is not finite.
struct Thomas : Elimination {
  static constexpr const char* name = "thomas";

  template <class C, class X>
  BPLG_FN Poison<Real<X>> check(const Row<C, X>& /*row*/, const Edges<X>& x) const {
    return {at_most(x.last * LaneOf<X>{0})};
  }

  template <class R>
  BPLG_FN Poison<R> combine(const Poison<R>& a, const Poison<R>& b) const {
    return {a.value + b.value};
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const EliminatedBlock<C, X>& all, Poison<T> poison, Size /*length*/) const {
    if (all.least_pivot == 0) return Verdict::blank(TridiagonalStatus::singular);
    if (poison.value != 0) return Verdict::blank(TridiagonalStatus::not_finite);
    return Verdict::keep(TridiagonalStatus::solved);
  }
};

struct CheckedElimination : Elimination, FirstTry {
  // A CPU waits for each pivot, and has it a step sooner if the couplings are multiplied first. Their product
  // may leave the range, but then the check fails.
  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(EliminatedBlock<C, X>& block, const Row<C, X>& next, Size left) const {
    const Row<C, X> row = block.last;
    const Substitution<C, X> gone = Elimination::fold(block, next, left);
    if constexpr (is_pack<C>)
      block.last.diagonal = next.diagonal - next.lower * row.upper * reciprocal(row.diagonal);
    return gone;
  }

  // The block before has checked its last row against x.first, so that must be the value that is stored.
  template <class C, class X>
  BPLG_FN Edges<X> unfold(Edges<X>& x, const Substitution<C, X>& gone, Size left) const {
    Edges<X> row = Elimination::unfold(x, gone, left);
    if (left == 1) x.last = row.before = x.first;
    return row;
  }
};

}  // namespace bplg::detail::tridiagonal
