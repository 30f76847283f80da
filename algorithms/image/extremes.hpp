// The least and the greatest value under a footprint. A NaN there gives NaN.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

template <bool Greatest>
struct Extremum {
  template <class V>
  BPLG_FN V operator()(const V& a, const V& b) const {
    const V best = Greatest ? bplg::max(a, b) : bplg::min(a, b);
    if constexpr (is_floating<LaneOf<V>>)
      return bplg::select(bplg::is_nan(b), b, best);
    else
      return best;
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

  // For floats it also sums the size of the best so far. Sizes cannot cancel, so only a NaN gives NaN.
  template <class V>
  BPLG_FN auto start(const V& /*centre*/) const {
    if constexpr (is_floating<T>)
      return bplg::tuple(V(identity), V(0));
    else
      return V(identity);
  }
  template <class State, class V>
  BPLG_FN State fold(const State& state, const V& x, int /*tap*/) const {
    if constexpr (is_floating<T>) {
      const V best = Greatest ? bplg::max(x, state.first) : bplg::min(x, state.first);  // x if that is NaN
      return bplg::tuple(best, V(element<1>(state) + bplg::abs(best)));
    } else {
      return Extremum<Greatest>{}(state, x);
    }
  }
  template <class State>
  BPLG_FN auto leave(const State& state) const {
    if constexpr (is_floating<T>)
      return bplg::select(bplg::is_nan(element<1>(state)), element<1>(state), state.first);
    else
      return state;
  }
};

// Each tap is first raised by its height.
template <class T, bool Greatest>
struct RaisedExtremum : FlatExtremum<T, Greatest> {
  Table<T> heights;

  template <class State, class V, class At>
  BPLG_FN State fold(const State& state, const V& x, int tap, const At& at) const {
    return FlatExtremum<T, Greatest>::fold(state, V(x + at.load(heights, tap)), tap);
  }
};

}  // namespace bplg::detail::imaging
