// Scans and reductions with any associative function, as Trees. None assumes that the function commutes.
#pragma once

#include <bplg/network/operator_traits.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail {

// Integers wrap around, which only unsigned ones may.
struct Plus {
  template <class V>
  BPLG_FN V operator()(const V& earlier, const V& later) const {
    using T = LaneOf<V>;
    if constexpr (one_of<T, int, long, long long> && !is_complex<V>) {
      using Unsigned = Conditional<sizeof(T) == 4, unsigned, unsigned long long>;
      return bplg::convert<T>(bplg::convert<Unsigned>(earlier) + bplg::convert<Unsigned>(later));
    } else {
      return earlier + later;
    }
  }
};

struct Times {
  template <class V>
  BPLG_FN V operator()(const V& earlier, const V& later) const {
    return earlier * later;
  }
};

// The larger or the smaller. A NaN wins, as in NumPy.
struct Extreme {
  bool largest;

  template <class V>
  BPLG_FN V operator()(const V& earlier, const V& later) const {
    return bplg::select((largest ? earlier < later : later < earlier) || bplg::is_nan(later), later, earlier);
  }
};

template <class Combine, class V>
BPLG_FN V combined(const Combine& combine, const V& earlier, const V& later) {
  static_assert(valid<CallResult, Combine, V, V>,
                "bplg: scan and reduce need `template <class V> V operator()(V earlier, V later) const`");
  return combine(earlier, later);
}

// It needs no identity, because a range's context is the result at its own first element.
template <class Combine>
struct InclusiveScan {
  using Network = Tree;
  static constexpr bool causal = true;

  Combine combine;

  template <class V>
  struct Range {
    V first, rest;  // a range of one element has no rest
  };

  template <class V>
  BPLG_FN Range<V> start(const V& x) const {
    return {x, x};
  }

  // Saves what leads from the left part's first result to the right part's.
  template <class V>
  BPLG_FN V merge(Range<V>& left, const Range<V>& right, Cut cut) const {
    const V between = cut.left == 1 ? right.first : combined(combine, left.rest, right.first);
    left.rest = cut.right == 1 ? between : combined(combine, between, right.rest);
    return between;
  }

  template <class V>
  BPLG_FN V root(Range<V>& line, Size /*length*/) const {
    return line.first;
  }

  template <class V>
  BPLG_FN V split(V& result, const V& between, Cut /*cut*/) const {
    return combined(combine, result, between);
  }

  template <class V>
  BPLG_FN V leave(const V& /*x*/, const V& result) const {
    return result;
  }
};

// Blelloch's own: a range's context is all that comes before it, starting from the identity.
template <class Combine, class Value>
struct SeededScan {
  using Network = Tree;
  static constexpr bool causal = true;

  Combine combine;
  Value identity;
  bool exclusive;

  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }

  template <class V>
  BPLG_FN V merge(V& left, const V& right, Cut /*cut*/) const {
    const V saved = left;
    left = combined(combine, saved, right);
    return saved;
  }

  template <class V>
  BPLG_FN V root(V& total, Size /*length*/) const {
    V seed = total;
    static_for<Members<V>::count>([&](auto member) BPLG_INLINE {
      constexpr int m = decltype(member)::value;
      assign(Members<V>::template get<m>(seed), Members<Value>::template get<m>(identity));
    });
    return seed;
  }

  template <class V>
  BPLG_FN V split(V& before, const V& left, Cut /*cut*/) const {
    return combined(combine, before, left);
  }

  template <class V>
  BPLG_FN V leave(const V& x, const V& before) const {
    return exclusive ? before : combined(combine, before, x);
  }

 private:
  template <class To, class From>
  static BPLG_FN void assign(To& to, const From& from) {
    to = as<To>(from);
  }
};

template <class Combine>
struct Reduction {
  using Network = Tree;

  Combine combine;

  template <class V>
  BPLG_FN V start(const V& x) const {
    return x;
  }

  template <class V>
  BPLG_FN void merge(V& left, const V& right, Cut /*cut*/) const {
    left = combined(combine, left, right);
  }

  template <class V>
  BPLG_FN V root(V& total, Size /*length*/) const {
    return total;
  }
};

}  // namespace bplg::detail
