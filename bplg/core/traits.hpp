// The few pieces of <type_traits> and <utility> that device code needs.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg::detail {

template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <bool Condition, class A, class B>
struct Choose {
  using Type = A;
};
template <class A, class B>
struct Choose<false, A, B> {
  using Type = B;
};
template <bool Condition, class A, class B>
using Conditional = typename Choose<Condition, A, B>::Type;

template <class...>
using Void = void;

template <class>
inline constexpr bool never = false;

// A value of T, for unevaluated expressions.
template <class T>
BPLG_FN T some();

// Whether Expression<Arguments...> is well-formed.
template <class Enable, template <class...> class Expression, class... Arguments>
struct Detector {
  static constexpr bool value = false;
};
template <template <class...> class Expression, class... Arguments>
struct Detector<Void<Expression<Arguments...>>, Expression, Arguments...> {
  static constexpr bool value = true;
};
template <template <class...> class Expression, class... Arguments>
inline constexpr bool valid = Detector<void, Expression, Arguments...>::value;

template <class... Types>
struct List {};

template <int N>
struct Int {
  static constexpr int value = N;
};

template <int... I>
struct Indices {};
template <int N, int... I>
struct CountTo : CountTo<N - 1, N - 1, I...> {};
template <int... I>
struct CountTo<0, I...> {
  using Type = Indices<I...>;
};
template <int N>
using IndicesTo = typename CountTo<N>::Type;

template <class F, int... I>
BPLG_FN void for_indices(F&& f, Indices<I...> /*indices*/) {
  (f(Int<I>{}), ...);
}

// Calls f(Int<0>) … f(Int<N − 1>): a loop whose counter can be a template argument.
template <int N, class F>
BPLG_FN void static_for(F&& f) {
  for_indices(f, IndicesTo<N>{});
}

}  // namespace bplg::detail
