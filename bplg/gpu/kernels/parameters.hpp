// A kernel's one argument is a list of 64-bit words: addresses, strides, counts and the bytes of operators.
// Each part of a kernel knows, as a template argument, at which word its own begin.
#pragma once

#include <bplg/gpu/kernels/thread.hpp>

namespace bplg::detail::gpu {

template <int Count>
using Words = Values<unsigned long long, Count>;

// Word 0 says what every array is aligned for: only what its type promises (0), one access for a whole
// element or port, or vector accesses.
inline constexpr int aligned_word = 0;
inline constexpr int aligned_for_elements = 1;
inline constexpr int aligned_for_vectors = 2;

struct Parameters {
  const unsigned long long* word;

  BPLG_DEVICE Size number(int i) const { return static_cast<Size>(word[i]); }
  BPLG_DEVICE char* pointer(int i) const { return global_pointer(word[i]); }

  template <class T>
  BPLG_DEVICE const T& object(int i) const {
    return *reinterpret_cast<const T*>(word + i);
  }
};

// Calls f with the alignment of the arrays, as an Int. Each path that differs is in the kernel, since a plan
// does not know its pointers.
template <bool NeedsAlignment, bool HasVectors = false, class F>
BPLG_DEVICE void with_alignment(Parameters parameters, const F& f) {
  if constexpr (HasVectors) {
    if (parameters.word[aligned_word] == aligned_for_vectors) return f(Int<aligned_for_vectors>{});
  }
  if constexpr (NeedsAlignment) {
    if (parameters.word[aligned_word] == 0) return f(Int<0>{});
  }
  f(Int<aligned_for_elements>{});
}

// A number that is known when the kernel is compiled, or else given in a word.
template <Size Value>
struct Known {
  static BPLG_DEVICE Size get(Parameters /*parameters*/) { return Value; }
};
template <int Word>
struct Given {
  static BPLG_DEVICE Size get(Parameters parameters) { return parameters.number(Word); }
};

// Writes x in mixed radix, least digit first, and gives each digit a stride of its own:
//
//   x = d0 + E0 · (d1 + E1 · d2)   →   d0 · S0 + d1 · S1 + d2 · S2
//
// With strides in order this pads a layout; out of order, it transposes one.
template <Size Extent, Size Stride>
struct Digit {};

template <class... Each>
struct Digits {
  template <class Result>
  static BPLG_DEVICE Result of(unsigned /*x*/) {
    return 0;
  }
};
template <Size Extent, Size Stride, class... Rest>
struct Digits<Digit<Extent, Stride>, Rest...> {
  template <class Result>
  static BPLG_DEVICE Result of(unsigned x) {
    constexpr auto extent = static_cast<unsigned>(Extent);
    const unsigned digit = sizeof...(Rest) == 0 ? x : x % extent;
    return static_cast<Result>(digit) * static_cast<Result>(Stride) +
           Digits<Rest...>::template of<Result>(x / extent);
  }
};

}  // namespace bplg::detail::gpu
