// An operator that the build does not embed.
#pragma once

#include <bplg/operator.hpp>

namespace user {

struct ByHand {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return x + 1;
  }
};

}  // namespace user
