// The discrete Hartley transform of real data: Re − Im of its FFT, with the FFT's norms and length rules.
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

struct DhtOptions : FftOptions {
  // Over several axes: one 1-D transform after another, in place of Re − Im of the N-dimensional FFT.
  bool separable = false;

  DhtOptions() = default;
  DhtOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  DhtOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  DhtOptions(Norm scaling) : FftOptions(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, DhtOptions>>
  DhtOptions(const Other& of_another_family) = delete;
};

void dht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
void idht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
Plan plan_dht(const InputView& in, const OutputView& out, const DhtOptions& options = {});
Plan plan_idht(const InputView& in, const OutputView& out, const DhtOptions& options = {});

}  // namespace bplg
