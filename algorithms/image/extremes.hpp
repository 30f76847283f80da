// The least and the greatest value under a footprint. A NaN there gives NaN.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

template <bool Greatest>
struct Extremum {
  template <class V>
  BPLG_FN V operator()(const V& a, const V& b) const {
    const V best = Greatest ? bplg::max(a, b) : bplg::min(a, b);
    if constexpr (is_floating<LaneOf<V>>) return bplg::select(bplg::is_nan(b), b, best);
    else return best;
  }
  template <class V>
  BPLG_FN V finish(const V& x) const {
    return x;
  }
};

template <class T, bool Greatest>
struct FlatExtremum {
  static constexpr const char* name = Greatest ? "dilate" : "erode";
  using Network = Window<>;

  T identity;

  template <class V>
  BPLG_FN V start(const V& /*centre*/) const {
    return V(identity);
  }
  template <class V>
  BPLG_FN V fold(const V& best, const V& x, int /*tap*/) const {
    return Extremum<Greatest>{}(best, x);
  }
};

// Each tap is first raised by its height.
template <class T, bool Greatest>
struct RaisedExtremum : FlatExtremum<T, Greatest> {
  Table<T> heights;

  template <class V, class At>
  BPLG_FN V fold(const V& best, const V& x, int tap, const At& at) const {
    return Extremum<Greatest>{}(best, V(x + at.load(heights, tap)));
  }
};

}  // namespace bplg::detail::imaging
