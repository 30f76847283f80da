// The four classic parallel methods, as circuits. None pivots. Each keeps its equations divided by their
// diagonals, never by an off-diagonal, which may be zero:
//
//   lower · x[somewhere before] + x[i] + upper · x[somewhere after] = rhs
//
// A circuit keeps no pivots and knows no corners. So the Tree's up-sweep eliminates the system as `thomas`
// does, to learn whether it is singular. That also gives x[0] and x[n − 1] of a periodic system, and the ends
// of each tile of one that does not fit on chip. The circuit takes those as known.
#pragma once

#include <bplg/algorithms/tridiagonal/thomas.hpp>

namespace bplg::detail::banded {

template <class C, class X>
struct UnitRow {
  C lower, upper;
  X rhs;
};

// Of a diagonal that was 1 before its row took in others.
template <class C>
BPLG_FN C inverse_of_unit(const C& diagonal) {
  if constexpr (is_complex<C>) {
    return reciprocal(diagonal);
  } else {
    return rough_inverse(diagonal);
  }
}

struct LeavesRhs {
  template <class Solved>
  BPLG_FN auto leave(const Solved& solved) const {
    return solved.rhs;
  }
};

// A row takes in its two neighbours, and so comes to couple with those twice as far away.
struct Reduction {
  template <class C, class X>
  BPLG_FN UnitRow<C, X> operator()(const UnitRow<C, X>& left, const UnitRow<C, X>& self,
                                   const UnitRow<C, X>& right) const {
    const C a = self.lower;
    const C c = self.upper;
    const C inverse = inverse_of_unit(C(as<C>(1) - a * left.upper - c * right.lower));
    return {-(a * left.lower) * inverse, -(c * right.upper) * inverse,
            (self.rhs - a * left.rhs - c * right.rhs) * inverse};
  }
};

// Every row at every stage, until each stands alone.
struct ReduceAll : Reduction, LeavesRhs {
  using Network = Stencil<Everywhere>;
};

// Every second row of those that are left, until one stands alone …
struct ReduceHalf : Reduction {
  using Network = Stencil<Thinning>;
};

// … and then each from its two solved neighbours.
struct SubstituteBack : LeavesRhs {
  using Network = Stencil<Filling>;

  template <class C, class X>
  BPLG_FN UnitRow<C, X> operator()(const UnitRow<C, X>& left, const UnitRow<C, X>& self,
                                   const UnitRow<C, X>& right) const {
    return {self.lower, self.upper, self.rhs - self.lower * left.rhs - self.upper * right.rhs};
  }
};

// Wang and Mou's butterfly. Each row is in the two unknowns just outside its stretch of rows. Where two
// stretches join, `l` and `r` are the rows at the seam, and every row is put in the unknowns outside both.
// Outside the whole system those are zero, so nothing remains to substitute back.
struct JoinAll : LeavesRhs {
  using Network = Fan;

  template <class C, class X>
  BPLG_FN UnitRow<C, X> in_left(const UnitRow<C, X>& row, const UnitRow<C, X>& l,
                                const UnitRow<C, X>& r) const {
    const C inverse = inverse_of_unit(C(as<C>(1) - l.upper * r.lower));
    const UnitRow<C, X> after{-(r.lower * l.lower) * inverse, r.upper * inverse,
                              (r.rhs - r.lower * l.rhs) * inverse};
    return {row.lower - row.upper * after.lower, -(row.upper * after.upper), row.rhs - row.upper * after.rhs};
  }
  template <class C, class X>
  BPLG_FN UnitRow<C, X> in_right(const UnitRow<C, X>& row, const UnitRow<C, X>& l,
                                 const UnitRow<C, X>& r) const {
    const C inverse = inverse_of_unit(C(as<C>(1) - l.upper * r.lower));
    const UnitRow<C, X> before{l.lower * inverse, -(l.upper * r.upper) * inverse,
                               (l.rhs - l.upper * r.rhs) * inverse};
    return {-(row.lower * before.lower), row.upper - row.lower * before.upper,
            row.rhs - row.lower * before.rhs};
  }
};

// The rows s…e, by their first and their last equation.
template <class C, class X>
struct Stretch {
  UnitRow<C, X> first, last;
};

// x[i] = rhs − upper · x[somewhere after]
template <class C, class X>
struct UpperRow {
  C upper;
  X rhs;
};

// Ladner and Fischer's scan leaves each row i with the stretch 0…i, whose last equation ties x[i] to x[i +
// 1].
struct ScanStretches {
  using Network = Fan;

