// The stable method, `qr`: a QR factorisation by Givens rotations, as a Tree.
//
// A block of rows keeps two equations in its four edges. A merge stacks the four equations of two blocks and
// rotates the two unknowns that they share into a triangle, which it keeps for the split:
//
//         middle   edges of the whole
//         × ×      × × · ·          × ×   × × × ×     ⎫ kept
//         × ×      × × · ·    →     · ×   × × × ×     ⎭
//         × ×      · · × ×          · ·   × × × ×     ⎫ passed up
//         × ×      · · × ×          · ·   × × × ×     ⎭
//
// Rotations never amplify an error, so no pivoting is needed and the result is backward stable. Rows are
// first scaled by powers of two, so their units do not matter and a pivot can be compared with ε itself.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail::tridiagonal {

// Σ of[k] · unknown k = rhs
template <class C, class X, int Unknowns>
struct Equation {
  C of[Unknowns];
  X rhs;
};

// An unknown, as rhs − Σ of[k] · (before, first, last, after)[k].
template <class C, class X>
BPLG_FN X substitute(const Equation<C, X, 4>& e, const Edges<X>& x) {
  return e.rhs - e.of[0] * x.before - e.of[1] * x.first - e.of[2] * x.last - e.of[3] * x.after;
}

// Divides by the Euclidean length of a column, in two steps so that no square can underflow.
template <class R>
struct Normaliser {
  R size, scale, inverse;
};

template <class C, class... More>
BPLG_FN Normaliser<Real<C>> normaliser(const C& first, const More&... more) {
  using T = LaneOf<C>;
  Real<C> size = at_least(first);
  ((size = larger(size, at_least(more))), ...);
  const Real<C> scale = unit_scale(size);
  const auto square = [&](const C& entry) BPLG_INLINE { return dot(C(entry * scale), C(entry * scale)); };
  const Real<C> sum = (square(first) + ... + square(more));
  return {size, scale, T{1} / bplg::sqrt(bplg::max(sum, T{least_normal<T>}))};
}

// Rotates unknown K out of `other` and into `pivot`, where it comes to be real and not negative. `by` is for
// the length of those two coefficients.
template <int K, class C, class X, int Unknowns>
BPLG_FN void rotate(Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& other,
                    const Normaliser<Real<C>>& by) {
  const C c = bplg::select(by.size == LaneOf<C>{0}, as<C>(1), pivot.of[K] * by.scale * by.inverse);
  const C s = other.of[K] * by.scale * by.inverse;
  const auto turn = [&](auto& u, auto& v) BPLG_INLINE {
    const auto turned = conjugate(c) * u + conjugate(s) * v;
    v = c * v - s * u;
    u = turned;
  };
  pivot.of[K] = as<C>(dot(c, pivot.of[K]) + dot(s, other.of[K]));
  BPLG_UNROLL
  for (int k = K + 1; k < Unknowns; ++k) turn(pivot.of[k], other.of[k]);
  turn(pivot.rhs, other.rhs);
}

template <int K, class C, class X, int Unknowns>
BPLG_FN void rotate(Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& other) {
  rotate<K>(pivot, other, normaliser(pivot.of[K], other.of[K]));
}

// Out of two others. A rotation keeps a column's length, so the second need not wait for the first's root.
template <int K, class C, class X, int Unknowns>
BPLG_FN void rotate(Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& second,
                    Equation<C, X, Unknowns>& third) {
  const auto by = normaliser(pivot.of[K], second.of[K], third.of[K]);
  rotate<K>(pivot, second);
  rotate<K>(pivot, third, by);
}

// An unknown whose pivot is zero is free, and is set to zero; the residual then shows whether the system was
// consistent. A pivot under ε is rounding error: raising it to ε perturbs A no more than rounding has, and
// keeps the solution of a consistent singular system from being one error divided by a far smaller one.
template <class C>
BPLG_FN Real<C> invert_pivot(const C& pivot, Real<C>& least_pivot) {
  using T = LaneOf<C>;
  const Real<C> size = at_least(pivot);
  least_pivot = smaller(least_pivot, size);
  return bplg::select(size == T{0}, T{0}, T{1} / bplg::max(size, T{epsilon<T>}));
}

// The part of an equation that concerns its last four unknowns, the edges.
template <class C, class X, int N>
BPLG_FN Equation<C, X, 4> edge_part(const Equation<C, X, N>& e) {
  return {{e.of[N - 4], e.of[N - 3], e.of[N - 2], e.of[N - 1]}, e.rhs};
}

template <class C, class X, int N>
BPLG_FN Equation<C, X, 4> edge_part(const Equation<C, X, N>& e, const Real<C>& by) {
  return {{e.of[N - 4] * by, e.of[N - 3] * by, e.of[N - 2] * by, e.of[N - 1] * by}, e.rhs * by};
}

template <class C, class X>
struct RotatedBlock {
  Equation<C, X, 4> upper, lower;
  Real<C> least_pivot;
};

template <class C, class X>
struct Triangle {
  Equation<C, X, 4> left_last, right_first;
  C coupling;  // of left_last to right_first
};

struct Givens : Blanks, GathersEvidence {
  using Network = Tree;
  static constexpr const char* name = "qr";

  // Stands on the diagonal of a row of zeros. Every other scaled row has an entry of at least 2ε.
  template <class T>
  static constexpr T token = epsilon<T> / 4;

