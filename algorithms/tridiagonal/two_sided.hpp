// Elimination that chooses its pivots on the way back, for systems without corners. It is stable in every
// row, and no scaling of rows or columns changes what it does.
//
// Going forward, the rows up to i come to one relation,
//
//   own · x[i] + next · x[i + 1] = rhs
//
// which is the same whatever the pivots, but for a factor. Pivoting only decides whether x[i] is then taken
// from that relation or from row i + 1. Going back, the later unknowns are known, and so are the sizes of the
// terms in both equations. So x[i] is set between the two values, to leave each a residual in proportion to
// its terms.
//
// The rows are also eliminated from the other end. Where the two relations meet they give the determinant,
// but for a factor, and the matrix is singular if that is no larger than its own rounding error.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail::banded {

// The left side of a relation. `next` belongs to the first unknown whose row has not been reached.
template <class C>
struct Pair {
  C own, next;
};

// With running bounds of its errors, in units of ε.
template <class C, class X>
struct Relation {
  Pair<C> of;
  X rhs;
  Real<C> turn;  // |δown · next − own · δnext|, which no common factor affects
  Real<C> rhs_error;
};

template <class C, class X>
struct Front {
  Relation<C, X> relation;
  Real<C> own_error;
  Real<C> stand_in;  // for an `own` that only rounding has made zero; 0 while the multipliers are exact
};

template <class C, class X>
struct Solved {
  Edges<X> x;
  Pair<C> back;   // the relation of this row and those after it
  Real<C> doubt;  // 1 if the determinant is lost in rounding at this row
};

struct TwoSided : EquilibratedRows, GathersFindings, Blanks {
  using Network = Tree;
  static constexpr const char* name = "pivoting";
  static constexpr bool sequential = true;

  // x[−1] = 0
  template <class C, class X>
  BPLG_FN Front<C, X> start(const EquilibratedRow<C, X>& /*first*/) const {
    const Real<C> zero = as<Real<C>>(0);
    return {{{as<C>(1), as<C>(0)}, as<X>(0), zero, zero}, zero, zero};
  }

  template <class C, class X>
  BPLG_FN Relation<C, X> fold(Front<C, X>& front, const EquilibratedRow<C, X>& next) const {
    using T = LaneOf<C>;
    using R = Real<C>;
    const Row<C, X>& row = next.row;
    const Relation<C, X> last = settled(front, row.lower);
    const Multipliers<C> by = multipliers(last.of.own, row.lower);
    const R of_row = modulus(by.of_row);
    const R of_relation = modulus(by.of_relation);
    const R terms = terms_of_own(by, last.of, row.diagonal);
    Pair<C> pair = combined(by, last.of, row.diagonal, row.upper);
    const R scale = normalise(pair);
    const X rhs = (by.of_row * row.rhs - by.of_relation * last.rhs) * scale;

    const R earlier = last.turn * by.scale;
    const R turn = modulus(row.upper) * scale * ((of_relation * earlier + of_row * terms) * scale);
    const R own_error =
        (terms + swing(earlier, {by.of_row, last.of.next}, row.diagonal, by.of_relation)) * scale;
    const R rhs_error = (of_relation * last.rhs_error + of_row * at_most(row.rhs)) * scale + at_most(rhs);
    const auto exact = of_relation == T{0} || (front.stand_in == T{0} && has_exact_ratio(by));
    front = {{pair, rhs, turn, smaller(rhs_error, R(T{1 / least_normal<T>}))},
             own_error,
             bplg::select(exact, T{0}, R(terms * scale * T{epsilon<T> / 4}))};
    return last;
  }

  template <class C, class X>
  BPLG_FN Solved<C, X> root(Front<C, X>& front, Size /*length*/) const {
    const Relation<C, X> last = settled(front, as<C>(0));
    const X zero = as<X>(0);
    return {around(X(last.rhs * reciprocal(last.of.own)), zero, zero), {as<C>(1), as<C>(0)}, as<Real<C>>(0)};
  }

