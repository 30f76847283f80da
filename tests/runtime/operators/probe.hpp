// The least kernels that show whether the runtime works, without the engine.
#pragma once

#include "steps.hpp"

namespace probe {

struct Arguments {
  const int* in;
  int* out;
  int last_shared;  // the index of the last int of dynamic shared memory
};

#ifdef __CUDACC_RTC__
template <class Step>
__global__ void apply(Arguments arguments) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  arguments.out[i] = Step{}(arguments.in[i]);
}

// Reverses a block's elements through the far end of shared memory.
template <class Step>
__global__ void reverse(Arguments arguments) {
  extern __shared__ int shared[];
  shared[arguments.last_shared - threadIdx.x] = Step{}(arguments.in[threadIdx.x]);
  __syncthreads();
  arguments.out[threadIdx.x] = shared[arguments.last_shared - (blockDim.x - 1 - threadIdx.x)];
}
#endif

}  // namespace probe
