// The type II cosine transform and its inverse inside your own kernel.
//
// Makhoul's order v = x[0], x[2], …, x[3], x[1] makes the transform part of an FFT. Pairs of v as complex
// numbers have an FFT Z of length N / 2, and with indices of Z taken modulo N / 2,
//
//   y[k] = Re(A[k] Z[k]) − Im(A[N − k] Z[−k]),      A[k] = e^(−2πi k / 4N) (1 − i e^(−2πi k / N)),
//   4 Z[k] = C[k] + C[k + N / 2],                   C[k] = conj(A[k]) (y[k] − i y[N − k]),  y[N] = 0.
#pragma once

#include <bplg/algorithms/block_fft.hpp>

namespace bplg {

/// The cosine transform of type II and its inverse, used like `BlockFft`. `Length / Threads` must be even,
/// and the rules of `BlockFft` must hold for `Length / 2`.
template <class T, int Length, int Threads>
class BlockDct {
  static_assert(Length % (2 * Threads) == 0, "bplg: BlockDct needs an even number of items a thread");

  static constexpr unsigned half = Length / 2;
  using Fft = BlockFft<T, half, Threads>;
  using Reals = BlockExchange<T, Length, Threads>;
  using Pairs = BlockExchange<Complex<T>, half, Threads>;

 public:
  static constexpr int items = Reals::items;  ///< Length / Threads

  /// Declare it __shared__.
  union Storage {
    typename Reals::Storage reals;
    typename Pairs::Storage pairs;
  };

  /// The twiddle factors.
  struct Weights {
    typename Fft::Weights fft;
    detail::gpu::AlignedWeight<Complex<T>> a[Length + 1];
  };

  /// Call it on the host, and copy the result to the device. One table serves both directions.
  static Weights weights() {
    Weights table{Fft::weights(), {}};
    for (Size k = 0; k <= Length; ++k) {
      const Complex<double> a = detail::root_of_unity(k, 4 * Size{Length}) +
                                detail::root_of_unity(5 * k + Length, 4 * Size{Length});
      table.a[k].value = bplg::convert<T>(a);
    }
    return table;
  }

  /// `thread` is this thread's number within its line, by default threadIdx.x.
  BPLG_DEVICE BlockDct(Storage& storage, const Weights& weights)
      : reals_(storage.reals), pairs_(storage.pairs), fft_(storage.pairs, weights.fft), weights_(weights) {}
  BPLG_DEVICE BlockDct(Storage& storage, const Weights& weights, unsigned thread)
      : reals_(storage.reals, thread),
        pairs_(storage.pairs, thread),
        fft_(storage.pairs, weights.fft, thread),
        weights_(weights) {}

  /// In place: bplg::dct with its default options, times `scale`.
  BPLG_DEVICE void forward(T (&x)[items], T scale = 1) const {
    Complex<T> z[items / 2];
    reals_.gather(x, z, [](unsigned j, const auto& line) {
      const auto v = [&](unsigned i) { return line[i < half ? 2 * i : 2 * (Length - i) - 1]; };
      return Complex<T>{v(2 * j), v(2 * j + 1)};
    });
    fft_.forward(z, scale);
    pairs_.gather(z, x, [&](unsigned k, const auto& line) {
      return (a(k) * line[k % half]).re - (a(Length - k) * line[(Length - k) % half]).im;
    });
  }

  /// In place: bplg::idct with its default options, times `scale`.
  BPLG_DEVICE void inverse(T (&y)[items], T scale = 1) const {
    Complex<T> z[items / 2];
    reals_.gather(y, z, [&](unsigned j, const auto& line) {
      const auto c = [&](unsigned k) {
        return conj(a(k)) * Complex<T>{line[k], k == 0 ? 0 : -line[Length - k]};
      };
      return c(j) + c(j + half);
    });
    fft_.inverse(z, scale / (4 * half));
    pairs_.gather(z, y, [](unsigned j, const auto& line) {
      const unsigned i = j % 2 == 0 ? j / 2 : Length - 1 - j / 2;
      const Complex<T> pair = line[i / 2];
      return i % 2 == 0 ? pair.re : pair.im;
    });
  }

 private:
  BPLG_DEVICE Complex<T> a(unsigned k) const { return weights_.a[k].value; }

  Reals reals_;
  Pairs pairs_;
  Fft fft_;
  const Weights& weights_;
};

}  // namespace bplg
