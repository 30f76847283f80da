// The kernel that a user of cuFFT writes between a transform and its inverse, to convolve.
#pragma once

namespace bplg::bench {

struct BetweenFfts {
  void* spectra;
  const void* response;
  unsigned bins;
  unsigned threads;
};

#ifdef __CUDACC__

template <class Complex>
__global__ void multiply_spectra(BetweenFfts p) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= p.threads) return;
  Complex* const z = static_cast<Complex*>(p.spectra) + i;
  const Complex a = *z;
  const Complex h = static_cast<const Complex*>(p.response)[i % p.bins];
  *z = {a.x * h.x - a.y * h.y, a.x * h.y + a.y * h.x};
}

#endif

}  // namespace bplg::bench
