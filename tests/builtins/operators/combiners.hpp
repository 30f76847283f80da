// Associative operators that do not commute.
#pragma once

#include <bplg/operator.hpp>

namespace user {

// (a, b) is the map x ↦ a x + b, and the later map is applied to the result of the earlier.
struct Compose {
  template <class V>
  BPLG_FN bplg::Tuple<V, V> operator()(const bplg::Tuple<V, V>& earlier,
                                       const bplg::Tuple<V, V>& later) const {
    const V gain = bplg::element<0>(later);
    return bplg::tuple(gain * bplg::element<0>(earlier),
                       gain * bplg::element<1>(earlier) + bplg::element<1>(later));
  }
};

// The latest value that is not `missing`.
struct Hold {
  float missing;

  float identity() const { return missing; }

  template <class V>
  BPLG_FN V operator()(const V& earlier, const V& later) const {
    return bplg::select(later == missing, earlier, later);
  }
};

}  // namespace user
