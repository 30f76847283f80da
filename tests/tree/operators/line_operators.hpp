// Tree operators that have nothing to do with linear systems.
#pragma once

#include <bplg/network/tree.hpp>
#include <bplg/operator.hpp>

namespace tree_test {

// y[i] = the state before step i of s ← a[i] · s + b[i], from `seed`: an exclusive scan whose operation does
// not commute. It has only the required members.
struct Recurrence {
  using Network = bplg::detail::Tree;
  unsigned seed;

  template <class V>
  struct Affine {
    V slope, offset;
  };

  template <class V>
  BPLG_FN Affine<V> start(const bplg::Tuple<V, V>& step) const {
    return {bplg::element<0>(step), bplg::element<1>(step)};
  }
  template <class V>
  BPLG_FN Affine<V> merge(Affine<V>& left, const Affine<V>& right, bplg::detail::Cut /*cut*/) const {
    const Affine<V> memo = left;
    left = {right.slope * memo.slope, right.slope * memo.offset + right.offset};
    return memo;
  }
  template <class V>
  BPLG_FN V root(Affine<V>& /*all*/, bplg::Size /*length*/) const {
    return V(seed);
  }
  template <class V>
  BPLG_FN V split(V& state, const Affine<V>& left, bplg::detail::Cut /*cut*/) const {
    return left.slope * state + left.offset;
  }
  template <class V>
  BPLG_FN V leave(const bplg::Tuple<V, V>& /*step*/, const V& state) const {
    return state;
  }
};

// y = x − mean(x). The mean is merged by the sizes of the cuts. A line with an |y| over `limit` is left
// pending or, by the `last` operator, filled with −1. Other lines get the code `name_code`.
struct Centre {
  using Network = bplg::detail::Tree;
  double scale, limit;
  int name_code;
  bool last;

  static constexpr int refused = 9;

  template <class V>
  BPLG_FN V enter(const V& x) const {
    return x * scale;
  }
  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }
  template <class V>
  BPLG_FN V merge(V& left, const V& right, bplg::detail::Cut cut) const {
    left =
        left + (right - left) * (static_cast<double>(cut.right) / static_cast<double>(cut.left + cut.right));
    return left;
  }
  template <class V>
  BPLG_FN V root(V& mean, bplg::Size /*length*/) const {
    return mean;
  }
  template <class V>
  BPLG_FN V split(V& mean, const V& /*memo*/, bplg::detail::Cut /*cut*/) const {
    return mean;
  }
  template <class V>
  BPLG_FN V leave(const V& x, const V& mean) const {
    return x - mean;
  }
  template <class V>
  BPLG_FN V check(const V& x, const V& mean) const {
    return bplg::abs(x - mean);
  }
  template <class V>
  BPLG_FN V combine(const V& a, const V& b) const {
    return bplg::max(a, b);
  }
  BPLG_FN bplg::detail::Verdict verdict(double /*mean*/, double furthest, bplg::Size /*length*/) const {
    if (furthest <= limit) return bplg::detail::Verdict::keep(name_code);
    return last ? bplg::detail::Verdict::blank(refused) : bplg::detail::Verdict::retry();
  }
  template <class V>
  BPLG_FN V blank(int /*code*/) const {
    return -1;
  }
};

}  // namespace tree_test
