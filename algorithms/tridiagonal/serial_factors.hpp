// The factors of one real matrix, for a CPU that takes many right-hand sides through it a row at a time:
//
//   y[i] = (b[i] − lower[i] · y[i − 1]) / pivot[i],      x[i] = y[i] + ratio[i] · x[i + 1]
//
// The pivots are those of the matrix without its corners, and ratio = −upper / pivot. To close the corners,
// y[−1] is x[n − 1], and x[n] is x[0]. So with h for the y that starts from zero,
//
//   y[i] = h[i] + spike[i] · x[n − 1],      x[0] = Σ to_first[i] · h[i],      x[n − 1] = Σ to_last[i] · h[i]
//
// A matrix that these factors do not prove sound gets NaN for all of them.
#pragma once

#include <bplg/algorithms/banded/backward_error.hpp>

namespace bplg::detail::banded {

// The entries and pivots of a sound matrix, and the right-hand sides that it takes, lie within these factors
// of 1. Then nothing overflows, and what underflows does not count.
template <class T>
inline constexpr T matrix_range = static_cast<T>(sizeof(T) == 4 ? 0x1p40 : 0x1p300);
template <class T>
inline constexpr T rhs_range = static_cast<T>(sizeof(T) == 4 ? 0x1p56 : 0x1p600);

// Its outputs at row i are 1 / pivot, to_first and to_last, and the spike and the ratio of row i − 1.
struct SerialFactors : Blanks {
  using Network = Tree;
  static constexpr const char* name = "factors";
  static constexpr bool sequential = true, flush_to_zero = true;
  static constexpr int outputs = 5;

  template <class R>
  struct Entries {
    R lower, diagonal, upper;
  };

  // The bounds solve the same recurrences in absolute values, for the rows' sums. So the largest is no less
  // than Skeel's condition number, ‖|A⁻¹||A|‖.
  template <class R>
  struct Front {
    R rows, ratio, spike, bound;
    R reach;                     // the product of the ratios so far: the next y's share of x[0]
    R first_spike, first_bound;  // those shares of the spikes and of the bounds, summed
  };
  template <class R>
  struct Saved {
    Front<R> before;
    R inverse, growth, spike, bound;  // `growth` is the diagonal of |L||U|
  };
  template <class R>
  struct Back {
    R first_by_reach, last_by_reach;  // an h's share of x[0] and of x[n − 1], for each unit of its reach
    R first_by_end, last_by_end;      // and what the last h has besides
    R last_bound, bound;
    R to_first, to_last;
    Saved<R> own;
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
    return {R(0), R(0), R(1), R(0), R(1), R(0), R(0)};
  }

  template <class R>
  BPLG_FN Saved<R> fold(Front<R>& front, const Entries<R>& row) const {
    const Front<R> old = front;
    const R taken = row.lower * old.ratio;
    const R pivot = row.diagonal + taken;
    const R inverse = reciprocal(pivot);
    const R ratio = -(row.upper * inverse);
    const R spike = -(row.lower * inverse) * old.spike;
    const R sum = bplg::abs(row.lower) + bplg::abs(row.diagonal) + bplg::abs(row.upper);
    const R bound = (sum + bplg::abs(row.lower) * old.bound) * bplg::abs(inverse);
    front = {old.rows + 1,
             ratio,
             spike,
             bound,
             old.reach * ratio,
             old.first_spike + old.reach * spike,
             old.first_bound + bplg::abs(old.reach) * bound};
    return {old, inverse, bplg::abs(taken) + bplg::abs(pivot), spike, bound};
  }

  // last = h + spike · last + ratio · first, and first = Σ reach · h + first_spike · last + reach · first.
  template <class R>
  BPLG_FN Back<R> root(Front<R>& all, Size /*length*/) const {
    const R inverse = reciprocal(R((1 - all.spike) * (1 - all.reach) - all.ratio * all.first_spike));
    Back<R> back{};
    back.first_by_reach = (1 - all.spike) * inverse;
    back.last_by_reach = all.ratio * inverse;
    back.first_by_end = all.first_spike * inverse;
    back.last_by_end = (1 - all.reach) * inverse;
    back.last_bound =
        bplg::abs(back.last_by_reach) * all.first_bound + bplg::abs(back.last_by_end) * all.bound;
    back.bound = bplg::abs(back.first_by_reach) * all.first_bound + bplg::abs(back.first_by_end) * all.bound;
    return back;
  }

  template <class R>
  BPLG_FN void unfold(Back<R>& back, const Saved<R>& own, const Entries<R>& row) const {
    back.to_first = back.first_by_reach * own.before.reach + back.first_by_end;
    back.to_last = back.last_by_reach * own.before.reach + back.last_by_end;
    back.first_by_end = back.last_by_end = R(0);
    back.bound =
        own.bound + bplg::abs(own.spike) * back.last_bound + bplg::abs(row.upper * own.inverse) * back.bound;
    back.own = own;
  }

  // x[0] is known early, so NaN stands for the ratio of row 0.
  template <class R>
  BPLG_FN auto leave(const Entries<R>& /*row*/, const Back<R>& back) const {
    const Front<R>& before = back.own.before;
    const R ratio = bplg::select(before.rows == 1, not_a_number<LaneOf<R>>(), before.ratio);
    return bplg::tuple(back.own.inverse, back.to_first, back.to_last, before.spike, ratio);
  }

  // A dominant matrix has a growth of at most 3, and a definite one of 1. A condition under 1 / 8ε keeps the
  // matrix regular, and b from being lost in the rounding of Ax.
  template <class R>
  BPLG_FN Faults<R> check(const Entries<R>& row, const Back<R>& back) const {
    using T = LaneOf<R>;
    const auto in_range = [](const R& x) BPLG_INLINE {
      return bplg::abs(x) <= T{matrix_range<T>} && (bplg::abs(x) >= T{1 / matrix_range<T>} || x == T{0});
    };
    const auto sound = back.own.growth <= T{3} * bplg::abs(row.diagonal) &&
                       back.bound <= T{1 / (8 * epsilon<T>)} && in_range(row.lower) &&
                       in_range(row.diagonal) && in_range(row.upper) && in_range(back.own.inverse);
    return {bplg::select(sound, T{0}, T{1})};
  }

  template <class R>
  BPLG_FN Faults<R> combine(const Faults<R>& a, const Faults<R>& b) const {
    return {a.count + b.count};
  }

  template <class T>
  BPLG_FN Verdict verdict(const Front<T>& /*all*/, const Faults<T>& faults, Size /*length*/) const {
    return faults.count == 0 ? Verdict::keep(0) : Verdict::blank(TridiagonalStatus::not_finite);
  }
};

}  // namespace bplg::detail::banded
