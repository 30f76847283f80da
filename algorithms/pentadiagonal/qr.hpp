// The method `qr` for five diagonals: a QR factorisation by Givens rotations, as a Tree, under Refinement.
//
// A block of m rows keeps min(m, 4) equations in its eight edges: `before` and `first` on the left, `last`
// and `after` on the right. A merge stacks those of two blocks. Each of the four unknowns at the seam is
// either an edge of the whole too, or is rotated out into one equation, which is kept for the split. The
// loops are not unrolled: this method seldom runs, but every plan compiles it.
#pragma once

#include <bplg/algorithms/banded/refinement.hpp>
#include <bplg/algorithms/pentadiagonal/edges.hpp>

namespace bplg::detail::banded {

template <class C, class X>
struct WideBlock {
  Equation<C, X, 8> equations[4];  // in the left edge, then the right
  Real<C> floor;
};

// For each unknown of the seam that was rotated out, its equation over its pivot: in the seam, then the
// edges.
template <class C, class X>
struct WideTriangle {
  Equation<C, X, 12> of_unknown[4];
};

struct WideCondensation {
  using Network = Tree;

  template <class C, class X>
  BPLG_FN WideBlock<C, X> start(const WeightedRow<C, X, 2>& weighted) const {
    Equation<C, X, 9> e = equation_of(weighted.row);
    move_column(e, 0, 1);
    return {{without_first(e), {}, {}, {}}, weighted.floor};
  }

  // The first unknown of the right edge leaves it. The columns are that, the left edge and the new right.
  template <class C, class X>
  BPLG_FN Equation<C, X, 8> fold(WideBlock<C, X>& block, const WeightedRow<C, X, 2>& next, Size left) const {
    const C zero = as<C>(0);
    Equation<C, X, 9> pivot = equation_of(next.row);
    const int count = at_most_four(left);
    for (int j = 0; j < count; ++j) {
      const C* const b = block.equations[j].of;
      Equation<C, X, 9> e{{b[4], b[0], b[1], b[2], b[3], b[5], b[6], b[7], zero}, block.equations[j].rhs};
      if (left < 4) {
        move_column(e, 0, 1 + count);
      } else {
        isolate<0>(pivot, e);
      }
      block.equations[j] = without_first(e);
    }
    if (left >= 4) return over_pivot(pivot, block.floor);
    move_column(pivot, 0, 1 + count);
    return block.equations[count] = without_first(pivot);
  }

  // The columns are a spare one to rotate in, the seam, the left edge and the right.
  template <class C, class X>
  BPLG_FN WideTriangle<C, X> merge(WideBlock<C, X>& left, const WideBlock<C, X>& right, Cut cut) const {
    const int on_left = at_most_four(cut.left);
    const int on_right = at_most_four(cut.right);
    const int count = on_left + on_right;
    Equation<C, X, 13> e[8];
    for (int j = 0; j < count; ++j) {
      const bool is_left = j < on_left;
      const Equation<C, X, 8>& given = is_left ? left.equations[j] : right.equations[j - on_left];
      e[j] = {{}, given.rhs};
      for (int k = 0; k < 4; ++k) {
        e[j].of[(is_left ? 5 : 1) + k] = given.of[k];
        e[j].of[(is_left ? 1 : 9) + k] = given.of[4 + k];
      }
    }
    WideTriangle<C, X> kept{};
    int pivot = 0;
    for (int k = 0; k < 4; ++k) {
      const int column = k + on_left < 4 ? 5 + k + on_left : k >= on_right ? 9 + k - on_right : 0;
      for (int j = pivot; j < count; ++j) move_column(e[j], 1 + k, column);
      if (column == 0) kept.of_unknown[k] = rotated_out(e, pivot++, count, left.floor);
    }
    for (int j = pivot; j < count; ++j) {
      for (int k = 0; k < 8; ++k) left.equations[j - pivot].of[k] = e[j].of[5 + k];
      left.equations[j - pivot].rhs = e[j].rhs;
    }
    return kept;
  }

  // The two edges are the same four unknowns, or fewer in a shorter system.
  template <class C, class X>
  BPLG_FN WideEdges<X> root(WideBlock<C, X>& all, Size length) const {
    const int count = at_most_four(length);
    Equation<C, X, 5> e[4];
    for (int j = 0; j < count; ++j) {
      e[j] = {{}, all.equations[j].rhs};
      for (int k = 0; k < 8; ++k) e[j].of[1 + k % 4 % count] += all.equations[j].of[k];
    }
    Equation<C, X, 4> kept[4];
    for (int k = 0; k < count; ++k) {
      for (int j = k; j < count; ++j) move_column(e[j], 1 + k, 0);
      kept[k] = rotated_out(e, k, count, all.floor);
    }
    X x[4] = {};
    for (int k = count - 1; k >= 0; --k) x[k] = solved(kept[k], 0, x, kept[k].rhs);
    for (int k = count; k < 4; ++k) x[k] = x[k - count];
    return {{x[0], x[1]}, {x[2], x[3]}, {x[0], x[1]}, {x[2], x[3]}};
  }

