#pragma once

#include <bplg/operator.hpp>

// A linear layer with 2 N log₂ N weights: each node multiplies its pair by a 2 × 2 matrix of its own.
struct ButterflyLayer {
  using Network = bplg::Merge<bplg::Halves>;

  // Of shape (stages, 4, N / 2). Neighbouring nodes read neighbouring entries, which suits both devices.
  bplg::Table<float> weights;

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At at) const {
    const bplg::Size nodes = at.length / 2;
    const auto first = at.stage * 4 * nodes + at.group * at.span + at.index;
    const V upper = x[0] * at.load(weights, first) + x[1] * at.load(weights, first + nodes);
    x[1] = x[0] * at.load(weights, first + 2 * nodes) + x[1] * at.load(weights, first + 3 * nodes);
    x[0] = upper;
  }
};
