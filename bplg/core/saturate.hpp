// Conversions between any two real types, as Window, Gather and Serial load and store them. An integer is the
// nearest that its type holds: halves go to the even one, and NaN gives 0.
#pragma once

#include <bplg/core/half.hpp>
#include <bplg/core/lane_types.hpp>

namespace bplg::detail {

template <class T>
inline constexpr bool is_narrow = one_of<T, bool, unsigned char, short, unsigned short>;

// A bool in memory. Some libraries store true as 255, which C++ may not read as a bool.
struct StoredBool {
  unsigned char bits;
};
template <class T>
using Stored = Conditional<same<T, bool>, StoredBool, T>;

template <class T>
inline constexpr bool is_signed = T(-1) < T(0);
template <class T>
inline constexpr T most_integer = static_cast<T>(~0ULL >> (64 - 8 * sizeof(T) + (is_signed<T> ? 1 : 0)));
template <class T>
inline constexpr T least_integer = static_cast<T>(~most_integer<T>);

template <class To, class From>
BPLG_FN To nearest_integer(From x) {
  constexpr auto least = static_cast<From>(least_integer<To>);
  constexpr auto most = static_cast<From>(most_integer<To>);
  if constexpr (sizeof(To) < 4) {
    // From `whole` up a number has no fraction bits, so adding it leaves the integer in the lowest ones.
    constexpr From whole = sizeof(From) == 4 ? 0x1.8p23 : 0x1.8p52;
    if constexpr (is_signed<To>) x = x == x ? x : 0;  // NOLINT(misc-redundant-expression)
    x = x > least ? x : least;
    x = x < most ? x : most;
    return static_cast<To>(bit_cast<Conditional<sizeof(From) == 4, int, long long>>(x + whole));
  } else {
    if (!(x > least)) return x <= least ? least_integer<To> : 0;
    if (x >= most) return most_integer<To>;
#if defined(__CUDA_ARCH__)
    return static_cast<To>(::rint(x));
#else
    if constexpr (sizeof(From) == 4)
      return static_cast<To>(__builtin_rintf(x));
    else
      return static_cast<To>(__builtin_rint(x));
#endif
  }
}

template <class To, class From>
BPLG_FN To saturate(From x) {
  if constexpr (same<From, StoredBool>) {
    return saturate<To>(static_cast<unsigned char>(x.bits != 0));
  } else if constexpr (same<To, From>) {
    return x;
  } else if constexpr (!is_number<From>) {
    return saturate<To>(static_cast<float>(x));
  } else if constexpr (same<To, StoredBool>) {
    return {static_cast<unsigned char>(x != From{0})};
  } else if constexpr (!is_integer<To> || same<From, bool>) {
    return static_cast<To>(static_cast<Computed<To>>(x));
  } else if constexpr (is_floating<From>) {
    return nearest_integer<To>(x);
  } else {
    if constexpr (static_cast<long long>(least_integer<From>) < static_cast<long long>(least_integer<To>))
      x = x > static_cast<From>(least_integer<To>) ? x : static_cast<From>(least_integer<To>);
    if constexpr (static_cast<unsigned long long>(most_integer<From>) >
                  static_cast<unsigned long long>(most_integer<To>))
      x = x < static_cast<From>(most_integer<To>) ? x : static_cast<From>(most_integer<To>);
    return static_cast<To>(x);
  }
}

}  // namespace bplg::detail
