/// The discrete Hartley transform of real data: the real part of its FFT minus the imaginary part. Norms,
/// padding and truncation are as for the FFT.
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

/// The options of `dht` and `idht`.
struct DhtOptions : FftOptions {
  /// Over several axes, run one 1-D transform after another instead of the true N-dimensional transform.
  bool separable = false;

  DhtOptions() = default;
  DhtOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  DhtOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  DhtOptions(Norm scaling) : FftOptions(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, DhtOptions>>
  DhtOptions(const Other& of_another_family) = delete;
};

/// The Hartley transform and its inverse, from real to real.
void dht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
void idht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
Plan plan_dht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
Plan plan_idht(const InputView& in, const OutputView& out, const DhtOptions& options = {});

}  // namespace bplg