  template <class C, class X>
  BPLG_FN Stretch<C, X> in_right(const Stretch<C, X>& self, const Stretch<C, X>& left,
                                 const Stretch<C, X>& /*right_first*/) const {
    // JoinAll's two steps, on the outer rows alone. Each element has a seam of its own, so it pays to divide
    // first.
    const UnitRow<C, X>& l = left.last;
    const UnitRow<C, X>& r = self.first;
    const C inverse = inverse_of_unit(C(as<C>(1) - l.upper * r.lower));
    const C up = left.first.upper * inverse;
    const C down = self.last.lower * inverse;
    return {{left.first.lower + up * (r.lower * l.lower), -(up * r.upper),
             left.first.rhs - up * (r.rhs - r.lower * l.rhs)},
            {-(down * l.lower), self.last.upper + down * (l.upper * r.upper),
             self.last.rhs - down * (l.rhs - l.upper * r.rhs)}};
  }

  template <class C, class X>
  BPLG_FN UpperRow<C, X> leave(const Stretch<C, X>& prefix) const {
    return {prefix.last.upper, prefix.last.rhs};
  }
};

// A second scan composes those from the far end. Shooting forwards from x[0] instead would multiply its error
// by 3.7 at each row of (−1, 4, −1).
struct ScanBack : LeavesRhs {
  using Network = Fan;

  template <class C, class X>
  BPLG_FN UpperRow<C, X> in_left(const UpperRow<C, X>& self, const UpperRow<C, X>& /*left_last*/,
                                 const UpperRow<C, X>& right) const {
    return {-(self.upper * right.upper), self.rhs - self.upper * right.rhs};
  }
};

// Each flag is 1 if a row outside the range has that end for a neighbour. It then checks against the value
// given here, so that must be the one that is stored.
template <class X>
struct SharedEdges : Edges<X> {
  Real<X> shares_first, shares_last;
};

struct Classic : Thomas {
  bool periodic = false;

  template <class C, class X>
  BPLG_FN SharedEdges<X> root(EliminatedBlock<C, X>& all, Size length) const {
    const Edges<X> x = Thomas::root(all, length);
    const X zero = as<X>(0);
    const auto shares = as<Real<X>>(periodic ? 1 : 0);
    return {{periodic ? x.last : zero, x.after, x.last, periodic ? x.after : zero}, shares, shares};
  }

  template <class C, class X>
  BPLG_FN SharedEdges<X> split(SharedEdges<X>& x, const Seam<C, X>& seam, Cut cut) const {
    const auto yes = as<Real<X>>(1);
    const SharedEdges<X> right{Thomas::split(x, seam, cut), yes, x.shares_last};
    x.shares_last = yes;
    return right;
  }

  template <class C, class X>
  BPLG_FN SharedEdges<X> unfold(SharedEdges<X>& x, const Substitution<C, X>& gone, Size left) const {
    return {Thomas::unfold(x, gone, left), x.shares_first, x.shares_last};
  }

  // An end that is not shared is an end of a system without corners, whose outer coefficient is zero already.
  template <class C, class X>
  BPLG_FN UnitRow<C, X> open(const Row<C, X>& row, const SharedEdges<X>& x, bool is_first,
                             bool is_last) const {
    const C inverse = reciprocal(row.diagonal);
    UnitRow<C, X> unit{row.lower * inverse, row.upper * inverse, row.rhs * inverse};
    const auto fix = [&](const Real<X>& shares, const X& value) BPLG_INLINE {
      const auto known = shares != LaneOf<X>{0};
      unit = {bplg::select(known, as<C>(0), unit.lower), bplg::select(known, as<C>(0), unit.upper),
              bplg::select(known, value, unit.rhs)};
    };
    if (is_first) fix(x.shares_first, x.first);
    if (is_last) fix(x.shares_last, x.last);
    return unit;
  }

  template <class X>
  BPLG_FN SharedEdges<X> close(const X& left, const X& self, const X& right, const SharedEdges<X>& x,
                               bool is_first, bool is_last) const {
    return {around(is_first ? x.before : left, self, is_last ? x.after : right), x.shares_first,
            x.shares_last};
  }
};

struct CyclicReduction : Classic {
  static constexpr const char* name = "cr";
  using Circuit = bplg::Circuit<ReduceHalf, SubstituteBack>;
};

struct ParallelCyclicReduction : Classic {
  static constexpr const char* name = "pcr";
  using Circuit = bplg::Circuit<ReduceAll>;
};

struct WangMou : Classic {
  static constexpr const char* name = "wang_mou";
  using Circuit = bplg::Circuit<JoinAll>;
};

struct LadnerFischer : Classic {
  static constexpr const char* name = "ladner_fischer";
  using Circuit = bplg::Circuit<ScanStretches, ScanBack>;

  template <class C, class X>
  BPLG_FN Stretch<C, X> open(const Row<C, X>& row, const SharedEdges<X>& x, bool is_first,
                             bool is_last) const {
    const UnitRow<C, X> alone = Classic::open(row, x, is_first, is_last);
    return {alone, alone};
  }
};

}  // namespace bplg::detail::banded
