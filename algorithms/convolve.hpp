// Convolution by FFT, y[k] = Σ a[j] b[k − j], along any axes, as scipy.signal.fftconvolve defines it.
// The other axes broadcast as in NumPy, so a filter of shape (m) serves a batch of shape (rows, n).
// An input of lower rank that has one axis for each convolved axis lies along them, in the array's order. Any
// other is matched from the last axis, and must reach every convolved one unless it is a single value.
// Along an axis where either input has length 1 it only multiplies, and where either has 0 the output is
// empty. All three arrays have one precision, and the output is complex if either input is.
//
// One sweep takes a line through FFT, product and inverse FFT. A long signal with a short filter is cut into
// overlapping blocks (overlap-save). To run in place, a plan must be made with the views in place.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

// Which part of the result to keep, for lengths n of `a` and m of `b`.
enum class ConvolveMode {
  full,      // all n + m − 1 elements
  same,      // the n in the middle, from (m − 1) / 2
  valid,     // the |n − m| + 1 that no zero padding enters
  circular,  // indices wrap at max(n, m)
};

struct ConvolveOptions : Options {
  ConvolveMode mode = ConvolveMode::full;

  ConvolveOptions() = default;
  ConvolveOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  ConvolveOptions(ConvolveMode kept) : mode(kept) {}             // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, ConvolveOptions>>
  ConvolveOptions(const Other& of_another_family) = delete;
};

// The shape that the output must have.
Dims convolved_shape(const Dims& a, const Dims& b, const ConvolveOptions& options = {});

void convolve(const InputView& a, const InputView& b, const OutputView& out,
              const ConvolveOptions& options = {});

// Run it as plan(a, b, out).
Plan plan_convolve(const InputView& a, const InputView& b, const OutputView& out,
                   const ConvolveOptions& options = {});

// The same with `b` fixed: its values are read now, from the host or the device, and the plan keeps their
// spectrum. Run it as plan(a, out).
Plan plan_convolve_with(const InputView& a, const InputView& b, const OutputView& out,
                        const ConvolveOptions& options = {});

}  // namespace bplg
