// The discrete Fourier transform, X[k] = Σ x[j] e^(−2πi jk / N), along any axes and at any length.
// Definitions and norms are SciPy's. Along each axis N is the output's length: a shorter input is padded with
// zeros and a longer one truncated. Input and output have one precision.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

// Which direction is divided by N; `ortho` divides both by √N.
enum class Norm { backward, ortho, forward };

struct FftOptions : Options {
  Norm norm = Norm::backward;

  FftOptions() = default;
  FftOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  FftOptions(Norm scaling) : norm(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, FftOptions>>
  FftOptions(const Other& of_another_family) = delete;
};

// The input is complex or real; the output is complex. Real input gives X[−k] = conj X[k] exactly.
void fft(const InputView& in, const OutputView& out, const FftOptions& options = {});
void ifft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_fft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_ifft(const InputView& in, const OutputView& out, const FftOptions& options = {});

// The least length from `target` up whose prime factors are at most 7, and which is even if `real` (or 1).
Size next_fast_len(Size target, bool real = false);

}  // namespace bplg
