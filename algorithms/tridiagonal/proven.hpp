// One real matrix without corners, and many right-hand sides: the Thomas algorithm, with no check of x.
//
//   y[i] = (b[i] − lower[i] · y[i − 1]) / pivot[i],      x[i] = y[i] − upper[i] / pivot[i] · x[i + 1]
//
// That solves a system whose entries differ from A's by a few ε |L||U|. So if the factors show no growth, every
// right-hand side meets the bound, provided only that nothing overflows or underflows.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

// The entries and pivots of a proven matrix, and the right-hand sides, lie within these factors of 1.
template <class T>
inline constexpr T matrix_range = static_cast<T>(sizeof(T) == 4 ? 0x1p40 : 0x1p300);
template <class T>
inline constexpr T rhs_range = static_cast<T>(sizeof(T) == 4 ? 0x1p56 : 0x1p600);

// The reciprocals of the pivots, or NaN for a matrix that they do not prove sound.
struct ProvenPivots : Blanks {
  using Network = Tree;
  static constexpr const char* name = "pivots";
  static constexpr bool sequential = true;

  template <class R>
  struct Entries {
    R lower, diagonal, upper;
  };

  // The bounds solve the same two recurrences in absolute values, for the rows' sums. So the largest is no less
  // than Skeel's condition number, ‖|A⁻¹||A|‖.
  template <class R>
  struct Front {
    R ratio, bound;  // −upper / pivot
  };
  template <class R>
  struct Pivot {
    R inverse, growth, bound;  // the second is the diagonal of |L||U|
  };
  template <class R>
  struct Faults {
    R count;
  };

  template <class R>
  BPLG_FN Entries<R> enter(const R& lower, const R& diagonal, const R& upper, const R& shift) const {
    return {lower, diagonal + shift, upper};
  }

  template <class R>
  BPLG_FN Front<R> start(const Entries<R>& /*first*/) const {
    return {R(0), R(0)};
  }

  template <class R>
  BPLG_FN Pivot<R> fold(Front<R>& front, const Entries<R>& row) const {
    const R taken = row.lower * front.ratio;
    const R pivot = row.diagonal + taken;
    const R inverse = reciprocal(pivot);
    const R sum = bplg::abs(row.lower) + bplg::abs(row.diagonal) + bplg::abs(row.upper);
    front = {-(row.upper * inverse), (sum + bplg::abs(row.lower) * front.bound) * bplg::abs(inverse)};
    return {inverse, bplg::abs(taken) + bplg::abs(pivot), front.bound};
  }

  template <class R>
  BPLG_FN Pivot<R> root(Front<R>& /*front*/, Size /*length*/) const {
    return {R(0), R(0), R(0)};
  }

  template <class R>
  BPLG_FN void unfold(Pivot<R>& later, const Pivot<R>& own, const Entries<R>& row) const {
    later = {own.inverse, own.growth, own.bound + bplg::abs(row.upper * own.inverse) * later.bound};
  }

  template <class R>
  BPLG_FN R leave(const Entries<R>& /*row*/, const Pivot<R>& own) const {
    return own.inverse;
  }

  // A dominant matrix has a growth of at most 3, and a definite one of 1. With 3, ω stays under 10 ε. A
  // condition under 1 / 8ε keeps the matrix regular, and b from being lost in the rounding of Ax.
  template <class R>
  BPLG_FN Faults<R> check(const Entries<R>& row, const Pivot<R>& own) const {
    using T = LaneOf<R>;
    const auto in_range = [](const R& x) BPLG_INLINE {
      return bplg::abs(x) <= T{matrix_range<T>} && (bplg::abs(x) >= T{1 / matrix_range<T>} || x == T{0});
    };
    const auto sound = own.growth <= T{3} * bplg::abs(row.diagonal) && own.bound <= T{1 / (8 * epsilon<T>)} &&
                       in_range(row.lower) && in_range(row.diagonal) && in_range(row.upper) && in_range(own.inverse);
    return {bplg::select(sound, T{0}, T{1})};
  }

  template <class R>
  BPLG_FN Faults<R> combine(const Faults<R>& a, const Faults<R>& b) const {
    return {a.count + b.count};
  }

  template <class T>
  BPLG_FN Verdict verdict(const Front<T>& /*front*/, const Faults<T>& faults, Size /*length*/) const {
    return faults.count == 0 ? Verdict::keep(0) : Verdict::blank(TridiagonalStatus::not_finite);
  }
};

struct ProvenSubstitution {
  using Network = Tree;
  static constexpr const char* name = "substitution";
  static constexpr bool sequential = true, flush_to_zero = true;
  static constexpr int shared_inputs = 5;

  template <class R, class X>
  struct Step {
    R inverse, forward, backward;
    X rhs;
  };
  template <class X>
  struct Front {
    X y;
    Real<X> size;  // Σ |b| / ε, in which not even a subnormal b is flushed
  };

  template <class R, class X>
  BPLG_FN Step<R, X> enter(const R& lower, const R& /*diagonal*/, const R& upper, const R& /*shift*/,
                           const R& inverse, const X& rhs) const {
    return {inverse, lower * inverse, upper * inverse, rhs};
  }

  template <class R, class X>
  BPLG_FN Front<X> start(const Step<R, X>& /*first*/) const {
    return {as<X>(0), R(0)};
  }

  template <class R, class X>
  BPLG_FN X fold(Front<X>& front, const Step<R, X>& row) const {
    front.size += at_least(row.rhs) * LaneOf<R>{1 / epsilon<LaneOf<R>>};
    return front.y = -(row.forward * front.y) + row.inverse * row.rhs;
  }

  template <class X>
  BPLG_FN X root(Front<X>& /*front*/, Size /*length*/) const {
    return as<X>(0);
  }

  template <class R, class X>
  BPLG_FN void unfold(X& x, const X& y, const Step<R, X>& row) const {
    x = y - row.backward * x;
  }

  template <class R, class X>
  BPLG_FN X leave(const Step<R, X>& /*row*/, const X& x) const {
    return x;
  }

  // A NaN among the pivots or in b has reached the last y. It does not branch, so that compilers vectorise it.
  template <class X>
  BPLG_FN Verdict verdict(const Front<X>& front, Size length) const {
    using T = LaneOf<X>;
    const T least = static_cast<T>(length) * (1 / epsilon<T> / rhs_range<T>);
    const int in_range = int{front.size <= rhs_range<T> / epsilon<T>} & (int{front.size >= least} | int{front.size == 0});
    const int sound = in_range & int{bplg::is_finite(at_most(front.y))};
    static_assert(Verdict::pending == -1 && TridiagonalStatus::solved == 0);
    return {sound - 1, sound != 0};
  }
};

}  // namespace bplg::detail::banded