  template <class C, class X>
  BPLG_FN void unfold(Solved<C, X>& solved, const Relation<C, X>& relation,
                      const EquilibratedRow<C, X>& own) const {
    using T = LaneOf<C>;
    using R = Real<C>;
    const Row<C, X>& row = own.row;
    const Multipliers<C> by = multipliers(relation.of.own, row.lower);
    const X x = solved.x.before;
    const X after = solved.x.last;
    solved.x = around(unknown_before(relation, row, by, x, after), x, after);

    const Multipliers<C> back_by = multipliers(solved.back.own, row.upper);
    const Pair<C> back = combined(back_by, solved.back, row.diagonal, row.lower);
    const C coupling = back_by.of_row * by.of_relation;
    const C determinant = by.of_row * back.own - coupling * relation.of.next;
    const R error = at_most(by.of_row) * terms_of_own(back_by, solved.back, row.diagonal) +
                    at_most(coupling) * at_most(relation.of.next) +
                    swing(R(relation.turn * by.scale), {by.of_row, relation.of.next}, back.own, coupling);
    solved.doubt = bplg::select(at_least(determinant) > T{4 * epsilon<T>} * error, T{0}, T{1});
    solved.back = back;
    normalise(solved.back);
  }

  template <class C, class X>
  BPLG_FN X leave(const EquilibratedRow<C, X>& /*row*/, const Solved<C, X>& solved) const {
    return solved.x.last;
  }

  template <class C, class X>
  BPLG_FN Findings<Real<X>> check(const EquilibratedRow<C, X>& row, const Solved<C, X>& solved) const {
    return findings(Equilibrated<C, X, 1>{band_of(row.row), row.factor}, window_of(solved.x), solved.doubt);
  }

  template <class Summary, class T>
  BPLG_FN Verdict verdict(const Summary& /*all*/, const Findings<T>& found, Size /*length*/) const {
    if (!found.is_finite()) return Verdict::blank(TridiagonalStatus::not_finite);
    if (!found.meets_bound()) return Verdict::blank(TridiagonalStatus::singular);
    const bool sound = found.is_accurate() && found.doubt == 0 && !found.loses_rhs();
    return Verdict::keep(sound ? TridiagonalStatus::solved : TridiagonalStatus::ill_conditioned);
  }

 private:
  // of_row · row − of_relation · relation lacks their common unknown. They are its two coefficients, times
  // `scale`.
  template <class C>
  struct Multipliers {
    C of_row, of_relation;
    Real<C> scale;
  };

  template <class C>
  static BPLG_FN Multipliers<C> multipliers(const C& in_relation, const C& in_row) {
    const Real<C> scale = unit_scale(larger(at_least(in_relation), at_least(in_row)));
    return {in_relation * scale, in_row * scale, scale};
  }

  // Whether it is ± a power of two.
  template <class C>
  static BPLG_FN auto has_exact_ratio(const Multipliers<C>& by) {
    const C a = by.of_row * unit_scale(at_least(by.of_row));
    const C b = by.of_relation * unit_scale(at_least(by.of_relation));
    return smaller(at_least(C(a - b)), at_least(C(a + b))) == LaneOf<C>{0};
  }

  template <class C>
  static BPLG_FN Pair<C> combined(const Multipliers<C>& by, const Pair<C>& last, const C& diagonal,
                                  const C& onward) {
    return {by.of_row * diagonal - by.of_relation * last.next, by.of_row * onward};
  }

  template <class C>
  static BPLG_FN Real<C> terms_of_own(const Multipliers<C>& by, const Pair<C>& last, const C& diagonal) {
    return at_most(by.of_row) * at_most(diagonal) + at_most(by.of_relation) * at_most(last.next);
  }

  // Returns the factor.
  template <class C>
  static BPLG_FN Real<C> normalise(Pair<C>& pair) {
    const Real<C> scale = equilibration(larger(at_least(pair.own), at_least(pair.next)));
    pair = {pair.own * scale, pair.next * scale};
    return scale;
  }