  template <class C, class X>
  BPLG_FN WideEdges<X> split(WideEdges<X>& x, const WideTriangle<C, X>& kept, Cut cut) const {
    const int on_left = at_most_four(cut.left);
    const int on_right = at_most_four(cut.right);
    const X left[] = {x.before.a, x.before.b, x.first.a, x.first.b};
    const X right[] = {x.last.a, x.last.b, x.after.a, x.after.b};
    X seam[4] = {};
    for (int k = 3; k >= 0; --k) {
      const Equation<C, X, 12>& e = kept.of_unknown[k];
      seam[k] = k + on_left < 4 ? left[k + on_left]
                : k >= on_right ? right[k - on_right]
                                : solved(e, 0, seam, solved(e, 4, left, solved(e, 8, right, e.rhs)));
    }
    return parted(x, Two<X>{seam[0], seam[1]}, Two<X>{seam[2], seam[3]});
  }

  template <class C, class X>
  BPLG_FN WideEdges<X> unfold(WideEdges<X>& x, const Equation<C, X, 8>& gone, Size rows) const {
    const X left[] = {x.before.a, x.before.b, x.first.a, x.first.b};
    const X right[] = {x.last.a, x.last.b, x.after.a, x.after.b};
    return peel(x, rows < 4 ? X(left[rows]) : solved(gone, 4, right, solved(gone, 0, left, gone.rhs)));
  }

 private:
  static BPLG_FN int at_most_four(Size rows) { return rows < 4 ? static_cast<int>(rows) : 4; }

  // In the columns of a fold.
  template <class C, class X>
  static BPLG_FN Equation<C, X, 9> equation_of(const Band<C, X, 2>& row) {
    const C zero = as<C>(0);
    const Nearby<C, 2>& a = row.of;
    return {{entry<-2>(a), zero, zero, zero, zero, entry<-1>(a), entry<0>(a), entry<1>(a), entry<2>(a)},
            row.rhs};
  }

  template <class C, class X, int N>
  static BPLG_FN void move_column(Equation<C, X, N>& e, int from, int to) {
    e.of[to] += e.of[from];
    e.of[from] = as<C>(0);
  }

  template <class C, class X, int N>
  static BPLG_FN Equation<C, X, N - 1> without_first(const Equation<C, X, N>& e) {
    Equation<C, X, N - 1> rest;
    BPLG_UNROLL
    for (int k = 1; k < N; ++k) rest.of[k - 1] = e.of[k];
    rest.rhs = e.rhs;
    return rest;
  }

  template <class C, class X, int N>
  static BPLG_FN Equation<C, X, N - 1> over_pivot(const Equation<C, X, N>& e, const Real<C>& floor) {
    const Real<C> inverse = invert(e.of[0], floor);
    Equation<C, X, N - 1> rest = without_first(e);
    BPLG_UNROLL
    for (C& entry : rest.of) entry *= inverse;
    rest.rhs *= inverse;
    return rest;
  }

  // Leaves column 0 in equation `first` alone, and returns that over its pivot. The last equation of all is
  // rotated with one of zeros, which makes its pivot real.
  template <class C, class X, int N>
  static BPLG_FN Equation<C, X, N - 1> rotated_out(Equation<C, X, N>* e, int first, int count,
                                                   const Real<C>& floor) {
    Equation<C, X, N> pivot = e[first];
    if (first + 1 == count) e[first] = {};
    for (int j = first + 1 < count ? first + 1 : first; j < count; ++j) {
      isolate<0>(pivot, e[j]);
      e[j].of[0] = as<C>(0);
    }
    return over_pivot(pivot, floor);
  }

  // `rest`, less the terms of four unknowns from column `first` on.
  template <class C, class X, int N>
  static BPLG_FN X solved(const Equation<C, X, N>& e, int first, const X (&x)[4], X rest) {
    BPLG_UNROLL
    for (int k = 0; k < 4; ++k) rest = rest - e.of[first + k] * x[k];
    return rest;
  }
};

struct PentadiagonalQr : Refinement<WideCondensation, 2> {
  static constexpr const char* name = "pentadiagonal_qr";

  template <class C, class, class, class, class, class, class X>
  using State = Iterate<X, 2>;

  template <class C, class X, class R>
  BPLG_FN RoundRow<C, X, 2> enter(const C& lower2, const C& lower, const C& diagonal, const C& upper,
                                  const C& upper2, const C& shift, const X& rhs, const Iterate<X, 2>& last,
                                  const Search<R>& search, const R& position) const {
    return round_row(Band<C, X, 2>{window<C>(lower2, lower, diagonal + shift, upper, upper2), rhs}, last,
                     search, position);
  }
};

}  // namespace bplg::detail::banded
