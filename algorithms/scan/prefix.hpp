// A scan as a merge of halves. Each element of a finished part knows its prefix within the part, and the
// part's total. Merging puts the total of the first half before every prefix of the second.
#pragma once

#include <bplg/algorithms/butterfly/reorder.hpp>

namespace bplg::detail {

struct Plus {
  template <class V>
  BPLG_FN V operator()(const V& earlier, const V& later) const {
    return earlier + later;
  }
};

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
    static_assert(valid<CallResult, Combine, decltype(value), decltype(value)>,
                  "bplg: scan needs `template <class V> V operator()(V earlier, V later) const`");
    return Scanned<decltype(as_one_value(x...))>{value, value};
  }

  template <class V>
  BPLG_FN V leave(const Scanned<V>& x) const {
    return x.prefix;
  }

  template <class V, class At>
  BPLG_FN void operator()(Scanned<V> (&x)[2], const At& /*at*/) const {
    x[1].prefix = combine(x[0].total, x[1].prefix);
    x[0].total = x[1].total = combine(x[0].total, x[1].total);
  }
};

}  // namespace bplg::detail
