// The limits of float and double, and scaling by powers of two, which is exact.
#pragma once

#include <bplg/core/half.hpp>
#include <bplg/core/lanes.hpp>

namespace bplg::detail {

template <class T>
inline constexpr T epsilon = static_cast<T>(sizeof(T) == 4 ? 0x1p-23 : 0x1p-52);
template <class T>
inline constexpr T least_normal = static_cast<T>(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);

// Each lane's bits as a T of the same size.
template <class T, class V>
BPLG_FN Like<V, T> with_bits_of(const V& x) {
  static_assert(sizeof(T) == sizeof(LaneOf<V>));
  if constexpr (is_pack<V>) {
    using Result = Like<V, T>;
    return Result::load(&x);
  } else {
    return bit_cast<T>(x);
  }
}

template <class T>
using BitsOf = Conditional<sizeof(T) == 4, unsigned, unsigned long long>;
template <class T>
inline constexpr BitsOf<T> exponent_mask = sizeof(T) == 4 ? 0x7f800000ULL : 0x7ff0000000000000ULL;

template <class T>
BPLG_FN T infinity() {
  return with_bits_of<T>(BitsOf<T>{exponent_mask<T>});
}

template <class T>
BPLG_FN T not_a_number() {
  return with_bits_of<T>(BitsOf<T>{exponent_mask<T> | exponent_mask<T> >> 1});
}

// The power of two that takes x ≥ 0 into [1, 2), or the nearest to it that is a normal number.
template <class V>
BPLG_FN V unit_scale(const V& x) {
  using T = LaneOf<V>;
  using Bits = BitsOf<T>;
  constexpr Bits mask = exponent_mask<T>;
  constexpr Bits twice_the_bias = mask & mask << 1 & ~Bits{0} >> 1;
  const V capped = bplg::min(x, T{1 / least_normal<T>});
  return with_bits_of<T>(Bits{twice_the_bias} - (with_bits_of<Bits>(capped) & Bits{mask}));
}

// The larger and the smaller of two numbers. What a NaN gives is left open, so that a GPU needs one
// instruction where bplg::max takes two.
template <class V>
BPLG_FN V larger(const V& a, const V& b) {
#if defined(__CUDA_ARCH__)
  return ::fmax(a, b);
#else
  return bplg::max(a, b);
#endif
}

template <class V>
BPLG_FN V smaller(const V& a, const V& b) {
#if defined(__CUDA_ARCH__)
  return ::fmin(a, b);
#else
  return bplg::min(a, b);
#endif
}

// √x within a few ε, which a GPU has for a fraction of the cost. A subnormal x gives less.
template <class V>
BPLG_FN V rough_root(const V& x) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 4) return x * ::rsqrtf(larger(x, V{least_normal<V>}));
#endif
  return bplg::sqrt(x);
}

// 1 / x within 2 ε, likewise. It is 0 where that would be subnormal.
template <class V>
BPLG_FN V rough_inverse(const V& x) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 4) return ::__fdividef(1.0F, x);
#endif
  return LaneOf<V>{1} / x;
}

// 1 / x, if that and x are normal numbers; else on a GPU it may be 0 or NaN. This is a division of floats
// without its branch for those cases, which keeps one row of a solver from overlapping the next.
template <class V>
BPLG_FN V normal_inverse(const V& x) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 4) {
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return ::fmaf(guess, ::fmaf(-x, guess, 1.0F), guess);
  }
#endif
  return LaneOf<V>{1} / x;
}

}  // namespace bplg::detail
