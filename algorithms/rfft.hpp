/// The FFT of real data, and its inverse. Both work in place if the two views start at the same address and
/// rows are padded to 2(N/2 + 1) reals.
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

/// The options of `rfft`.
struct RfftOptions : FftOptions {
  std::vector<Size> lengths;  ///< N for each of the axes, to pad or truncate to; by default the input's

  RfftOptions() = default;
  RfftOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  RfftOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  RfftOptions(Norm scaling) : FftOptions(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, RfftOptions>>
  RfftOptions(const Other& of_another_family) = delete;
};

/// Real to complex. On the last of the transformed axes, `out` has the N/2 + 1 bins from 0 to N/2.
void rfft(const InputView& in, const OutputView& out, const RfftOptions& options = {});
Plan plan_rfft(const InputView& in, const OutputView& out, const RfftOptions& options = {});

/// Complex to real. N is the output's length. The imaginary part of bin 0 is ignored, and so is that of bin
/// N/2 if N is even.
void irfft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_irfft(const InputView& in, const OutputView& out, const FftOptions& options = {});

}  // namespace bplg
