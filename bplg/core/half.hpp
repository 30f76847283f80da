// Sixteen-bit floats, alone or as the parts of a Complex. They exist in memory only: the engine widens them
// on load and rounds on store, to nearest even, so an operator sees float.
#pragma once

#include <bplg/core/complex.hpp>

namespace bplg {
namespace detail {

template <class To, class From>
BPLG_FN To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if defined(__CUDACC__)
  memcpy(&to, &from, sizeof(To));
#else
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
#endif
  return to;
}

// bits >> shift, rounded to nearest even.
BPLG_FN unsigned round_off(unsigned bits, int shift) {
  return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

}  // namespace detail

/// IEEE binary16: 1 sign, 5 exponent and 10 fraction bits. It exists only in memory: an operator sees a
/// float, which is rounded to nearest even when it is stored.
struct Half {
  unsigned short bits;  ///< as stored

  Half() = default;

  /// Conversions from and to float.
  BPLG_FN explicit Half(float value) {
#if defined(__CUDA_ARCH__)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const auto word = detail::bit_cast<unsigned>(value);
    const unsigned size = word & 0x7fffffffU;
    unsigned rounded = 0x7c00U;  // infinity
    if (size > 0x7f800000U) {
      rounded = 0x7e00U;
    } else if (size < 0x38800000U) {
      // Below 2^−14 the spacing is 2^−24, as it is for floats just above one half.
      rounded = detail::bit_cast<unsigned>(detail::bit_cast<float>(size) + 0.5F) - 0x3f000000U;
    } else if (size < 0x47800000U) {
      rounded = detail::round_off(size - (112U << 23), 13);
    }
    bits = static_cast<unsigned short>(((word >> 16) & 0x8000U) | rounded);
#endif
  }
  BPLG_FN explicit operator float() const {
#if defined(__CUDA_ARCH__)
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const unsigned size = bits & 0x7fffU;
    float value = static_cast<float>(size) * 0x1p-24F;
    if (size >= 0x400U)
      value = detail::bit_cast<float>((size << 13) + ((size >= 0x7c00U ? 224U : 112U) << 23));
    return (bits & 0x8000U) != 0 ? -value : value;
#endif
  }
};

/// The upper half of a float. Like `Half`, it exists only in memory.
struct BFloat16 {
  unsigned short bits;  ///< as stored

  BFloat16() = default;

  /// Conversions from and to float.
  BPLG_FN explicit BFloat16(float value) {
    const auto word = detail::bit_cast<unsigned>(value);
    const bool nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<unsigned short>(nan ? (word >> 16) | 0x40U : detail::round_off(word, 16));
  }
  BPLG_FN explicit operator float() const {
    return detail::bit_cast<float>(static_cast<unsigned>(bits) << 16);
  }
};

namespace detail {

// What an operator sees of an element stored as T.
template <class T>
using Computed =
    Conditional<same<T, Half> || same<T, BFloat16>, float,
                Conditional<same<T, Complex<Half>> || same<T, Complex<BFloat16>>, Complex<float>, T>>;

}  // namespace detail
}  // namespace bplg
