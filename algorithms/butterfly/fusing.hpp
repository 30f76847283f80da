// Finds the Maps of a pipeline that the CPU can run inside the FFT, or other Merge, next to them.
#pragma once

#include <bplg/algorithms/butterfly/stages.hpp>
#include <bplg/algorithms/butterfly/transforms.hpp>
#include <bplg/algorithms/fft/fourier.hpp>
#include <bplg/plan/fuse.hpp>

namespace bplg::detail {

// The operator of a stage that is one Merge<Interleaved> on In, or else void.
template <class Stage, class In>
struct MergeOf {
  using Type = void;
};
template <class T>
struct MergeOf<TransformStage<Transform::fft>, Complex<T>> {
  using Type = Fourier<T>;
};
template <class Op, class In>
struct MergeOf<OperatorStage<Op>, In> {
  using Type = Conditional<same<typename Op::Network, Merge<Interleaved>>, Op, void>;
};

// A stage, with the value that it takes. Past either end of a pipeline both are void.
template <class Stage, class In>
struct Taking {
  using Input = In;
  using Butterfly = typename MergeOf<Stage, In>::Type;
};

template <class Stage>
inline constexpr bool is_map_stage = false;
template <class Op, class... Beside>
inline constexpr bool is_map_stage<OperatorStage<Op, Beside...>> = is_map<Op>;

// Takes the step of a stage on In, and what comes before and after it.
template <class Earlier, class In, class Later, class Op, class... Beside>
void fuse_map(const OperatorStage<Op, Beside...>& /*stage*/, Step& step) {
  if constexpr (sizeof...(Beside) <= 1) {
    using Named = Neighbour<Op, In, Pairing::none, Beside...>;
    if constexpr (!same<typename Earlier::Butterfly, void>) {
      step = fused_after<typename Earlier::Input, typename Earlier::Butterfly, Named>(std::move(step));
    } else if constexpr (!same<typename Later::Butterfly, void>) {
      step = fused_before<Named, typename Later::Butterfly>(std::move(step));
    }
  }
}

}  // namespace bplg::detail
