// The status of an unpivoted method that is called by name. It makes no second try.
#pragma once

#include <bplg/algorithms/tridiagonal/backward_error.hpp>
#include <bplg/algorithms/tridiagonal/elimination.hpp>

namespace bplg::detail::tridiagonal {

// The gravest of the Faults.
template <class R>
struct WorstFault {
  R fault;
};

struct Thomas : Elimination {
  static constexpr const char* name = "thomas";

  // It has no second try for what flushing would spoil.
  static constexpr bool flush_to_zero = false;

  // A merge and a corner do. Otherwise q would only decay through the subnormal numbers.
  bool needs_first = true;

  enum Fault : int { none, large_error, solution_not_finite, input_not_finite };

  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                          const X& rhs) const {
    return EquilibratedRows{}.enter(lower, diagonal, upper, shift, rhs).row;
  }

  template <class C, class X>
  BPLG_FN EliminatedBlock<C, X> start(const Row<C, X>& row) const {
    EliminatedBlock<C, X> block = Elimination::start(row);
    block.first.q = as<C>(needs_first ? 1 : 0);
    return block;
  }

  template <class C, class X>
  BPLG_FN WorstFault<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    using T = LaneOf<X>;
    using R = Real<X>;
    const R residual = at_most(residual_of(row, x));
    const R allowed = (terms_of(row, x) + at_least(row.rhs)) * T{allowed_unpivoted_error * epsilon<T>};
    const R inputs = at_most(row.lower) + at_most(row.diagonal) + at_most(row.upper) + at_most(row.rhs);
    R fault = bplg::select(residual <= allowed, T{none}, T{large_error});
    fault = bplg::select(bplg::is_finite(residual), fault, T{solution_not_finite});
    return {bplg::select(bplg::is_finite(inputs), fault, T{input_not_finite})};
  }

  template <class R>
  BPLG_FN WorstFault<R> combine(const WorstFault<R>& a, const WorstFault<R>& b) const {
    return {larger(a.fault, b.fault)};
  }

  // Where the pivots are doubtful, it is they that have made x infinite.
  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const EliminatedBlock<C, X>& all, WorstFault<T> worst, Size /*length*/) const {
    const bool sound = all.errors.are_small();
    if (worst.fault == T{none})
      return Verdict::keep(sound ? TridiagonalStatus::solved : TridiagonalStatus::ill_conditioned);
    const bool not_finite = worst.fault >= T{input_not_finite} || (sound && worst.fault > T{large_error});
    return Verdict::blank(not_finite ? TridiagonalStatus::not_finite : TridiagonalStatus::singular);
  }
};

template <class C, class X>
struct SolvedRow {
  Row<C, X> row;
  X x;
};

template <class C, class X>
struct SolvedBlock {
  EliminatedBlock<C, X> eliminated;
  X first, last;
};

template <class X>
struct SolvedSeam {
  X left_last, right_first;
};

// Judges the x of a butterfly, which keeps no pivots, as Thomas judges its own. It eliminates the matrix only
// to learn whether that is singular.
struct Audit : Blanks {
  using Network = Tree;
  static constexpr const char* name = "status";
  static constexpr bool flush_to_zero = true;

  template <class C, class X>
  BPLG_FN SolvedRow<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                                const X& rhs, const X& x) const {
    return {Thomas{}.enter(lower, diagonal, upper, shift, rhs), x};
  }

  template <class C, class X>
  BPLG_FN SolvedBlock<C, X> start(const SolvedRow<C, X>& solved) const {
    return {Thomas{}.start(solved.row), solved.x, solved.x};
  }

  template <class C, class X>
  BPLG_FN SolvedSeam<X> merge(SolvedBlock<C, X>& left, const SolvedBlock<C, X>& right, Cut cut) const {
    const SolvedSeam<X> seam{left.last, right.first};
    Thomas{}.merge(left.eliminated, right.eliminated, cut);
    left.last = right.last;
    return seam;
  }

  template <class C, class X>
  BPLG_FN Edges<X> root(SolvedBlock<C, X>& all, Size length) const {
    Thomas{}.root(all.eliminated, length);
    return {all.last, all.first, all.last, all.first};
  }

  template <class X>
  BPLG_FN Edges<X> split(Edges<X>& x, const SolvedSeam<X>& seam, Cut /*cut*/) const {
    const Edges<X> right{seam.left_last, seam.right_first, x.last, x.after};
    x.last = seam.left_last;
    x.after = seam.right_first;
    return right;
  }

  template <class C, class X>
  BPLG_FN X leave(const SolvedRow<C, X>& solved, const Edges<X>& /*x*/) const {
    return solved.x;
  }

  template <class C, class X>
  BPLG_FN WorstFault<Real<X>> check(const SolvedRow<C, X>& solved, const Edges<X>& x) const {
    return Thomas{}.check(solved.row, x);
  }

  template <class R>
  BPLG_FN WorstFault<R> combine(const WorstFault<R>& a, const WorstFault<R>& b) const {
    return Thomas{}.combine(a, b);
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const SolvedBlock<C, X>& all, WorstFault<T> worst, Size length) const {
    return Thomas{}.verdict(all.eliminated, worst, length);
  }
};

}  // namespace bplg::detail::tridiagonal
