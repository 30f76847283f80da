// What lets one source serve the host, nvcc and NVRTC. Like every device header, it includes no standard one.
#pragma once

// BPLG_FN marks a function that operators call. On the CPU it must be inlined: that is how it comes to be
// compiled for the instruction set of the loop around it.
#if defined(__CUDACC__)
#define BPLG_FN __host__ __device__ __forceinline__
#define BPLG_INLINE
#define BPLG_ANYWHERE __host__ __device__
#else
#define BPLG_FN inline __attribute__((always_inline))
#define BPLG_INLINE __attribute__((always_inline))  // the same for a lambda
#define BPLG_ANYWHERE                               // for host and device, but not inlined by force
#endif

// Unrolls a loop of constant length, so that the arrays it indexes stay in registers.
#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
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
