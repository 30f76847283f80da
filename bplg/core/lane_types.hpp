// What is known of a value's lanes, whether it is a scalar, a SIMD pack, or a struct of either.
#pragma once

#include <bplg/core/complex.hpp>

namespace bplg {
namespace detail {

template <class T, class... Types>
inline constexpr bool one_of = (same<T, Types> || ...);

template <class T>
inline constexpr bool is_floating = one_of<T, float, double, long double>;
template <class T>
inline constexpr bool is_integer = one_of<T, bool, char, signed char, unsigned char, short, unsigned short,
                                          int, unsigned, long, unsigned long, long long, unsigned long long>;
template <class T>
inline constexpr bool is_number = is_floating<T> || is_integer<T>;

// `count` is 0 for a scalar.
template <class V>
struct LaneFacts {
  using Lane = V;
  static constexpr int count = 0;
  template <class T>
  using Like = T;
};
template <template <class> class Struct, class V>
struct LaneFacts<Struct<V>> : LaneFacts<V> {};

// The type in which an A meets a B.
template <class A, class B, class = void>
struct Mixing {};
template <class A, class B>
using Mixed = typename Conditional<same<A, B>, Choose<true, A, A>, Mixing<A, B>>::Type;

template <bool Condition>
struct Require {};
template <>
struct Require<true> {
  using Type = void;
};
template <bool Condition>
using If = typename Require<Condition>::Type;

template <class A, class B>
struct Mixing<A, B, If<is_number<A> && is_number<B>>> {
  using Type = decltype(A() + B());
};
template <class A, class B>
struct Mixing<Complex<A>, Complex<B>> {
  using Type = Complex<Mixed<A, B>>;
};
template <class A, class B>
struct Mixing<Complex<A>, B, If<!is_complex<B>>> {
  using Type = Complex<Mixed<A, B>>;
};
template <class A, class B>
struct Mixing<A, Complex<B>, If<!is_complex<A>>> {
  using Type = Complex<Mixed<A, B>>;
};

}  // namespace detail

/// Whether `V` is a SIMD pack, or a complex number or other struct of packs.
template <class V>
inline constexpr bool is_pack = detail::LaneFacts<V>::count != 0;

/// The scalar in each lane. It is `float` for a float, for a pack of floats, and for a complex number of
/// either.
template <class V>
using LaneOf = typename detail::LaneFacts<V>::Lane;

/// As many `T` as `V` has lanes: `T` itself, or a pack of `T`.
template <class V, class T>
using Like = typename detail::LaneFacts<V>::template Like<T>;

}  // namespace bplg
