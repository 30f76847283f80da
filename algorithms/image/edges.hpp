// An edge is where the square of Sobel's gradient passes a limit, and peaks along an axis.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// 64 times the square of the gradient, which for an image of integers is exact.
struct EdgeStrength {
  static constexpr const char* name = "edge_strength";
  using Network = Window<3, 3>;

  bool horizontal, vertical;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    const auto down = (x(1, -1) - x(-1, -1)) + (x(1, 1) - x(-1, 1)) + (x(1, 0) - x(-1, 0)) * 2;
    const auto across = (x(-1, 1) - x(-1, -1)) + (x(1, 1) - x(1, -1)) + (x(0, 1) - x(0, -1)) * 2;
    return !vertical ? down * down : !horizontal ? across * across : down * down + across * across;
  }
};

struct Quotient {
  static constexpr const char* name = "divide";
  using Network = Map;

  template <class V>
  BPLG_FN V operator()(const V& a, const V& b) const {
    return a / b;
  }
};

// On the strength, and a level of which the limit is a multiple.
template <class T>
struct EdgePeaks {
  static constexpr const char* name = "edge_peaks";
  using Network = Window<3, 3>;

  T multiple;
  int thins;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    const auto centre = x(0, 0);
    const auto tops = [&](int dy, int dx) BPLG_INLINE {
      return centre.first > x(dy, dx).first && centre.first > x(-dy, -dx).first;
    };
    return centre.first > element<1>(centre) * multiple && (tops(0, 1) || tops(1, 0) || thins == 0);
  }
};

}  // namespace bplg::detail::imaging
