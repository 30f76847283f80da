// Three algorithms that are not Fourier transforms, written as a user would.
#pragma once

#include <bplg/operator.hpp>

namespace user {

struct Hadamard {
  using Network = bplg::Merge<bplg::Halves>;

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At /*at*/) const {
    const V first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  }
};

// A scan of affine maps: y[i] = a[i] y[i − 1] + b[i], from y[−1] = start.
struct Recurrence {
  using Network = bplg::Merge<bplg::Halves>;

  template <class V>
  struct State {
    V gain, offset;              // of the prefix
    V total_gain, total_offset;  // of the whole part
  };

  float start;

  template <class V>
  bplg::Tuple<V, V> identity() const {
    return bplg::tuple(V(1), V(0));
  }

  template <class V>
  BPLG_FN State<V> enter(V a, V b) const {
    return {a, b, a, b};
  }

  template <class V>
  BPLG_FN V leave(State<V> s) const {
    return s.gain * start + s.offset;
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], At /*at*/) const {
    s[1].offset = s[1].gain * s[0].total_offset + s[1].offset;
    s[1].gain = s[1].gain * s[0].total_gain;
    s[0].total_offset = s[1].total_offset = s[1].total_gain * s[0].total_offset + s[1].total_offset;
    s[0].total_gain = s[1].total_gain = s[1].total_gain * s[0].total_gain;
  }
};

// Parallel cyclic reduction of rows a x[i − s] + x[i] + c x[i + s] = d.
struct Reduction {
  using Network = bplg::Stencil<bplg::Everywhere>;

  template <class V>
  struct Row {
    V a, c, d;
  };

  template <class S>
  BPLG_FN S boundary() const {
    return {0, 0, 0};
  }

  template <class V>
  BPLG_FN Row<V> enter(V lower, V diagonal, V upper, V right) const {
    return {lower / diagonal, upper / diagonal, right / diagonal};
  }

  template <class V>
  BPLG_FN V leave(Row<V> row) const {
    return row.d;
  }

  template <class V, class At>
  BPLG_FN Row<V> operator()(Row<V> left, Row<V> self, Row<V> right, At /*at*/) const {
    return enter<V>(-self.a * left.a, 1 - self.a * left.c - self.c * right.a, -self.c * right.c,
                    self.d - self.a * left.d - self.c * right.d);
  }
};

}  // namespace user
