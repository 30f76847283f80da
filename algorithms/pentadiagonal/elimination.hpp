// What `auto` tries first: Gaussian elimination without pivoting, as a Tree. It is the tridiagonal one with
// pairs of unknowns for unknowns, and 2 × 2 matrices for coefficients. A block of rows is
//
//   first = p · before + q · last + t
//   lower · before + diagonal · last + upper · after = rhs
//
// In a block of one row, `last` starts with the unknown before it, and the first equation just says so.
//
// A running bound of the pivots' errors would grow without limit on a smoother's matrix. So the matrix is
// eliminated twice, once with its diagonal changed by a few ε. It may be singular if that moves the
// determinant. The pivots' moves are summed, since a weak drift spreads that change over many rows.
#pragma once

#include <bplg/algorithms/banded/first_check.hpp>
#include <bplg/algorithms/pentadiagonal/edges.hpp>

namespace bplg::detail::banded {

template <class C>
struct PairMatrices {
  Square<C> p, q, lower, diagonal;
};

template <class C, class X>
struct PairBlock {
  PairMatrices<C> given, changed;
  Two<C> upper;  // of the last row
  C upper2;      // of the row before, whose other entry is zero
  Two<X> t, rhs;
  Real<C> moved;   // the sum of the pivots' relative moves, as far as each exceeds `slight`
  Real<C> shrunk;  // the most that a pivot has, relative to itself
};

// One unknown, or a pair of them, from a block's `before` and `last`.
template <class Row, class V>
struct PairSubstitution {
  Row p, q;
  V t;
};

template <class C, class X>
struct PairSeam {
  PairSubstitution<Square<C>, Two<X>> left_last;    // from the edges of the whole
  PairSubstitution<Square<C>, Two<X>> right_first;  // from those of the right block
};

struct PairElimination : GathersEvidence {
  using Network = Tree;
  static constexpr const char* name = "solve_pentadiagonal";
  static constexpr bool flush_to_zero = true;

  template <class C, class X>
  BPLG_FN Band<C, X, 2> enter(const C& lower2, const C& lower, const C& diagonal, const C& upper,
                              const C& upper2, const C& shift, const X& rhs) const {
    return {window<C>(lower2, lower, diagonal + shift, upper, upper2), lifted(rhs)};
  }

  // Its only unknown stands for both of `first`, which is right for a system of one row.
  template <class C, class X>
  BPLG_FN PairBlock<C, X> start(const Band<C, X, 2>& row) const {
    const C zero = as<C>(0);
    const C one = as<C>(1);
    const auto matrices = [&](const C& diagonal) BPLG_INLINE {
      return PairMatrices<C>{{{zero, zero}, {zero, zero}},
                             {{zero, one}, {zero, one}},
                             {{zero, -one}, {entry<-2>(row.of), entry<-1>(row.of)}},
                             {{one, zero}, {zero, diagonal}}};
    };
    return {matrices(entry<0>(row.of)),
            matrices(changed(entry<0>(row.of))),
            {entry<1>(row.of), entry<2>(row.of)},
            zero,
            {as<X>(0), as<X>(0)},
            {as<X>(0), row.rhs},
            as<Real<C>>(0),
            as<Real<C>>(0)};
  }

  // Removes the first unknown of `last`.
  template <class C, class X>
  BPLG_FN PairSubstitution<Two<C>, X> fold(PairBlock<C, X>& block, const Band<C, X, 2>& next,
                                           Size left) const {
    const C inverse = reciprocal(block.given.diagonal.a.a);
    note_pivot(block, block.changed.diagonal.a.a, inverse);
    const X t = block.rhs.a * inverse;
    if (left > 1) block.t = {block.t.a + block.given.q.a.a * t, block.t.b + block.given.q.b.a * t};
    block.rhs = {block.rhs.b - block.given.diagonal.b.a * t, next.rhs - entry<-2>(next.of) * t};

    const auto step = [&](PairMatrices<C>& m, const C& negative, const C& diagonal) BPLG_INLINE {
      const Two<C> p = times(negative, m.lower.a);
      const Two<C> q = times(negative, Two<C>{m.diagonal.a.b, block.upper2});
      if (left > 1) {
        m.p = {plus(m.p.a, m.q.a.a, p), plus(m.p.b, m.q.b.a, p)};
        m.q = {{m.q.a.b + m.q.a.a * q.a, m.q.a.a * q.b}, {m.q.b.b + m.q.b.a * q.a, m.q.b.a * q.b}};
      } else {
        m.q.a = {as<C>(1), as<C>(0)};  // two rows are their own `first`
      }
      m.lower = {plus(m.lower.b, m.diagonal.b.a, p), times(entry<-2>(next.of), p)};
      m.diagonal = {plus(Two<C>{m.diagonal.b.b, block.upper.a}, m.diagonal.b.a, q),
                    plus(Two<C>{entry<-1>(next.of), diagonal}, entry<-2>(next.of), q)};
      return Square<C>{p, q};
    };
    step(block.changed, C(-reciprocal(block.changed.diagonal.a.a)), changed(entry<0>(next.of)));
    const Square<C> gone = step(block.given, C(-inverse), entry<0>(next.of));
    block.upper2 = block.upper.b;
    block.upper = {entry<1>(next.of), entry<2>(next.of)};
    return {gone.a, gone.b, t};
  }

