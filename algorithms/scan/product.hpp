// The product of floating-point numbers, as mantissa · 2^exponent. A plain one could overflow in one part of
// a line and be zero in another, and give NaN where a loop from the left gives 0.
#pragma once

#include <bplg/core/floating.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail {

// |x|, or within a factor of two of it.
template <class V>
BPLG_FN auto rough_size(const V& x) {
  if constexpr (is_complex<V>) {
    return bplg::max(bplg::abs(x.re), bplg::abs(x.im));
  } else {
    return bplg::abs(x);
  }
}

struct ProductReduction {
  using Network = Tree;

  template <class V>
  using Exponent = Conditional<sizeof(LaneOf<V>) == 4, int, long long>;
  template <class V>
  static constexpr int bias = sizeof(LaneOf<V>) == 4 ? 127 : 1023;
  template <class V>
  static constexpr int fraction_bits = sizeof(LaneOf<V>) == 4 ? 23 : 52;

  template <class V>
  struct Scaled {
    V mantissa;
    Like<V, Exponent<V>> exponent;
  };

  template <class V>
  BPLG_FN Scaled<V> start(const V& x) const {
    const auto scale = unit_scale(rough_size(x));
    return {x * scale, Exponent<V>{bias<V>} - (with_bits_of<Exponent<V>>(scale) >> int{fraction_bits<V>})};
  }

  template <class V>
  BPLG_FN void merge(Scaled<V>& left, const Scaled<V>& right, Cut /*cut*/) const {
    constexpr Exponent<V> most = Exponent<V>{1}
                                 << (8 * sizeof(Exponent<V>) - 3);  // so that no sum wraps around
    const Scaled<V> product = start(left.mantissa * right.mantissa);
    left = {product.mantissa,
            bplg::max(bplg::min(left.exponent + right.exponent + product.exponent, +most), -most)};
  }

  // Three factors reach past either end of the range.
  template <class V>
  BPLG_FN V root(Scaled<V>& line, Size /*length*/) const {
    using E = Exponent<V>;
    V result = line.mantissa;
    auto rest = line.exponent;
    BPLG_UNROLL
    for (int factor = 0; factor < 3; ++factor) {
      const auto part = bplg::max(bplg::min(rest, E{bias<V>}), E{1 - bias<V>});
      result = result * with_bits_of<LaneOf<V>>((part + E{bias<V>}) << int{fraction_bits<V>});
      rest = rest - part;
    }
    return result;
  }
};

}  // namespace bplg::detail
