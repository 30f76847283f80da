// Gaussian elimination without pivoting, as a Tree: Thomas's algorithm within a run, and cyclic reduction
// between runs. With its inner unknowns gone, a block of rows is two equations in its edges:
//
//   first = p · before + q · last + t                          (a Substitution)
//   lower · before + diagonal · last + upper · after = rhs     (a Row)
//
// A merge removes the left block's last unknown, and remembers it as a Substitution too.
//
// Each pivot is compared with a running bound of its own error: what a relative change of ε in the terms that
// formed it, and in all that formed those, could do. No scaling of rows or columns changes that ratio.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail::banded {

// An unknown of a block, from the block's `before` and `last`.
template <class C, class X>
struct Substitution {
  C p, q;
  X t;

  BPLG_FN X operator()(const Edges<X>& x) const { return t + p * x.before + q * x.last; }
};

// In units of ε.
template <class R>
struct RunningErrors {
  R diagonal, p;  // absolute
  R coupling;     // relative, of q and of `lower`; not finite once a pivot may have been a zero in disguise

  // If not, the matrix is singular or needs row exchanges.
  BPLG_FN bool are_small() const { return bplg::is_finite(coupling); }
};

template <class C, class X>
struct EliminatedBlock {
  Substitution<C, X> first;
  Row<C, X> last;
  RunningErrors<Real<C>> errors;
};

template <class C, class X>
struct Seam {
  Substitution<C, X> left_last;    // from the edges of the whole
  Substitution<C, X> right_first;  // from those of the right block
};

struct Elimination : HandsDownEdges, Blanks {
  using Network = Tree;
  // In a dominant system p and q decay geometrically, through the subnormal numbers.
  static constexpr bool flush_to_zero = true;

  template <class C, class X>
  BPLG_FN EliminatedBlock<C, X> start(const Row<C, X>& row) const {
    const Real<C> zero = as<Real<C>>(0);
    return {{as<C>(0), as<C>(1), as<X>(0)}, row, {at_most(row.diagonal), zero, zero}};
  }

  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(EliminatedBlock<C, X>& block, const Row<C, X>& next, Size /*left*/) const {
    return absorb<false>(block, block.last, block.errors.diagonal, next, at_most(next.diagonal));
  }

  template <class C, class X>
  BPLG_FN Seam<C, X> merge(EliminatedBlock<C, X>& left, const EliminatedBlock<C, X>& right,
                           Cut /*cut*/) const {
    const Row<C, X>& row = left.last;
    const Row<C, X> pivot_row{row.lower, row.diagonal + row.upper * right.first.p, row.upper * right.first.q,
                              row.rhs - row.upper * right.first.t};
    const Real<C> pivot_error = left.errors.diagonal + modulus(row.upper) * right.errors.p;
    const Substitution<C, X> gone =
        absorb<true>(left, pivot_row, pivot_error, right.last, right.errors.diagonal);
    left.errors.diagonal += modulus(C(right.last.lower * gone.q)) * (right.errors.coupling * LaneOf<C>{2});
    left.errors.coupling += right.errors.coupling;
    return {gone, right.first};
  }

  // before = last and after = first leave one equation. If no corner needs x[0] early, NaN stands for it.
  template <class C, class X>
  BPLG_FN Edges<X> root(EliminatedBlock<C, X>& all, Size /*length*/) const {
    const Row<C, X>& row = all.last;
    const C slope = all.first.p + all.first.q;
    const C pivot = row.lower + row.diagonal + row.upper * slope;
    const Real<C> corners = at_most(row.lower) + at_most(row.upper) * at_most(all.first.q);
    note_pivot(all.errors, pivot,
               Real<C>(all.errors.diagonal + at_most(row.upper) * all.errors.p +
                       corners * (all.errors.coupling + LaneOf<C>{1})));
    const X last = (row.rhs - row.upper * all.first.t) * reciprocal(pivot);
    const X first = all.first.t + slope * last;
    return {last, bplg::select(at_least(row.upper) == LaneOf<C>{0}, as<X>(not_a_number<LaneOf<X>>()), first),
            last, first};
  }

  template <class C, class X>
  BPLG_FN Edges<X> split(Edges<X>& x, const Seam<C, X>& seam, Cut /*cut*/) const {
    Edges<X> right = x;
    x.last = right.before = seam.left_last(x);
    x.after = right.first = seam.right_first(right);
    return right;
  }

  // The block before checks its last row against x.first, so that must be the value that is stored, though it
  // is less accurate where x is tiny.
  template <class C, class X>
  BPLG_FN Edges<X> unfold(Edges<X>& x, const Substitution<C, X>& gone, Size left) const {
    return peel(x, left == 1 ? X(bplg::select(bplg::is_nan(x.first), gone(x), x.first)) : gone(x));
  }

 private:
  // Returns the pivot's relative error.
  template <class C>
  static BPLG_FN Real<C> note_pivot(RunningErrors<Real<C>>& errors, const C& pivot, const Real<C>& error) {
    using T = LaneOf<C>;
    const Real<C> relative = error * modulus_of_reciprocal(pivot);
    // `relative * limit` overflows if the pivot's error may be a quarter of it. A test would cost a register.
    constexpr T limit = epsilon<T> / least_normal<T> * 16;
    errors.coupling += relative * limit * T{1 / limit};
    return relative;
  }

  // Removes the block's last unknown, if the block's own last row is `pivot_row` in the edges of the whole.
  // Only from merge to merge does the error of p compound.
  template <bool InMerge, class C, class X>
  static BPLG_FN Substitution<C, X> absorb(EliminatedBlock<C, X>& block, const Row<C, X>& pivot_row,
                                           const Real<C>& pivot_error, const Row<C, X>& next,
                                           const Real<C>& next_error) {
    RunningErrors<Real<C>>& errors = block.errors;
    const Real<C> coupling = errors.coupling;
    const Real<C> relative = note_pivot(errors, pivot_row.diagonal, pivot_error);

    const C inverse = reciprocal(pivot_row.diagonal);
    const C negative = -inverse;
    const Substitution<C, X> gone{pivot_row.lower * negative, pivot_row.upper * negative,
                                  pivot_row.rhs * inverse};
    const Substitution<C, X> first = block.first;
    const C to_p = first.q * gone.p;
    block.first = {first.p + to_p, first.q * gone.q, first.t + first.q * gone.t};
    block.last = {next.lower * gone.p, next.diagonal + next.lower * gone.q, next.upper,
                  next.rhs - next.lower * gone.t};

    errors.p += (InMerge ? modulus(to_p) : at_most(to_p)) * (coupling + errors.coupling);
    errors.diagonal = next_error + modulus(C(next.lower * gone.q)) * relative;
    return gone;
  }
};

}  // namespace bplg::detail::banded
