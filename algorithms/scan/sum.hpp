// Sums as Trees. A thread adds up to 64 elements in turn, which alone would be less accurate than pairwise
// summation. So each sum carries its rounding errors, found by Knuth's two-sum.
#pragma once

#include <bplg/algorithms/scan/general.hpp>

namespace bplg::detail {

template <class V>
struct Compensated {
  V sum, error;
};

template <class V>
BPLG_FN Compensated<V> plus(const Compensated<V>& a, const V& b) {
  const V sum = Plus{}(a.sum, b);
  if constexpr (is_floating<LaneOf<V>>) {
    const V part_of_b = sum - a.sum;
    return {sum, a.error + ((a.sum - (sum - part_of_b)) + (b - part_of_b))};
  } else {
    return {sum, a.error};
  }
}

template <class V>
BPLG_FN Compensated<V> plus(const Compensated<V>& a, const Compensated<V>& b) {
  return plus(Compensated<V>{a.sum, a.error + b.error}, b.sum);
}

// An error that is safe to add. That of an infinite sum is NaN, and only −0 leaves the sign of a zero alone.
template <class V>
BPLG_FN V usable(const V& error) {
  using T = LaneOf<V>;
  if constexpr (is_complex<V>) {
    return {usable(error.re), usable(error.im)};
  } else if constexpr (is_floating<T>) {
    return bplg::select(bplg::abs(error) > T{0}, error, -T{0});
  } else {
    return V(0);
  }
}

template <class V>
BPLG_FN V rounded(const Compensated<V>& x) {
  return x.sum + usable(x.error);
}

// The up-sweep, which the scan and the reduction share.
struct Summing {
  using Network = Tree;

  template <class V>
  BPLG_FN Compensated<V> start(const V& x) const {
    return {x, as<V>(LaneOf<V>{0})};
  }

  template <class V>
  BPLG_FN V fold(Compensated<V>& total, const V& x, Size /*left*/) const {
    const V before = rounded(total);
    total = plus(total, x);
    return before;
  }

  template <class V>
  BPLG_FN Compensated<V> merge(Compensated<V>& left, const Compensated<V>& right, Cut /*cut*/) const {
    const Compensated<V> saved = left;
    left = plus(saved, right);
    return saved;
  }
};

struct SumReduction : Summing {
  template <class V>
  BPLG_FN V root(Compensated<V>& total, Size /*length*/) const {
    return rounded(total);
  }
};

// A context is the sum of all that comes before.
struct SumScan : Summing {
  static constexpr const char* name = "tree_scan";
  static constexpr bool causal = true;

  bool exclusive = false;

  template <class V>
  BPLG_FN Compensated<V> root(Compensated<V>& /*total*/, Size /*length*/) const {
    const V zero = as<V>(LaneOf<V>{0});
    const V nothing = exclusive ? zero : usable(zero);
    return {nothing, nothing};
  }

  template <class V>
  BPLG_FN Compensated<V> split(Compensated<V>& before, const Compensated<V>& left, Cut /*cut*/) const {
    const Compensated<V> right = plus(before, left);
    return {right.sum, usable(right.error)};
  }

  template <class V>
  BPLG_FN Compensated<V> unfold(Compensated<V>& before, const V& left, Size /*count*/) const {
    return {before.sum, before.error + left};
  }

  template <class V>
  BPLG_FN V leave(const V& x, const Compensated<V>& before) const {
    return Plus{}(before.sum, exclusive ? before.error : Plus{}(before.error, x));
  }
};

}  // namespace bplg::detail
