#pragma once

#include <bplg/operator.hpp>

namespace user {

struct Functions {
  using Network = bplg::Map;

  template <class V>
  BPLG_FN auto operator()(V x, V y) const {
    return bplg::tuple(bplg::floor(x), bplg::round(x), bplg::tanh(x), bplg::pow(x, y), bplg::atan2(x, y));
  }
};

}  // namespace user
