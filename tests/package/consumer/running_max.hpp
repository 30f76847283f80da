// A user's operator: y[i] = max(x[0], ..., x[i]).
#pragma once

#include <bplg/operator.hpp>

struct RunningMax {
  using Network = bplg::Merge<bplg::Halves>;
  template <class V>
  struct State {
    V prefix, total;
  };

  template <class V>
  BPLG_FN State<V> enter(V x) const {
    return {x, x};
  }
  template <class V>
  BPLG_FN V leave(State<V> s) const {
    return s.prefix;
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], At) const {
    s[1].prefix = bplg::max(s[0].total, s[1].prefix);
    s[0].total = s[1].total = bplg::max(s[0].total, s[1].total);
  }
};
