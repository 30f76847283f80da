// The Maps on either side of a Tree, fused into its load and its store.
#pragma once

#include <bplg/network/operator_traits.hpp>

namespace bplg::detail {

struct NoHook {
  template <class V, class All, class Position>
  BPLG_FN V operator()(const V& x, const All& /*all*/, const Position& /*at*/) const {
    return x;
  }
};

// A Map, after the `Earlier` ones. The arrays that ride along it are the members `Beside` of all the inputs.
template <class Earlier, class Op, int... Beside>
struct Hook {
  Earlier earlier;
  Op op;

  template <class V, class All, class Position>
  BPLG_FN auto operator()(const V& x, const All& all, const Position& at) const {
    return apply_map(op, earlier(x, all, at), at, Members<All>::template get<Beside>(all)...);
  }
};

// An operator whose first `Inputs` values go through `Load`, and whose results go through `Store`.
template <class Op, int Inputs, class Load, class Store>
struct Hooked : Op {
  Load load_hook;
  Store store_hook;
};

template <class Op>
inline constexpr bool is_hooked = false;
template <class Op, int Inputs, class Load, class Store>
inline constexpr bool is_hooked<Hooked<Op, Inputs, Load, Store>> = true;

template <class All, int... I>
BPLG_FN auto first_members(const All& all, Indices<I...> /*members*/) {
  return as_one_value(Members<All>::template get<I>(all)...);
}

template <class Op, class All, class Position>
BPLG_FN All load_hook(const Op& /*op*/, const All& all, const Position& /*at*/) {
  return all;
}
template <class Op, int Inputs, class Load, class Store, class All, class Position>
BPLG_FN auto load_hook(const Hooked<Op, Inputs, Load, Store>& op, const All& all, const Position& at) {
  return op.load_hook(first_members(all, IndicesTo<Inputs>{}), all, at);
}

template <class Op, class V, class All, class Position>
BPLG_FN auto store_hook(const Op& op, const V& result, const All& all, const Position& at) {
  if constexpr (is_hooked<Op>) {
    return op.store_hook(result, all, at);
  } else {
    return result;
  }
}

}  // namespace bplg::detail
