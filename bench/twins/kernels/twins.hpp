#pragma once

#include <bplg/operator.hpp>

namespace twins {

struct Times {
  using Network = bplg::Map;

  template <class V, class W>
  BPLG_FN V operator()(V x, W w) const {
    return x * w;
  }
};

struct Hold {
  template <class V>
  BPLG_FN V operator()(V earlier, V later) const {
    return bplg::select(later < 0, earlier, later);
  }
};

struct Laplacian {
  using Network = bplg::Window<3, 3>;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    return x(-1, 0) + x(1, 0) + x(0, -1) + x(0, 1) - 4 * x(0, 0);
  }
};

}  // namespace twins
