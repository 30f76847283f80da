// A convolution term by term:  y[i] = Σ weights[last − t] · x[i + tap t].
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

template <class T>
struct WeightedSum {
  static constexpr const char* name = "weighted_sum";
  using Network = Window<>;

  Table<T> weights;
  Size last = weights.size() - 1;

  template <class V>
  BPLG_FN V start(const V& /*centre*/) const {
    return V(0);
  }

  template <class V, class At>
  BPLG_FN V fold(const V& sum, const V& x, int tap, const At& at) const {
    return sum + x * at.load(weights, last - tap);
  }
};

}  // namespace bplg::detail
