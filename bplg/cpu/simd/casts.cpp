#include <bplg/core/immortal.hpp>
#include <bplg/core/pack.hpp>
#include <bplg/cpu/simd/casts.hpp>

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace bplg::detail::cpu {
namespace {

template <class From, class To>
void cast_singly(const std::byte* from, std::byte* to, Size count) {
  for (Size i = 0; i < count; ++i) {
    From x;
    std::memcpy(&x, from + i * sizeof(From), sizeof x);
    const auto y = static_cast<To>(x);
    std::memcpy(to + i * sizeof(To), &y, sizeof y);
  }
}

// A bfloat16 is the upper half of a float. In these loops the last pack steps back to end with the numbers.
template <class From, class To>
struct UpperHalves {
  template <int Bytes>
  static BPLG_FN void run(const std::byte* from, std::byte* to, Size count) {
    constexpr int W = Bytes / 4;
    using Words = Pack<std::int32_t, W>;
    using Bits = Pack<std::uint32_t, W>;
    using Shorts = Pack<std::uint16_t, W>;
    if (count < W) return cast_singly<From, To>(from, to, count);
    for (Size next = 0; next < count; next += W) {
      const Size i = std::min(next, count - W);
      if constexpr (same<To, float>) {
        (Bits(Shorts::load(from + 2 * i)) << 16).store(to + 4 * i);
      } else {
        const Bits x = Bits::load(from + 4 * i);
        const Bits nan = Bits((0x7f800000 - Words(x & 0x7fffffffU)) >> 31);
        const Bits rounded = x + (~nan & (0x7fffU + ((x >> 16) & 1U)));
        Shorts((rounded | (nan & 0x400000U)) >> 16).store(to + 2 * i);
      }
    }
  }
};

}  // namespace

// Compilers make no vector instruction of a conversion to binary16, so these name theirs. Like Target, each
// is reached only through the choice of its set.
template <Isa Set>
struct Binary16 {
  template <class From, class To>
  static void run(const std::byte* from, std::byte* to, Size count) {
#if defined(__aarch64__)
    for (; count >= 4; count -= 4, from += 4 * sizeof(From), to += 4 * sizeof(To)) {
      if constexpr (same<To, float>) {
        const uint16x4_t x = vld1_u16(reinterpret_cast<const std::uint16_t*>(from));
        vst1q_f32(reinterpret_cast<float*>(to), vcvt_f32_f16(vreinterpret_f16_u16(x)));
      } else {
        const float16x4_t y = vcvt_f16_f32(vld1q_f32(reinterpret_cast<const float*>(from)));
        vst1_u16(reinterpret_cast<std::uint16_t*>(to), vreinterpret_u16_f16(y));
      }
    }
#endif
    cast_singly<From, To>(from, to, count);
  }
};

#if defined(__x86_64__)
template <>
struct Binary16<Isa::avx2> {
  template <class From, class To>
  __attribute__((target("avx2,f16c"))) static void run(const std::byte* from, std::byte* to, Size count) {
    if (count < 8) return cast_singly<From, To>(from, to, count);
    for (Size next = 0; next < count; next += 8) {
      const Size i = std::min(next, count - 8);
      if constexpr (same<To, float>) {
        const __m128i x = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + 2 * i));
        _mm256_storeu_ps(reinterpret_cast<float*>(to + 4 * i), _mm256_cvtph_ps(x));
      } else {
        const __m256 x = _mm256_loadu_ps(reinterpret_cast<const float*>(from + 4 * i));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to + 2 * i),
                         _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
      }
    }
  }
};

// With masks, since GCC 12 warns of an unset value within the plain forms.
template <>
struct Binary16<Isa::avx512> {
  template <class From, class To>
  __attribute__((target("avx512f"))) static void run(const std::byte* from, std::byte* to, Size count) {
    constexpr __mmask16 all = 0xffff;
    if (count < 16) return cast_singly<From, To>(from, to, count);
    for (Size next = 0; next < count; next += 16) {
      const Size i = std::min(next, count - 16);
      if constexpr (same<To, float>) {
        const __m256i x = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + 2 * i));
        _mm512_storeu_ps(to + 4 * i, _mm512_maskz_cvtph_ps(all, x));
      } else {
        const __m256i y =
            _mm512_maskz_cvtps_ph(all, _mm512_loadu_ps(from + 4 * i), _MM_FROUND_TO_NEAREST_INT);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 2 * i), y);
      }
    }
  }
};
#endif

namespace {

template <class From, class To>
CastLoop binary16_loop([[maybe_unused]] Isa isa) {
#if defined(__x86_64__)
  // Every processor with AVX2 has F16C, but a hypervisor may hide it.
  struct Features {
    unsigned a = 0, b = 0, c = 0, d = 0;
    Features() { __get_cpuid(1, &a, &b, &c, &d); }
  };
  if (isa == Isa::avx512) return Binary16<Isa::avx512>::run<From, To>;
  if (isa != Isa::baseline && (immortal<Features>().c & bit_F16C) != 0)
    return Binary16<Isa::avx2>::run<From, To>;
#endif
  return Binary16<Isa::baseline>::run<From, To>;
}

template <class From, class To>
CastLoop upper_half_loop(Isa isa) {
  return compiled_for<UpperHalves<From, To>, const std::byte*, std::byte*, Size>(
      isa == Isa::avx512_emulated ? Isa::avx2 : isa);
}

}  // namespace

CastLoop widening_loop(Isa isa, ElementType type) {
  return type == ElementType::float16 ? binary16_loop<Half, float>(isa)
                                      : upper_half_loop<BFloat16, float>(isa);
}

CastLoop rounding_loop(Isa isa, ElementType type) {
  return type == ElementType::float16 ? binary16_loop<float, Half>(isa)
                                      : upper_half_loop<float, BFloat16>(isa);
}

}  // namespace bplg::detail::cpu
