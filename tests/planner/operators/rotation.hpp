// A user's operators, for plans that are built at run time.
#pragma once

#include <bplg/operator.hpp>

namespace user {

struct SumAndDifference {
  static constexpr const char* name = "hadamard";
  using Network = bplg::Merge<bplg::Halves>;

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], At /*at*/) const {
    const V first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  }
};

struct Times {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(V x, V factor) const {
    return x * factor;
  }
};

}  // namespace user
