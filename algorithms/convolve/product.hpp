// The convolution theorem's product. The filter's spectrum rides along.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

struct SpectralProduct {
  static constexpr const char* name = "multiply";
  using Network = Map;

  template <class V, class W>
  BPLG_FN Complex<V> operator()(const Complex<V>& signal, const Complex<W>& filter) const {
    return signal * filter;
  }
};

}  // namespace bplg::detail