  template <class C, class X>
  BPLG_FN PairSeam<C, X> merge(PairBlock<C, X>& left, const PairBlock<C, X>& right, Cut cut) const {
    PairSeam<C, X> seam{{}, {right.given.p, right.given.q, right.t}};
    if (cut.right == 1) {
      const PairMatrices<C>& m = right.given;
      const Band<C, X, 2> row{window(m.lower.b.a, m.lower.b.b, m.diagonal.b.b, right.upper.a, right.upper.b),
                              right.rhs.b};
      const PairSubstitution<Two<C>, X> gone = fold(left, row, cut.left);
      seam.left_last.p.a = gone.p;
      seam.left_last.q.a = gone.q;
      seam.left_last.t.a = gone.t;
      return seam;
    }
    const Square<C> upper = upper_of(left);
    const SquareFactors<C> pivot(plus_product(left.given.diagonal, upper, right.given.p));
    const SquareFactors<C> other(plus_product(left.changed.diagonal, upper, right.changed.p));
    note_pivots(left, other, pivot);
    left.moved += right.moved;
    left.shrunk = larger(left.shrunk, right.shrunk);

    const Two<X> t = seam.left_last.t = pivot.solve(plus_product(left.rhs, upper, -right.t));
    left.t = plus_product(left.t, left.given.q, t);
    left.rhs = plus_product(right.rhs, right.given.lower, -t);
    const auto step = [&](PairMatrices<C>& m, const PairMatrices<C>& r,
                          const SquareFactors<C>& by) BPLG_INLINE {
      const Square<C> p = by.solve(-m.lower);
      const Square<C> q = by.solve(-product(upper, r.q));
      m = {plus_product(m.p, m.q, p), product(m.q, q), product(r.lower, p),
           plus_product(r.diagonal, r.lower, q)};
      if (cut.left == 1) {  // the second unknown of the whole is the right block's first
        m.p.b = product(r.p, p).a;
        m.q.b = plus_product(r.q, r.p, q).a;
      }
      return Two<Square<C>>{p, q};
    };
    step(left.changed, right.changed, other);
    const Two<Square<C>> gone = step(left.given, right.given, pivot);
    if (cut.left == 1) left.t.b = plus_product(right.t, right.given.p, t).a;
    left.upper = right.upper;
    left.upper2 = right.upper2;
    seam.left_last.p = gone.a;
    seam.left_last.q = gone.b;
    return seam;
  }

  // before = last and after = first leave two equations. If no corner needs `first` early, NaN stands for it.
  template <class C, class X>
  BPLG_FN WideEdges<X> root(PairBlock<C, X>& all, Size /*length*/) const {
    const Square<C> upper = upper_of(all);
    const auto closed = [&](const PairMatrices<C>& m) BPLG_INLINE {
      return SquareFactors<C>(plus_product(m.lower + m.diagonal, upper, m.p + m.q));
    };
    const SquareFactors<C> pivot = closed(all.given);
    const SquareFactors<C> other = closed(all.changed);
    note_pivots(all, other, pivot);
    // A last pivot of a few units of rounding may come out the same twice. So it counts as moved by what its
    // own diagonal adds, and as shrunk if it grew by less than half of that.
    const Real<C> share =
        modulus(C(all.given.diagonal.b.b * pivot.inverses.b)) * LaneOf<C>{change<LaneOf<C>>};
    all.moved = larger(all.moved, Real<C>(share - LaneOf<C>{slight<LaneOf<C>>}));
    note_fall(all, C(as<C>(1) - other.pivots.b * pivot.inverses.b + share * LaneOf<C>{0.5}));
    const Two<X> last = pivot.solve(plus_product(all.rhs, upper, -all.t));
    const Two<X> first = plus_product(all.t, all.given.p + all.given.q, last);
    const auto is_free = at_most(all.upper.a) + at_most(all.upper.b) + at_most(all.upper2) == LaneOf<C>{0};
    const auto early = [&](const X& x) BPLG_INLINE {
      return X(bplg::select(is_free, as<X>(not_a_number<LaneOf<X>>()), x));
    };
    return {last, {early(first.a), early(first.b)}, last, first};
  }

