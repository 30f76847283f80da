// The FFT of real data, which keeps bins 0 to N/2 of the last of its axes, and its inverse.
// Both work in place if the two views start at one address and rows are padded to 2(N/2 + 1) reals.
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

struct RfftOptions : FftOptions {
  std::vector<Size> lengths;  // one for each of the axes, to pad or truncate to; none means the input's

  RfftOptions() = default;
  RfftOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  RfftOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  RfftOptions(Norm scaling) : FftOptions(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, RfftOptions>>
  RfftOptions(const Other& of_another_family) = delete;
};

void rfft(const InputView& in, const OutputView& out, const RfftOptions& options = {});
Plan plan_rfft(const InputView& in, const OutputView& out, const RfftOptions& options = {});

// Lengths are the output's. The imaginary parts of bin 0, and of bin N/2 at an even length, are ignored.
void irfft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_irfft(const InputView& in, const OutputView& out, const FftOptions& options = {});

}  // namespace bplg
