// The method `thomas`, with the statuses of every unpivoted method that is called by name. It makes no second
// try.
#pragma once

#include <bplg/algorithms/tridiagonal/elimination.hpp>

namespace bplg::detail::banded {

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
    const R residual = at_most(residual_of(band_of(row), window_of(x)));
    const R allowed =
        (terms_of(band_of(row), window_of(x)) + at_least(row.rhs)) * T{allowed_unpivoted_error * epsilon<T>};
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

}  // namespace bplg::detail::banded
