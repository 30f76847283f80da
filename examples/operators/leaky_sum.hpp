#pragma once

#include <bplg/operator.hpp>

// y[i] = keep[i] · y[i − 1] + x[i]
struct LeakySum {
  using Network = bplg::Tree;
  static constexpr bool causal = true;  // no y depends on what follows it, so a long line is read only once

  // A range of the line does y ↦ keep · y + sum to whatever came before it.
  template <class V>
  struct Range {
    V keep, sum;
  };

  // One value comes in from each zipped array.
  template <class V>
  BPLG_FN Range<V> enter(V keep, V x) const {
    return {keep, x};
  }

  // The up-sweep. A merge returns what its split will need.
  template <class V>
  BPLG_FN Range<V> start(Range<V> element) const {
    return element;
  }

  template <class V>
  BPLG_FN Range<V> merge(Range<V>& left, Range<V> right, bplg::Cut /*cut*/) const {
    const Range<V> saved = left;
    left = {right.keep * left.keep, apply(right, left.sum)};
    return saved;
  }

  // The down-sweep tells each range the y before it.
  template <class V>
  BPLG_FN V root(Range<V>& /*line*/, bplg::Size /*length*/) const {
    return V(0);
  }

  template <class V>
  BPLG_FN V split(V& before, Range<V> left, bplg::Cut /*cut*/) const {
    return apply(left, before);
  }

  template <class V>
  BPLG_FN V leave(Range<V> element, V before) const {
    return apply(element, before);
  }

  template <class V>
  static BPLG_FN V apply(Range<V> range, V y) {
    return range.keep * y + range.sum;
  }
};
