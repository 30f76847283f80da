// The convolution theorem's product: of two spectra, or of the inputs themselves if no axis is transformed.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

struct Product {
  static constexpr const char* name = "multiply";
  using Network = Map;

  template <class V, class W>
  BPLG_FN auto operator()(const V& signal, const W& filter) const {
    return signal * filter;
  }
};

}  // namespace bplg::detail