  // The relation, as the row with this `lower` entry takes it. Where the system falls apart between the two,
  // no exchange can avoid the pivot `own`, which in a singular system is zero or rounding error:
  // - A true zero leaves its unknown free, and that is set to zero. The residual then shows what was unmet.
  // - If the rhs is rounding error too, it is dropped, so that a consistent system gets an x of ordinary
  // size.
  template <class C, class X>
  static BPLG_FN Relation<C, X> settled(const Front<C, X>& front, const C& lower) {
    using T = LaneOf<C>;
    Relation<C, X> r = front.relation;
    r.of.own = bplg::select(at_least(r.of.own) == T{0}, as<C>(front.stand_in), r.of.own);
    const auto ends = at_least(lower) == T{0} || at_least(r.of.next) == T{0};
    const auto free = ends && at_least(r.of.own) == T{0};
    const auto doubtful = at_least(r.of.own) < T{4 * epsilon<T>} * front.own_error;
    const auto drops = free || (ends && doubtful && at_most(r.rhs) < T{epsilon<T>} * r.rhs_error);
    r.of = {bplg::select(free, as<C>(1), r.of.own), bplg::select(free, as<C>(0), r.of.next)};
    r.rhs = bplg::select(drops, X(r.rhs * T{0}), r.rhs);
    return r;
  }

  // The row takes eight times its share of the residual, so that what is handed on to earlier rows dies away.
  // The relation's terms may overstate what those rows can take by two times, or by four if they are complex.
  //
  // Where `own` is too small to move the relation's residual, that share would only magnify its rounding. The
  // row then decides alone, as in Bunch's 2 × 2 pivot. The following `own` is large to the same degree, so
  // the residual still dies away over the two rows.
  template <class C, class X>
  static BPLG_FN X unknown_before(const Relation<C, X>& relation, const Row<C, X>& row,
                                  const Multipliers<C>& by, const X& x, const X& after) {
    using T = LaneOf<C>;
    using R = Real<C>;
    const R in_row =
        at_least(row.diagonal) * counted(x) + at_least(row.upper) * counted(after) + at_least(row.rhs);
    const R of_next = at_least(relation.of.next) * counted(x);
    const R in_relation = (of_next + relation.rhs_error) * T{0.125};
    const R unit = unit_scale(larger(in_row, in_relation));
    const auto only_relation = at_least(by.of_relation) == T{0} || in_relation == T{0};
    const auto only_row = at_least(by.of_row) == T{0} ||
                          at_least(by.of_row) * in_row < at_least(by.of_relation) * of_next * T{0.125};
    const auto weight = [&](const C& coefficient, const R& share)
                            BPLG_INLINE { return C(conjugate(direction(coefficient)) * share); };
    const C to_relation = weight(
        by.of_row, bplg::select(only_row, T{0}, R(bplg::select(only_relation, T{1}, R(in_row * unit)))));
    const C to_row =
        weight(by.of_relation,
               bplg::select(only_row, T{1}, R(bplg::select(only_relation, T{0}, R(in_relation * unit)))));
    const R total = dot(conjugate(to_relation), by.of_row) + dot(conjugate(to_row), by.of_relation);
    return (over(to_relation, total) * (relation.rhs - relation.of.next * x) +
            over(to_row, total) * (row.rhs - row.diagonal * x - row.upper * after)) *
           by.scale;
  }

  // The error that a `turn` of the pair makes in own · p − next · q, beyond a common factor.
  template <class C>
  static BPLG_FN Real<C> swing(const Real<C>& turn, const Pair<C>& pair, const C& p, const C& q) {
    const auto first = at_least(pair.own) * at_least(p) >= at_least(pair.next) * at_least(q);
    const Real<C> length = bplg::select(first, at_least(pair.own), at_least(pair.next));
    return turn * (bplg::select(first, at_most(q), at_most(p)) / length);
  }
};

}  // namespace bplg::detail::banded
