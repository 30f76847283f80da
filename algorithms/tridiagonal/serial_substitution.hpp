// Many right-hand sides, through the factors of serial_factors.hpp.
#pragma once

#include <bplg/algorithms/tridiagonal/serial_factors.hpp>

namespace bplg::detail::banded {

struct TakesRhsInRange {
  using Network = Tree;
  static constexpr bool sequential = true, flush_to_zero = true;

  // The size of b is Σ |b| / ε, in which not even a subnormal b is flushed.
  template <class X>
  static BPLG_FN Real<X> grown(const Real<X>& size, const X& rhs) {
    return size + at_least(rhs) * LaneOf<X>{1 / epsilon<LaneOf<X>>};
  }

  // A NaN among the factors or in b has reached the last h.
  template <class X>
  static BPLG_FN auto in_range(const Real<X>& size, const X& last, Size length) {
    using T = LaneOf<X>;
    const T least = static_cast<T>(length) * (1 / epsilon<T> / rhs_range<T>);
    return size <= T{rhs_range<T> / epsilon<T>} && (size >= least || size == T{0}) && !bplg::is_nan(last);
  }
};

// Without corners, x needs no check. It solves a system whose entries differ from A's by a few ε |L||U|. So
// with a growth of at most 3, every right-hand side has ω ≤ 10 ε.
struct ProvenSubstitution : TakesRhsInRange {
  static constexpr const char* name = "substitution";
  static constexpr int shared_inputs = 5;

  template <class R, class X>
  struct Step {
    R inverse, forward, backward;
    X rhs;
  };
  template <class X>
  struct Front {
    X y;
    Real<X> size;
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
    front.size = grown(front.size, row.rhs);
    return front.y = row.inverse * row.rhs - row.forward * front.y;
  }

  template <class X>
  BPLG_FN auto accepts(const Front<X>& front, Size length) const {
    return in_range(front.size, front.y, length);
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
};

// With corners, h may cancel against the spike's term, so each row's residual is checked. It has 2 rows or
// more.
struct CyclicSubstitution : TakesRhsInRange {
  static constexpr const char* name = "cyclic substitution";
  static constexpr int shared_inputs = 4 + SerialFactors::outputs;

  template <class R, class X>
  struct Step {
    Nearby<R, 1> of;  // over the pivot
    R inverse, to_first, to_last, spike, ratio;
    X rhs;
  };
  template <class X>
  struct Front {
    X h, first, last;
    Real<X> size;
  };
  template <class X>
  struct Back {
    Nearby<X, 1> x;
    X first, last;
  };
  template <class R>
  struct Faults {
    R count;
  };

  template <class R, class X>
  BPLG_FN Step<R, X> enter(const R& lower, const R& diagonal, const R& upper, const R& shift,
                           const R& inverse, const R& to_first, const R& to_last, const R& spike,
                           const R& ratio, const X& rhs) const {
    return {window<R>(lower * inverse, (diagonal + shift) * inverse, upper * inverse),
            inverse,
            to_first,
            to_last,
            spike,
            ratio,
            rhs};
  }

  template <class R, class X>
  BPLG_FN Front<X> start(const Step<R, X>& /*first*/) const {
    return {as<X>(0), as<X>(0), as<X>(0), R(0)};
  }

  // Saves the h before this row.
  template <class R, class X>
  BPLG_FN X fold(Front<X>& front, const Step<R, X>& row) const {
    const X before = front.h;
    const X h = row.inverse * row.rhs - row.of.before * before;
    front = {h, front.first + row.to_first * h, front.last + row.to_last * h, grown(front.size, row.rhs)};
    return before;
  }

  template <class X>
  BPLG_FN Back<X> root(Front<X>& all, Size /*length*/) const {
    return {window(all.last, all.first, all.first), all.first, all.last};
  }

  template <class R, class X>
  BPLG_FN void unfold(Back<X>& back, const X& h, const Step<R, X>& row) const {
    const X own = back.x.before;
    const X before = h + row.spike * back.last + row.ratio * own;
    back.x = window<X>(bplg::select(bplg::is_nan(row.ratio), back.first, before), own, entry<0>(back.x));
  }

  template <class R, class X>
  BPLG_FN X leave(const Step<R, X>& /*row*/, const Back<X>& back) const {
    return entry<0>(back.x);
  }

  // ω ≤ 8 ε implies the normwise bound too. It takes no maxima, which cost a CPU several instructions.
  template <class R, class X>
  BPLG_FN Faults<R> check(const Step<R, X>& row, const Back<X>& back) const {
    using T = LaneOf<R>;
    const Band<R, X, 1> over_pivot{row.of, row.inverse * row.rhs};
    const R least = bplg::abs(entry<0>(row.of)) * T{least_unknown<T>};
    const R terms = folded(R(least + at_least(over_pivot.rhs)), row.of, back.x,
                           [](const R& sum, const R& a, const X& v)
                               BPLG_INLINE { return R(sum + bplg::abs(a) * at_least(v)); });
    return {bplg::select(at_most(residual_of(over_pivot, back.x)) <= terms * T{8 * epsilon<T>}, T{0}, T{1})};
  }

  template <class R>
  BPLG_FN Faults<R> combine(const Faults<R>& a, const Faults<R>& b) const {
    return {a.count + b.count};
  }

  template <class X, class T>
  BPLG_FN Verdict verdict(const Front<X>& all, const Faults<T>& faults, Size length) const {
    return faults.count == 0 && in_range(all.size, all.h, length) ? Verdict::keep(TridiagonalStatus::solved)
                                                                  : Verdict::retry();
  }
};

}  // namespace bplg::detail::banded
