// The operators whose output depends on one element of each input.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

template <class T>
struct Lookup {
  static constexpr const char* name = "lookup";
  using Network = Map;

  Table<T> table;

  template <class V, class At>
  BPLG_FN auto operator()(const V& x, const At& at) const {
    return at.load(table, x);
  }
};

// y = bottom + height · t^gamma, where t = (x − low) / width is clipped to [0, 1].
template <class T, bool Curved>
struct Adjust {
  static constexpr const char* name = "adjust";
  using Network = Map;

  T low, high, per_width, bottom, height, gamma;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    const V t = (bplg::min(bplg::max(x, V(low)), V(high)) - low) * per_width;
    if constexpr (Curved)
      return bottom + height * bplg::pow(t, gamma);
    else
      return bottom + height * t;
  }
};

inline constexpr int most_terms = 4;

template <class T>
struct Combination {
  static constexpr const char* name = "linear_combination";
  using Network = Map;

  T weights[most_terms], offset;

  template <class V, class... Rest>
  BPLG_FN V operator()(const V& first, const Rest&... rest) const {
    V sum = first * weights[0] + offset;
    [[maybe_unused]] int k = 0;
    ((sum = sum + rest * weights[++k]), ...);
    return sum;
  }
};

}  // namespace bplg::detail::imaging
