// One axis of the Euclidean distance transform, after Felzenszwalb and Huttenlocher:
//
//   d[i] = min over j of  f[j] + h² (i − j)²
//
// is the lower envelope of parabolas, which one walk builds on a stack and a second reads off. f starts as 0
// on the background and ∞ elsewhere, and after every axis is the squared distance.
#pragma once

#include <bplg/core/floating.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// On f, or on f and the code of the nearest zero, which gains a digit j with each axis, or is −1 for none.
template <class T>
struct Envelope {
  static constexpr const char* name = "envelope";
  using Network = Serial<>;
  static constexpr bool branches = true;

  // It is lowest from `start` on.
  template <class V>
  struct State {
    V value;
    T vertex, start;
  };

  T h2;
  short is_first, is_last;

  static SerialShape shape(int length) { return {0, 0, 0, length}; }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    using V = typename Line::Value;
    int count = 0;
    State<V> top{};
    for (int j = 0; j < line.length; ++j) {
      State<V> next{line.read(j), static_cast<T>(j), 0};
      T& f = height(next.value);
      if (is_first ? f != 0 : !(f < infinity<T>())) continue;
      if constexpr (is_tuple<V>) element<1>(next.value) = element<1>(next.value) * line.length + j;
      for (; count > 0; top = line.state(count - 1)) {
        next.start =
            (f - height(top.value)) / (2 * h2 * (next.vertex - top.vertex)) + (next.vertex + top.vertex) / 2;
        if (next.start > top.start || --count == 0) break;
      }
      if (count == 0) next.start = -infinity<T>();
      line.state(count++) = top = next;
    }

    if (count == 0) {
      height(top.value) = infinity<T>();
      if constexpr (is_tuple<V>) element<1>(top.value) = -1;
    }
    for (int i = line.length - 1; i >= 0; --i) {
      while (count > 1 && top.start >= static_cast<T>(i)) top = line.state(--count - 1);
      const T gap = static_cast<T>(i) - top.vertex;
      V y = top.value;
      height(y) += h2 * gap * gap;
      if (is_last) height(y) = bplg::sqrt(height(y));
      line.write(i, y);
    }
  }

 private:
  template <class V>
  static BPLG_FN T& height(V& value) {
    return Members<V>::template get<0>(value);
  }
};

struct CodeDigit {
  static constexpr const char* name = "index";
  using Network = Map;

  Size weight, base;

  template <class V>
  BPLG_FN auto operator()(const V& code) const {
    return bplg::select(code < 0, V(-1), V(code / weight % base));
  }
};

}  // namespace bplg::detail::imaging
