// A scan as a merge of halves, which can share a kernel with other networks. Each element of a finished part
// knows its prefix within the part, and the part's total. Merging puts the total of the first half before
// every prefix of the second.
#pragma once

#include <bplg/algorithms/scan/general.hpp>

namespace bplg::detail {

template <class V>
struct Scanned {
  V prefix, total;
};

template <class Combine>
struct Prefix {
  static constexpr const char* name = "scan";
  using Network = Merge<Halves>;

  Combine combine;

  // Any value will do: what follows the last element is in none of the prefixes.
  template <class V>
  V identity() const {
    return V{};
  }

  template <class... V>
  BPLG_FN auto enter(const V&... x) const {
    const auto value = as_one_value(x...);
    return Scanned<decltype(as_one_value(x...))>{value, value};
  }

  template <class V>
  BPLG_FN V leave(const Scanned<V>& x) const {
    return x.prefix;
  }

  template <class V, class At>
  BPLG_FN void operator()(Scanned<V> (&x)[2], const At& /*at*/) const {
    x[1].prefix = combined(combine, x[0].total, x[1].prefix);
    x[0].total = x[1].total = combined(combine, x[0].total, x[1].total);
  }
};

}  // namespace bplg::detail
