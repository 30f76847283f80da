/// Real-to-real transforms with a kind of their own along each axis, such as Fourier's along a periodic axis
/// and a cosine transform between two walls. Norms, padding and truncation are as for `dct`.
///
/// Half-complex order holds the FFT X of N reals in N reals:
///
///   Re X[0], Re X[1], …, Re X[N/2], Im X[(N − 1)/2], …, Im X[2], Im X[1]
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

/// What `r2r` does along one axis.
enum class R2rKind {
  r2hc,  // the FFT, into half-complex order
  hc2r,  // the FFT with the opposite sign, from half-complex order
  dht,   // Hartley's transform
  dct1,  // the cosine transforms, by type
  dct2,
  dct3,
  dct4,
  dst1,  // the sine transforms, by type
  dst2,
  dst3,
  dst4,
};

/// The options of `r2r` and `ir2r`. By default `axes` are the last, as many as there are kinds.
struct R2rOptions : FftOptions {
  std::vector<R2rKind> kinds;  ///< one for each of `axes`, or one for all

  R2rOptions() = default;
  R2rOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  R2rOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, R2rOptions>>
  R2rOptions(const Other& of_another_family) = delete;
};

/// One 1-D transform after another. With the same options, `ir2r` undoes `r2r`.
void r2r(const InputView& in, const OutputView& out, const R2rOptions& options);
void ir2r(const InputView& in, const OutputView& out, const R2rOptions& options);
Plan plan_r2r(const InputView& in, const OutputView& out, const R2rOptions& options);
Plan plan_ir2r(const InputView& in, const OutputView& out, const R2rOptions& options);

}  // namespace bplg
