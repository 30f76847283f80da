// The real FFT and its inverse over several axes, of which the last is halved.
#pragma once

#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/rfft.hpp>

namespace bplg::detail {

// The shape that the input is padded or truncated to. Refuses an output that is not the bins of that.
Dims real_shape(const char* function, const InputView& in, const OutputView& out,
                const std::vector<int>& axes, const std::vector<Size>& lengths);

// From reals of that shape to bins. Between axes the values lie in `between`, which has the shape of `out`.
std::vector<Sweep> rfft_sweeps(const Operand& in, const Dims& shape, const Operand& between,
                               const Operand& out, std::vector<int> axes, Primes primes, Norm norm);

// From `in` to the planner's output. `adapt` may change the first sweep, which reads `in`.
void plan_irfft_from(Planner& planner, const Operand& in, std::vector<int> axes, Norm norm,
                     const std::function<void(Sweep&)>& adapt = {});

}  // namespace bplg::detail
