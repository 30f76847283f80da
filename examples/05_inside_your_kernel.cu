// A transform inside a kernel of your own: each block removes the high frequencies of one row, which never
// leaves the chip between the FFT and its inverse. With bplg installed under PREFIX:
//
//   nvcc -std=c++17 -IPREFIX/include 05_inside_your_kernel.cu -LPREFIX/lib -lbplg
#include <bplg/algorithms/block_fft.hpp>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <cmath>
#include <cstdio>

namespace {

constexpr int length = 1024;
constexpr int threads = 64;
using Fft = bplg::BlockFft<float, length, threads>;

__global__ void low_pass(float* rows, const Fft::Weights* weights, int highest_bin) {
  __shared__ Fft::Storage storage;
  const Fft fft(storage, *weights);

  // Item i of a thread is element threadIdx.x + i · threads, before a transform and after it.
  float* const row = rows + blockIdx.x * length;
  bplg::Complex<float> x[Fft::items];
  for (int i = 0; i < Fft::items; ++i) x[i] = {row[threadIdx.x + i * threads], 0};

  fft.forward(x);
  for (int i = 0; i < Fft::items; ++i) {
    const int bin = threadIdx.x + i * threads;
    if (min(bin, length - bin) > highest_bin) x[i] = {0, 0};
  }
  fft.inverse(x);

  for (int i = 0; i < Fft::items; ++i) row[threadIdx.x + i * threads] = x[i].re;
}

double wave(int cycles, int i) { return std::sin(2 * M_PI * cycles * i / length); }

}  // namespace

int main() {
  constexpr int rows = 4;
  thrust::host_vector<float> x(rows * length);
  for (int i = 0; i < rows * length; ++i) x[i] = static_cast<float>(wave(1 + i / length, i) + wave(300, i));

  // The host computes the roots of unity once, in higher precision.
  const thrust::device_vector<Fft::Weights> weights(1, Fft::weights());
  thrust::device_vector<float> data = x;
  low_pass<<<rows, threads>>>(data.data().get(), weights.data().get(), 20);
  x = data;

  int wrong = 0;
  for (int i = 0; i < rows * length; ++i) wrong += std::abs(x[i] - wave(1 + i / length, i)) < 1e-6 ? 0 : 1;
  std::printf("%d of %d values differ from the slow wave alone\n", wrong, rows * length);
  return wrong == 0 ? 0 : 1;
}
