/// A complex FFT inside your own kernel, in natural order, on a line that the threads hold in registers:
///
///   using Fft = bplg::BlockFft<float, 1024, 128>;
///   thrust::device_vector<Fft::Weights> weights(1, Fft::weights());  // on the host, once
///   Fft(storage, *weights).forward(x);                               // in the kernel
#pragma once

#include <bplg/algorithms/fft/fourier.hpp>
#include <bplg/gpu/block_butterfly.hpp>

namespace bplg {

/// The layout and the rules are those of `BlockExchange`. Each prime factor of `Length` must be at most 31,
/// and must divide `Length / Threads`.
template <class T, int Length, int Threads>
class BlockFft {
  using Network = BlockButterfly<detail::Fourier<T>, Complex<T>, Length, Threads>;

 public:
  static constexpr int items = Network::items;  ///< Length / Threads
  using Storage = typename Network::Storage;    ///< declare it __shared__
  using Weights = typename Network::Weights;    ///< the twiddle factors

  /// Call it on the host, and copy the result to the device. One table serves both directions.
  static Weights weights() { return Network::weights({}); }

  /// `thread` is this thread's number within its line, by default threadIdx.x.
  BPLG_DEVICE BlockFft(Storage& storage, const Weights& weights) : network_(storage, weights) {}
  BPLG_DEVICE BlockFft(Storage& storage, const Weights& weights, unsigned thread)
      : network_(storage, weights, thread) {}

  /// In place: the unnormalised transform, times `scale`. The defaults match bplg::fft and bplg::ifft.
  BPLG_DEVICE void forward(Complex<T> (&x)[items], T scale = 1) const { network_.run({false, scale}, x, x); }
  BPLG_DEVICE void inverse(Complex<T> (&x)[items], T scale = T{1} / Length) const {
    network_.run({true, scale}, x, x);
  }

 private:
  Network network_;
};

}  // namespace bplg
