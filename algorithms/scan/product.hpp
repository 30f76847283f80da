// The product of floating-point numbers, as (mantissa + error) · 2^exponent. A plain one could overflow in
// one part of a line and be zero in another, and give NaN where a loop from the left gives 0. And without the
// error, its n roundings would add up, to as much as n ε where the factors are near 1.
#pragma once

#include <bplg/algorithms/scan/sum.hpp>
#include <bplg/core/floating.hpp>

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
    V mantissa, error;
    Like<V, Exponent<V>> exponent;
  };

  template <class V, class Scale>
  static BPLG_FN auto exponent_lost(const Scale& scale) {
    return Exponent<V>{bias<V>} - (with_bits_of<Exponent<V>>(scale) >> int{fraction_bits<V>});
  }

  // A mantissa, whose parts are under 4, on so coarse a grid that the product of two is exact, even if they
  // are complex. So finding an error needs no fused multiply-add, and is not upset by one.
  template <class V>
  static BPLG_FN V leading(const V& mantissa) {
    if constexpr (is_complex<V>) {
      return {leading(mantissa.re), leading(mantissa.im)};
    } else {
      constexpr LaneOf<V> shift = sizeof(LaneOf<V>) == 4 ? 0x3p13 : 0x3p28;  // to multiples of 2^−9 or 2^−23
      return (mantissa + shift) - shift;
    }
  }

  template <class V>
  BPLG_FN Scaled<V> start(const V& x) const {
    const auto scale = unit_scale(rough_size(x));
    return {x * scale, as<V>(LaneOf<V>{0}), exponent_lost<V>(scale)};
  }

  template <class V>
  BPLG_FN void merge(Scaled<V>& left, const Scaled<V>& right, Cut /*cut*/) const {
    constexpr Exponent<V> most = Exponent<V>{1}
                                 << (8 * sizeof(Exponent<V>) - 3);  // so that no sum wraps around
    const V a = leading(left.mantissa), b = leading(right.mantissa);
    const V rest = a * (right.mantissa - b + right.error) +
                   (left.mantissa - a + left.error) * (right.mantissa + right.error);
    const V product = left.mantissa * right.mantissa;
    const auto scale = unit_scale(rough_size(product));
    const V mantissa = product * scale;
    left = {mantissa, (a * b * scale - mantissa) + rest * scale,
            bplg::max(bplg::min(left.exponent + right.exponent + exponent_lost<V>(scale), +most), -most)};
  }

  // Three factors reach past either end of the range.
  template <class V>
  BPLG_FN V root(Scaled<V>& line, Size /*length*/) const {
    using E = Exponent<V>;
    V result = line.mantissa + usable(line.error);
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
