// Loops for the CPU in which a Merge<Interleaved> and the steps around it run as one. They are compiled here,
// where the types are known, and a step carries them. A plan uses them wherever the steps turn out to be
// neighbours and their lengths suit. A GPU needs none of this, since its kernels are compiled for each chain.
#pragma once

#include <bplg/plan/make_step.hpp>

#if !defined(__CUDACC__)
#include <bplg/cpu/kernels/fused_kernels.hpp>
#else
#include <bplg/cpu/kernels/fusion.hpp>
#endif

namespace bplg::detail {

/// In place of a `Neighbour`, where a chain begins or ends with a butterfly whose values there are `Value`.
template <class Value>
using ChainEnd = Neighbour<cpu::NoNeighbour, Value>;

/// The step of `Before`, able to run inside the first stage of a `Butterfly` that follows it.
template <class Before, class Butterfly>
Step fused_before(Step step) {
#if !defined(__CUDACC__)
  using In = typename cpu::NeighbourTypes<Before>::Out;
  using After = ChainEnd<ResultOf<Butterfly, In>>;
  step.fusions.push_back(&immortal<cpu::FusedStagesOf<Before, Butterfly, After>>());
#endif
  return step;
}

/// The step of `After`, able to run inside the last stage of a `Butterfly` on `In` that it follows.
template <class In, class Butterfly, class After>
Step fused_after(Step step) {
#if !defined(__CUDACC__)
  step.fusions.push_back(&immortal<cpu::FusedStagesOf<ChainEnd<In>, Butterfly, After>>());
#endif
  return step;
}

/// Any step of the chain `Before`, `Butterfly`, `After`, with straight-line kernels for the whole of it, at
/// these lengths of the butterfly. Any length up to 16 can have them, and powers of two up to 512.
template <class Before, class Butterfly, class After, int... Lengths>
Step with_straight_line_kernels(Step step) {
#if !defined(__CUDACC__)
  step.fusions.push_back(&immortal<cpu::StraightKernelsOf<Before, Butterfly, After, Lengths...>>());
#endif
  return step;
}

}  // namespace bplg::detail
