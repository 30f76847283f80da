#pragma once

#include <bplg/operator.hpp>

struct Hadamard {
  // Which elements meet: element k of one finished half meets element k of the other.
  using Network = bplg::Merge<bplg::Halves>;

  // What happens when they do. V is a float on the GPU, and a SIMD pack of floats on the CPU.
  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At /*at*/) const {
    const V first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  }
};
