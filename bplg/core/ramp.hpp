// An index that rises evenly from lane to lane: base + step · min(lane, last). Host only.
//
// Sums, and products with a scalar, stay ramps: they cost scalar arithmetic, and a table can be read at a
// ramp without a gather. Anything else makes it a pack. Lanes past `last` hold no data of their own and
// repeat that lane's index, so that they read nothing that it does not.
#pragma once

#include <bplg/core/pack.hpp>

namespace bplg::detail {

// Lanes need not lie in order. `swapped` exchanges the middle two quarters of a pack, as AVX2 does when it
// takes pairs apart at the least cost. It is its own inverse.
constexpr int lane_order(int lane, int lanes, bool swapped) {
  const int quarter = 4 * lane / lanes;
  return !swapped || quarter % 3 == 0 ? lane : lane + (quarter == 1 ? lanes : -lanes) / 4;
}

template <int W, bool Swapped>
struct LaneOrder {
  static constexpr int lane(int l) { return lane_order(l, W, Swapped); }
};

template <int W, bool Swapped = false>
struct Ramp {
  static constexpr bool swapped = Swapped;

  Size base, step;
  int last = W - 1;

  template <class T>
  BPLG_FN operator Pack<T, W>() const {  // NOLINT(google-explicit-constructor): as an integer converts
    // Narrow integers wrap as the whole index would, and spare the 64-bit lanes.
    using Integer = Conditional<is_integer<T> && sizeof(T) <= 4, unsigned, Size>;
    return Pack<Integer, W>(offsets()) * static_cast<Integer>(step) + static_cast<Integer>(base);
  }

  BPLG_FN Size operator[](int lane) const {
    const int position = lane_order(lane, W, Swapped);
    return base + step * (position < last ? position : last);
  }
  BPLG_FN Ramp operator-() const { return {-base, -step, last}; }
  BPLG_FN Pack<Size, W> operator~() const { return ~Pack<Size, W>(*this); }

  BPLG_FN Pack<int, W> offsets() const {
    const auto numbers = Pack<int, W>::lane_numbers();
    const auto lanes = shuffle<LaneOrder<W, Swapped>>(numbers, numbers, IndicesTo<W>{});
    return last == W - 1 ? lanes : blend(lanes < last, lanes, Pack<int, W>(last));
  }
};

template <int W, bool S>
struct LaneFacts<Ramp<W, S>> : LaneFacts<Pack<Size, W>> {};
template <int W, bool S>
inline constexpr bool is_lanes<Ramp<W, S>> = true;

template <class T>
inline constexpr bool is_ramp = false;
template <int W, bool S>
inline constexpr bool is_ramp<Ramp<W, S>> = true;

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator+(const Ramp<W, S>& a, const I& b) {
  return {a.base + static_cast<Size>(b), a.step, a.last};
}

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator+(const I& a, const Ramp<W, S>& b) {
  return b + a;
}

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator-(const Ramp<W, S>& a, const I& b) {
  return {a.base - static_cast<Size>(b), a.step, a.last};
}

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator-(const I& a, const Ramp<W, S>& b) {
  return -b + a;
}

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator*(const Ramp<W, S>& a, const I& b) {
  return {a.base * static_cast<Size>(b), a.step * static_cast<Size>(b), a.last};
}

template <int W, bool S, class I, class = If<is_integer<I>>>
BPLG_FN Ramp<W, S> operator*(const I& a, const Ramp<W, S>& b) {
  return b * a;
}

// The ramps of one position share their `last`.
template <int W, bool S>
BPLG_FN Ramp<W, S> operator+(const Ramp<W, S>& a, const Ramp<W, S>& b) {
  return {a.base + b.base, a.step + b.step, a.last};
}

template <int W, bool S>
BPLG_FN Ramp<W, S> operator-(const Ramp<W, S>& a, const Ramp<W, S>& b) {
  return a + -b;
}

// Against a scalar, a ramp compares its offsets with the lane where it reaches that scalar: in 32 bits,
// since all lanes outside the pack are alike.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define BPLG_RAMP_COMPARISON(op)                                                                \
  template <int W, bool S, class I, class = If<is_integer<I>>>                                  \
  BPLG_FN Mask<4, W> operator op(const Ramp<W, S>& a, const I& b) {                             \
    if (a.step != 1 && a.step != -1) return Pack<Size, W>(a) op Pack<Size, W>(b);               \
    const Size gap = static_cast<Size>(b) - a.base;                                             \
    if (a.step < 0) return -a.offsets() op static_cast<int>(gap > 0 ? 1 : gap < -W ? -W : gap); \
    return a.offsets() op static_cast<int>(gap < 0 ? -1 : gap > W ? W : gap);                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

BPLG_RAMP_COMPARISON(==)
BPLG_RAMP_COMPARISON(!=)
BPLG_RAMP_COMPARISON(<)
BPLG_RAMP_COMPARISON(<=)
BPLG_RAMP_COMPARISON(>)
BPLG_RAMP_COMPARISON(>=)

#undef BPLG_RAMP_COMPARISON

}  // namespace bplg::detail
