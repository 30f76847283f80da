// A user's operator with a table, so that its plan owns device memory.
#pragma once

#include <bplg/operator.hpp>

namespace faults {

// y[i] = gains[i] · x[i]
struct Gain {
  using Network = bplg::Map;

  bplg::Table<float> gains;

  template <class V, class At>
  BPLG_FN V operator()(V x, const At& at) const {
    return x * at.load(gains, at.index);
  }
};

}  // namespace faults
