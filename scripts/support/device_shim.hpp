// Declares what CUDA builds in, so that clang-tidy can read device headers as plain C++. Nothing is linked.
#pragma once

#define __device__
#define __global__
#define __host__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct ThreadCoordinates {
  unsigned x, y, z;
};
extern const ThreadCoordinates threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
void __syncwarp(unsigned lanes = ~0U);

template <class T>
T __ldg(const T* address);
template <class T>
T __shfl_sync(unsigned lanes, T value, int source, int width = 32);
template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int mask, int width = 32);
template <class T>
T __shfl_up_sync(unsigned lanes, T value, unsigned distance, int width = 32);
template <class T>
T __shfl_down_sync(unsigned lanes, T value, unsigned distance, int width = 32);