  template <class C, class X>
  BPLG_FN WideEdges<X> split(WideEdges<X>& x, const PairSeam<C, X>& seam, Cut cut) const {
    const auto& gone = seam.left_last;
    if (cut.right == 1) return unfold(x, PairSubstitution<Two<C>, X>{gone.p.a, gone.q.a, gone.t.a}, cut.left);
    Two<X> before = plus_product(plus_product(gone.t, gone.p, x.before), gone.q, x.last);
    before = {stored(x, before.a, cut.left), stored(x, before.b, cut.left + 1)};
    const auto& right = seam.right_first;
    const Two<X> first = plus_product(plus_product(right.t, right.p, before), right.q, x.last);
    return parted(x, before, Two<X>{stored(x, first.a, cut.left + 2), first.b});
  }

  template <class C, class X>
  BPLG_FN WideEdges<X> unfold(WideEdges<X>& x, const PairSubstitution<Two<C>, X>& gone, Size left) const {
    const X computed =
        gone.t + gone.p.a * x.before.a + gone.p.b * x.before.b + gone.q.b * x.last.b + gone.q.a * x.last.a;
    return peel(x, stored(x, computed, left));
  }

  template <class C, class X>
  BPLG_FN X leave(const Band<C, X, 2>& /*row*/, const WideEdges<X>& x) const {
    return lowered(x.last.b);
  }

  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Band<C, X, 2>& row, const WideEdges<X>& x) const {
    return evidence(row, window_of(x));
  }

  // In a definite matrix or an M-matrix, every pivot grows with the diagonal, and by more than its rounding
  // error. In others the two eliminations of a singular matrix agree only by chance, so every move must be
  // slight.
  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const PairBlock<C, X>& all, const Evidence<T>& seen, Size length) const {
    return kept_if(seen.is_sound(length) && all.moved <= (all.shrunk > 2 * epsilon<T> ? T{0} : T{0.125}));
  }

 private:
  // By more than rounding does, so that the pivot of a singular matrix, which is all rounding, surely moves.
  template <class T>
  static constexpr T change = 8 * epsilon<T>;

  // About √ε. Smaller moves are left out, since they would add up in any long system. A singular matrix has
  // larger ones: even the pivots of (−1, 2, −1) move by √(2 · change).
  template <class T>
  static constexpr T slight = sizeof(T) == 4 ? 0x1p-11 : 0x1p-26;

  template <class C>
  static BPLG_FN C changed(const C& diagonal) {
    return diagonal * LaneOf<C>{1 + change<LaneOf<C>>};
  }

  template <class C, class X>
  static BPLG_FN void note_pivot(PairBlock<C, X>& block, const C& changed_pivot, const C& inverse) {
    const C fall = as<C>(1) - changed_pivot * inverse;
    block.moved += larger(Real<C>(at_most(fall) - LaneOf<C>{slight<LaneOf<C>>}), as<Real<C>>(0));
    note_fall(block, fall);
  }
  template <class C, class X>
  static BPLG_FN void note_fall(PairBlock<C, X>& block, const C& fall) {
    if constexpr (is_complex<C>) {
      block.shrunk = larger(block.shrunk, Real<C>(fall.re + bplg::abs(fall.im) * LaneOf<C>{0.5}));
    } else {
      block.shrunk = larger(block.shrunk, fall);
    }
  }
  template <class C, class X>
  static BPLG_FN void note_pivots(PairBlock<C, X>& block, const SquareFactors<C>& other,
                                  const SquareFactors<C>& own) {
    note_pivot(block, other.pivots.a, own.inverses.a);
    note_pivot(block, other.pivots.b, own.inverses.b);
  }

  template <class C, class X>
  static BPLG_FN Square<C> upper_of(const PairBlock<C, X>& block) {
    return {{block.upper2, as<C>(0)}, block.upper};
  }

  // The unknown at `place`, counted from before.a. The block before checks its last rows against `first`,
  // so those must be the values that are stored.
  template <class X>
  static BPLG_FN X stored(const WideEdges<X>& x, const X& computed, Size place) {
    if (place > 3) return computed;
    const X known = place == 1 ? x.before.b : place == 2 ? x.first.a : x.first.b;
    return bplg::select(bplg::is_nan(known), computed, known);
  }
};

}  // namespace bplg::detail::banded
