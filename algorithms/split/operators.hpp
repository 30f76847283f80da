// Between two real arrays and complex values.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

struct JoinParts {
  static constexpr const char* name = "join parts";
  using Network = Map;

  template <class V>
  BPLG_FN Complex<V> operator()(const V& re, const V& im) const {
    return {re, im};
  }
};

struct SplitParts {
  static constexpr const char* name = "split parts";
  using Network = Map;

  template <class V>
  BPLG_FN Tuple<V, V> operator()(const Complex<V>& z) const {
    return bplg::tuple(z.re, z.im);
  }
};

}  // namespace bplg::detail