  // A row of zeros gets a token pivot, or its unknown would take a neighbour's equation for its own.
  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& unshifted, const C& upper, const C& shift,
                          const X& rhs) const {
    using T = LaneOf<C>;
    const C diagonal = unshifted + shift;
    const Real<C> size = larger(larger(at_least(lower), at_least(diagonal)), at_least(upper));
    const auto empty = size == T{0};
    const Real<C> scale = bplg::select(empty, T{token<T>}, unit_scale(size));
    return {lower * scale, (diagonal + bplg::select(empty, T{1}, T{0})) * scale, upper * scale, rhs * scale};
  }

  // The second equation of one row says that its first unknown is its last.
  template <class C, class X>
  BPLG_FN RotatedBlock<C, X> start(const Row<C, X>& row) const {
    const C zero = as<C>(0);
    return {{{row.lower, row.diagonal, zero, row.upper}, row.rhs},
            {{zero, as<C>(1), as<C>(-1), zero}, as<X>(0)},
            infinity<LaneOf<C>>()};
  }

  template <class C, class X>
  BPLG_FN Equation<C, X, 4> fold(RotatedBlock<C, X>& block, const Row<C, X>& row, Size left) const {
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
    rotate<0>(pivot, second, third);
    block.upper = edge_part(second);
    block.lower = edge_part(third);
    return edge_part(pivot, invert_pivot(pivot.of[0], block.least_pivot));
  }

  template <class C, class X>
  BPLG_FN Triangle<C, X> merge(RotatedBlock<C, X>& left, const RotatedBlock<C, X>& right, Cut /*cut*/) const {
    const C zero = as<C>(0);
    const auto from_left = [&](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 6>{{e.of[2], e.of[3], e.of[0], e.of[1], zero, zero}, e.rhs};
    };
    const auto from_right = [&](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 6>{{e.of[0], e.of[1], zero, zero, e.of[2], e.of[3]}, e.rhs};
    };
    Equation<C, X, 6> e[4] = {from_left(left.upper), from_left(left.lower), from_right(right.upper),
                              from_right(right.lower)};
    rotate<0>(e[0], e[1]);
    rotate<0>(e[2], e[3]);
    rotate<0>(e[0], e[2]);
    rotate<1>(e[1], e[3], e[2]);
    left = {edge_part(e[2]), edge_part(e[3]), smaller(left.least_pivot, right.least_pivot)};
    const Real<C> first = invert_pivot(e[0].of[0], left.least_pivot);
    const Real<C> second = invert_pivot(e[1].of[1], left.least_pivot);
    return {edge_part(e[0], first), edge_part(e[1], second), e[0].of[1] * first};
  }

  // before = last and after = first leave a 2 × 2 system.
  template <class C, class X>
  BPLG_FN Edges<X> root(RotatedBlock<C, X>& all, Size length) const {
    const auto closed = [](const Equation<C, X, 4>& e) BPLG_INLINE {
      return Equation<C, X, 2>{{e.of[1] + e.of[3], e.of[0] + e.of[2]}, e.rhs};
    };
    Equation<C, X, 2> top = closed(all.upper);
    Equation<C, X, 2> bottom = closed(all.lower);
    if (length == 1) {
      bottom = {{as<C>(0), top.of[0] + top.of[1]}, top.rhs};
      top = closed(all.lower);
    }
    rotate<0>(top, bottom);
    Equation<C, X, 2> nothing{{as<C>(0), as<C>(0)}, as<X>(0)};
    rotate<1>(bottom, nothing);  // only to make the pivot real
    const X last = bottom.rhs * invert_pivot(bottom.of[1], all.least_pivot);
    const X first = (top.rhs - top.of[1] * last) * invert_pivot(top.of[0], all.least_pivot);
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
    const Edges<X> row{left == 1 ? x.first : substitute(gone, x), x.last, x.last, x.after};
    x.after = x.last;
    x.last = row.before;
    return row;
  }

  template <class C, class X>
  BPLG_FN X leave(const Row<C, X>& /*row*/, const Edges<X>& x) const {
    return x.last;
  }

  // The bound holds if each row has |r| ≤ 16 ε (row sum · ‖x‖ + |rhs|), and that is free of the row's units.
  // So the evidence of the residual is its excess over what the right-hand side allows, divided by the row
  // sum. That of the matrix is 1 for a row of zeros, else 0.
  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    using T = LaneOf<X>;
    const Real<X> residual = residual_of(row, x);
    const Real<X> sum = row_sum(row);
    const Real<X> rhs = at_least(row.rhs);
    const auto empty = sum == T{token<T>};
    const Real<X> excess = (residual - T{allowed_residual * epsilon<T>} * rhs) / sum;
    const Real<X> unmet = bplg::select(rhs == T{0}, T{0}, infinity<T>());  // by a row of zeros
    return {bplg::select(empty, unmet, excess), bplg::select(empty, T{1}, T{0}), at_least(x.last), rhs,
            residual * T{0}};
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const RotatedBlock<C, X>& all, const Evidence<T>& seen, Size length) const {
    constexpr T eps = epsilon<T>;
    if (seen.poison != 0) return Verdict::blank(TridiagonalStatus::not_finite);
    // No x that has underflowed can do better than the spacing of the subnormal numbers.
    const T solution = larger(seen.solution, T{least_normal<T>});
    if (seen.residual > allowed_residual * eps * solution) return Verdict::blank(TridiagonalStatus::singular);
    // Rotations add the errors of m rows with weights of 1 / √m; a short system still collects a few ε.
    const T negligible = eps * (8 + 2 * bplg::sqrt(rows_within_reach<T>(length)));
    // ‖x‖ / ‖b‖ is a lower bound on the condition number, and sees what pivots can hide.
    const bool doubtful = all.least_pivot <= negligible || eps * seen.solution > seen.rhs || seen.matrix != 0;
    return Verdict::keep(doubtful ? TridiagonalStatus::ill_conditioned : TridiagonalStatus::solved);
  }
};

}  // namespace bplg::detail::tridiagonal
