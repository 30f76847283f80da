// What lets one source serve the host, nvcc, NVRTC, and Clang when it compiles for OpenCL, which defines
// BPLG_OPENCL. Like every device header, it includes no standard one.
#pragma once

// Clang's sanitizers check the same source without forced inlining and unrolling, in half the compile time.
#if defined(__clang__) && !defined(__CUDACC__)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define BPLG_SANITIZED
#endif
#endif

#if defined(__CUDACC__)
/// Marks a function that touches an operator's values. It is compiled for host and device, and forced inline.
/// On the CPU, inlining is what compiles it for the instruction set of the loop around it.
#define BPLG_FN __host__ __device__ __forceinline__
/// Forces a lambda inline within a `BPLG_FN` function. Write it after the lambda's parameters.
#define BPLG_INLINE
/// Marks a function for host and device that touches no operator's values, and need not be inlined.
#define BPLG_ANYWHERE __host__ __device__
#elif defined(BPLG_SANITIZED)
#define BPLG_FN inline
#define BPLG_INLINE
#define BPLG_ANYWHERE
#else
#define BPLG_FN inline __attribute__((always_inline))
#define BPLG_INLINE __attribute__((always_inline))
#define BPLG_ANYWHERE
#endif

#if defined(BPLG_SANITIZED)
/// Unrolls the loop that follows, of constant length, so that the arrays it indexes stay in registers.
#define BPLG_UNROLL
#elif defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define BPLG_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BPLG_UNROLL
#else
#define BPLG_UNROLL _Pragma("GCC unroll 64")
#endif

namespace bplg {

/// The type of lengths, indices and strides.
using Size = long long;

namespace detail {
BPLG_ANYWHERE constexpr Size divide_up(Size n, Size divisor) { return (n + divisor - 1) / divisor; }
BPLG_ANYWHERE constexpr Size round_up(Size n, Size multiple) { return divide_up(n, multiple) * multiple; }
}  // namespace detail

}  // namespace bplg
