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

// The factor of a transform that, unscaled and followed by its inverse, would multiply by `gain`.
double norm_scale(Norm norm, bool inverse, double gain);

// The axes in the order to take them: nearest neighbours first, so that fused passes read whole rows.
std::vector<int> by_stride(std::vector<int> axes, const Operand& operand);

// `in` cut down to what is needed of it, given the lengths of `shape` along `axes`.
Operand crop(Operand in, const std::vector<int>& axes, const Dims& shape);

// Gives the sweep from one operand to another along an axis.
using MakeSweep = std::function<Sweep(const Operand& from, const Operand& to, int axis)>;

// The sweeps that take `in` to `out` along each of `axes`. Between axes the values lie in `between`, which
// has the shape of `out` and may be it. Lines that are all padding are not transformed.
std::vector<Sweep> sweeps_along(const Operand& in, const Operand& between, const Operand& out,
                                const std::vector<int>& axes, const MakeSweep& make);

// Gives the sweeps along several axes, whose values lie in `between` from one to the next.
using MakeSweeps = std::function<std::vector<Sweep>(const Operand& between)>;

// Plans them with an array of their own in between, laid out like the output. It stays on chip if it can.
void sweep_through_scratch(Planner& planner, ElementType type, const Dims& shape, const Operand& out,
                           const MakeSweeps& make);

// Plans them with `out` itself in between, unless it has 16 bits. The values then wait in float, so that they
// are rounded once and cannot overflow on the way.
void sweep_into(Planner& planner, const Operand& out, std::size_t axes, const MakeSweeps& make);

// The same, for sweeps_along.
void sweep_into(Planner& planner, const Operand& in, const Operand& out, const std::vector<int>& axes,
                const MakeSweep& make);

// For the transforms of a plan.
Primes primes_for(const Planner& planner);

// A complex FFT along one axis; `from` may be real.
Sweep fft_sweep(const Operand& from, const Operand& to, int axis, Primes primes, bool inverse, Norm norm);

// The same along each of `axes`.
std::vector<Sweep> complex_sweeps(const Operand& in, const Operand& between, const Operand& out,
                                  const std::vector<int>& axes, Primes primes, bool inverse, Norm norm);

inline PlanKey transform_key(const char* function, const InputView& in, const OutputView& out,
                             const FftOptions& options) {
  PlanKey key(function, options, {&in, &out});
  key << options.norm;
  return key;
}

}  // namespace bplg::detail
