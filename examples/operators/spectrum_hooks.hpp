#pragma once

#include <bplg/operator.hpp>

// A load hook. It asks for the position, to find its entry of the table.
struct Window {
  using Network = bplg::Map;

  bplg::Table<float> taper;

  template <class V, class At>
  BPLG_FN V operator()(V x, At at) const {
    return x * at.load(taper, at.index);
  }
};

// A store hook. It changes the type, so only half as many bytes are written.
struct Power {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(bplg::Complex<V> z) const {
    return z.re * z.re + z.im * z.im;
  }
};
