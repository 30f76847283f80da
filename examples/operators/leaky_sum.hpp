#pragma once

#include <bplg/operator.hpp>

// y[i] = keep[i] · y[i − 1] + x[i]
struct LeakySum {
  using Network = bplg::Merge<bplg::Halves>;

  // A segment of the line does y ↦ keep · y + sum to whatever came before it.
  template <class V>
  struct Segment {
    V keep, sum;
  };

  // An element carries the segment from the start of its part to itself, and that of the whole part.
  template <class V>
  struct State {
    Segment<V> prefix, whole;
  };

  // With a pair of inputs to pad with, any length will do.
  static bplg::Tuple<float, float> identity() { return bplg::tuple(1.0F, 0.0F); }

  // One value comes in from each zipped array, and one goes out.
  template <class V>
  BPLG_FN State<V> enter(V keep, V x) const {
    return {{keep, x}, {keep, x}};
  }

  template <class V>
  BPLG_FN V leave(State<V> s) const {
    return s.prefix.sum;
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], At /*at*/) const {
    s[1].prefix = join(s[0].whole, s[1].prefix);
    s[0].whole = s[1].whole = join(s[0].whole, s[1].whole);
  }

  template <class V>
  static BPLG_FN Segment<V> join(Segment<V> earlier, Segment<V> later) {
    return {earlier.keep * later.keep, earlier.sum * later.keep + later.sum};
  }
};
