// An FFT's error is relative to the whole image, and it spreads a NaN over all of it. So where its result is
// not finite, or so small that half of its digits may be lost, the window is summed after all.
#pragma once

#include <bplg/algorithms/convolve/weighted_sum.hpp>
#include <bplg/core/floating.hpp>

namespace bplg::detail::imaging {

// Makes those results NaN.
template <class T>
struct Doubt {
  static constexpr const char* name = "doubt";
  using Network = Map;

  T least;  // of y² over the mean of x²

  template <class V>
  BPLG_FN V operator()(const V& y, const V& mean_square) const {
    const V bound = mean_square * least;
    return bplg::select(bplg::is_finite(y) && bplg::is_finite(bound) && y * y > bound, y,
                        V(not_a_number<T>()));
  }
};

// On the image and those results.
template <class T>
struct Repair {
  static constexpr const char* name = "repair";
  using Network = Window<>;

  template <class V>
  struct State {
    V given, sum;
    bool summed;
  };

  WeightedSum<T> window;

  template <class V>
  BPLG_FN State<V> start(const Tuple<V, V>& centre) const {
    return {element<1>(centre), V(0), false};
  }
  template <class V>
  BPLG_FN auto unfinished(const State<V>& state) const {
    return bplg::is_nan(state.given) && !state.summed;
  }
  template <class V, class At>
  BPLG_FN State<V> fold(const State<V>& state, const Tuple<V, V>& x, int tap, const At& at) const {
    return {state.given, window.fold(state.sum, element<0>(x), tap, at), state.summed};
  }
  template <class V>
  BPLG_FN State<V> review(const State<V>& state) const {
    return {bplg::select(bplg::is_nan(state.given), state.sum, state.given), V(0), true};
  }
  template <class V>
  BPLG_FN V leave(const State<V>& state) const {
    return state.given;
  }
};

}  // namespace bplg::detail::imaging
