/// The discrete Fourier transform, along any axes and at any length:
///
///   X[k] = Σ x[j] e^(−2πi jk / N)
///
/// Definitions and norms are SciPy's. Along each axis N is the output's length: a shorter input is padded
/// with zeros and a longer one truncated. Input and output have the same precision, except that either may
/// have 16-bit floats in place of single precision. Those are computed in float, and rounded once.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

/// Which direction of a transform is divided by N. `ortho` divides both by √N.
enum class Norm { backward, ortho, forward };

/// The options of every transform. A `Norm` or an `Options` converts to it.
struct FftOptions : Options {
  Norm norm = Norm::backward;  ///< by default, the inverse divides by N

  FftOptions() = default;
  FftOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  FftOptions(Norm scaling) : norm(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, FftOptions>>
  FftOptions(const Other& of_another_family) = delete;
};

/// The FFT and its inverse. `in` is complex or real, and `out` is complex. Real input gives X[−k] = conj X[k]
/// exactly.
void fft(const InputView& in, const OutputView& out, const FftOptions& options = {});
void ifft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_fft(const InputView& in, const OutputView& out, const FftOptions& options = {});
Plan plan_ifft(const InputView& in, const OutputView& out, const FftOptions& options = {});

/// The smallest length of at least `target` that has no prime factor above 7. If `real`, it is also even, or
/// 1.
Size next_fast_len(Size target, bool real = false);

}  // namespace bplg
