/// Convolution along any axes, as `scipy.signal.fftconvolve` defines it:
///
///   y[k] = Σ a[j] b[k − j]
///
/// The other axes broadcast as in NumPy, so a filter of shape (m) serves a batch of shape (rows, n). All
/// three arrays have the same precision, and the output is complex if either input is. Any of them may have
/// 16-bit floats in place of single precision. Those are computed in float, and rounded once.
///
/// A small real filter is applied term by term, and any other by FFT, for which a long signal is cut into
/// overlapping blocks (overlap-save). Neither the terms nor the blocks can be taken in place. So to run a
/// plan in place, make it with the same view as the input and the output.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

/// Which part of the result to keep, where `a` has length n and `b` has length m.
enum class ConvolveMode {
  full,      // all n + m − 1 elements
  same,      // the n in the middle, from (m − 1) / 2
  valid,     // the |n − m| + 1 that no zero padding enters
  circular,  // indices wrap at max(n, m)
  causal,    // the first n, so that y[k] depends on no later element of `a`
};

/// The options of `convolve`. A `ConvolveMode` converts to it.
struct ConvolveOptions : Options {
  ConvolveMode mode = ConvolveMode::full;  ///< which part to keep

  ConvolveOptions() = default;
  ConvolveOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  ConvolveOptions(ConvolveMode kept) : mode(kept) {}             // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, ConvolveOptions>>
  ConvolveOptions(const Other& of_another_family) = delete;
};

/// The shape that the output must have, for inputs of shapes `a` and `b`.
Dims convolved_shape(const Dims& a, const Dims& b, const ConvolveOptions& options = {});

/// Convolves `a` with `b`. Run the plan as `plan(a, b, out)`.
void convolve(const InputView& a, const InputView& b, const OutputView& out,
              const ConvolveOptions& options = {});
Plan plan_convolve(const InputView& a, const InputView& b, const OutputView& out,
                   const ConvolveOptions& options = {});

/// A plan for a fixed filter `b`. It reads `b` now, from the host or the device, and keeps it, or its
/// spectrum. Run it as `plan(a, out)`.
Plan plan_convolve_with(const InputView& a, const InputView& b, const OutputView& out,
                        const ConvolveOptions& options = {});

}  // namespace bplg
