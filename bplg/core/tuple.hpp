// One value from each of several arrays: what `zip` loads, and what an operator returns to fill several.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

/// One value from each of several arrays: what a `zip` loads, and what an operator returns to fill several
/// outputs.
template <class First, class... Rest>
struct Tuple {
  First first;
  Tuple<Rest...> rest;
};

template <class Last>
struct Tuple<Last> {
  Last first;
};

/// Make a tuple, and get its element `I`.
template <class First, class... Rest>
BPLG_FN Tuple<First, Rest...> tuple(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, bplg::tuple(rest...)};
  }
}
template <int I, class AnyTuple>
BPLG_FN auto& element(AnyTuple& values) {
  if constexpr (I == 0) {
    return values.first;
  } else {
    return bplg::element<I - 1>(values.rest);
  }
}
template <int I, class... T>
BPLG_FN auto element(const Tuple<T...>&& values) {
  return bplg::element<I>(values);
}

namespace detail {

// The members of a Tuple; any other type is its own only member.
template <class T>
struct Members {
  using Types = List<T>;
  static constexpr int count = 1;
  template <int I, class Value>
  static BPLG_FN auto& get(Value& value) {
    return value;
  }
};
template <class... T>
struct Members<Tuple<T...>> {
  using Types = List<T...>;
  static constexpr int count = sizeof...(T);
  template <int I, class Value>
  static BPLG_FN auto& get(Value& value) {
    return bplg::element<I>(value);
  }
};

template <class T>
BPLG_FN T copy_of(const T& value);
template <class T, int I>
using MemberOf = decltype(detail::copy_of(Members<T>::template get<I>(some<T&>())));

// One value as it is, and several as a Tuple.
template <class First, class... Rest>
BPLG_FN auto as_one_value(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return bplg::tuple(first, rest...);
  }
}

template <class... T>
using OneValue = decltype(as_one_value(some<T>()...));

}  // namespace detail
}  // namespace bplg
