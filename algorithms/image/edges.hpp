// An edge is where the square of Sobel's gradient passes a limit, and peaks along an axis.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// 64 times the square of the gradient, which for an image of integers is exact. It is negative where the
// gradient points more down than across.
struct EdgeStrength {
  static constexpr const char* name = "edge_strength";
  using Network = Window<3, 3>;

  bool horizontal, vertical;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    const auto down = (x(1, -1) - x(-1, -1)) + (x(1, 1) - x(-1, 1)) + (x(1, 0) - x(-1, 0)) * 2;
    const auto across = (x(-1, 1) - x(-1, -1)) + (x(1, 1) - x(1, -1)) + (x(0, 1) - x(0, -1)) * 2;
    if (!vertical || !horizontal) return horizontal ? -(down * down) : across * across;
    const auto strength = down * down + across * across;
    return bplg::select(bplg::abs(down) > bplg::abs(across), -strength, strength);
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

// On the strength, and a level of which the limit is a multiple. A sharp step is equally strong on both of
// its sides, so along the gradient the last of equals is a peak too.
template <class T>
struct EdgePeaks {
  static constexpr const char* name = "edge_peaks";
  using Network = Window<3, 3>;

  T multiple;
  int thins;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    const auto centre = x(0, 0);
    const auto own = bplg::abs(centre.first);
    const auto tops = [&](int dy, int dx, const auto& is_along_gradient) BPLG_INLINE {
      const auto before = bplg::abs(x(-dy, -dx).first);
      return own > bplg::abs(x(dy, dx).first) && (own > before || (own == before && is_along_gradient));
    };
    return own > element<1>(centre) * multiple &&
           (tops(0, 1, centre.first > T{0}) || tops(1, 0, centre.first < T{0}) || thins == 0);
  }
};

}  // namespace bplg::detail::imaging
