// H(2L) = [H(L) H(L); H(L) −H(L)]: the transforms of two halves merge into their sum and their difference.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

template <class T>
struct WalshHadamard {
  static constexpr const char* name = "wht";
  using Network = Merge<Halves>;

  T scale;

  template <class V>
  BPLG_FN V leave(const V& x) const {
    return x * scale;
  }

  template <class V, class At>
  BPLG_FN void operator()(V (&x)[2], const At& /*at*/) const {
    const V first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  }
};

}  // namespace bplg::detail
