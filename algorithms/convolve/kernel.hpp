// The weights of a small filter on the host, the Windows that apply them, and when those beat the FFT.
#pragma once

#include <bplg/plan/make_volume_step.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

// y[i] = Σ weights[j] · x[i + j − centre]
struct FilterKernel {
  std::vector<int> axes;
  Dims shape, centre;
  std::vector<double> weights;  // row-major

  // Those that are not zero, or else the first.
  Footprint footprint() const;
  Size taps() const;
  std::vector<double> of_taps() const;  // from the last

  // Kernels of one axis each whose product this is, within the rounding of a float or a double; or none.
  std::vector<FilterKernel> factors(bool in_double) const;
};

// The real numbers of a view of host memory, in row-major order.
std::vector<double> numbers_of(const InputView& view, const char* name);

// The weights of the step are zeros, to be replaced by binding its table.
Step convolution_step(const std::vector<int>& axes, const Dims& shape, const Dims& centre, Border border,
                      bool in_double);

Step kernel_step(const FilterKernel& kernel, const Borders& borders, bool in_double);

// A step for each factor. Together they extend the input by `borders`. The fastest axis of `out` is last.
std::vector<Step> separable_steps(std::vector<FilterKernel> factors, const Borders& borders,
                                  const Operand& out, bool in_double);

enum class FilterMethod { window, separable, fft };

// `factors` may be none. `padding` is the FFT's elements over the output's. A policy may name the method.
FilterMethod choose_method(const Options& options, const DeviceLimits& limits, int rank, Size taps,
                           const std::vector<FilterKernel>& factors, double padding, bool checks_fft = false);

}  // namespace bplg::detail
