// What lets one source serve the host, nvcc and NVRTC. Like every device header, it includes no standard one.
#pragma once

// Clang's sanitizers check the same source without forced inlining and unrolling, in half the compile time.
#if defined(__clang__) && !defined(__CUDACC__)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define BPLG_SANITIZED
#endif
#endif

// BPLG_FN marks a function that operators call. On the CPU it must be inlined: that is how it comes to be
// compiled for the instruction set of the loop around it.
#if defined(__CUDACC__)
#define BPLG_FN __host__ __device__ __forceinline__
#define BPLG_INLINE
#define BPLG_ANYWHERE __host__ __device__
#elif defined(BPLG_SANITIZED)
#define BPLG_FN inline
#define BPLG_INLINE
#define BPLG_ANYWHERE
#else
#define BPLG_FN inline __attribute__((always_inline))
#define BPLG_INLINE __attribute__((always_inline))  // the same for a lambda
#define BPLG_ANYWHERE                               // for host and device, but not inlined by force
#endif

// Unrolls a loop of constant length, so that the arrays it indexes stay in registers.
#if defined(BPLG_SANITIZED)
#define BPLG_UNROLL
#elif defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define BPLG_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BPLG_UNROLL
#else
#define BPLG_UNROLL _Pragma("GCC unroll 64")
#endif

namespace bplg {

// Lengths, indices and strides.
using Size = long long;

namespace detail {
BPLG_ANYWHERE constexpr Size divide_up(Size n, Size divisor) { return (n + divisor - 1) / divisor; }
BPLG_ANYWHERE constexpr Size round_up(Size n, Size multiple) { return divide_up(n, multiple) * multiple; }
}  // namespace detail

}  // namespace bplg
