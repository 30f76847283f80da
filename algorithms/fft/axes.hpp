// What the transforms share: the checks of their arguments, their norms, and going through several axes.
#pragma once

#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

enum class Domain { real, complex, either };

// Checks types, ranks, axes and lengths, and returns the axes in the order given.
std::vector<int> check_transform(const char* function, const InputView& in, Domain from,
                                 const OutputView& out, Domain to, const Options& options);

// The same but for the types. The shapes may differ only along those axes.
std::vector<int> check_shapes(const char* function, const InputView& in, const OutputView& out,
                              const Options& options);

constexpr bool is_double(ElementType type) {
  return type == ElementType::float64 || type == ElementType::complex128;
}
constexpr bool holds_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

// The factor of a transform that, unscaled and followed by its inverse, would multiply by `gain`.
double norm_scale(Norm norm, bool inverse, double gain);

// The axes in the order to take them: nearest neighbours first, so that fused passes read whole rows.
std::vector<int> by_stride(std::vector<int> axes, const Operand& operand);

// `in` cut down to what is needed of it, given the lengths of `shape` along `axes`.
Operand crop(Operand in, const std::vector<int>& axes, const Dims& shape);

// The sweeps that take `in` to `out` along each of `axes`, the first out of place and the rest within `out`.
// Lines that are all padding are not transformed. make(from, to, axis) gives each sweep.
std::vector<Sweep> sweeps_along(const Operand& in, const Operand& out, const std::vector<int>& axes,
                                const std::function<Sweep(const Operand&, const Operand&, int)>& make);

// For the transforms of a plan.
Primes primes_for(const Planner& planner);

// A complex FFT along one axis; `from` may be real.
Sweep fft_sweep(const Operand& from, const Operand& to, int axis, Primes primes, bool inverse, Norm norm);

// The same along each of `axes`.
std::vector<Sweep> complex_sweeps(const Operand& in, const Operand& out, const std::vector<int>& axes,
                                  Primes primes, bool inverse, Norm norm);

inline PlanKey transform_key(const char* function, const InputView& in, const OutputView& out,
                             const FftOptions& options) {
  PlanKey key(function, options, {&in, &out});
  key << options.norm;
  return key;
}

}  // namespace bplg::detail
