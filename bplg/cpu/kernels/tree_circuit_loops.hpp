// The stages of a Tree's circuit, on an array of states. Each lane is a range of its own.
#pragma once

#include <bplg/network/tree_circuit.hpp>

namespace bplg::detail::cpu {

template <class Stage, class S>
BPLG_FN void run_fan(S* states, Size count) {
  for (Size span = 1; span < count; span *= 2) {
    for (Size seam = span; seam < count; seam += 2 * span) {
      const S left_last = states[seam - 1];
      const S right_first = states[seam];
      for (Size i = seam - span; valid<InLeftCall, Stage, S> && i < seam; ++i)
        states[i] = fan_node<Stage>(false, states[i], left_last, right_first);
      for (Size i = seam; valid<InRightCall, Stage, S> && i < seam + span && i < count; ++i)
        states[i] = fan_node<Stage>(true, states[i], left_last, right_first);
    }
  }
}

// A stage takes the elements in chains, `step` apart. Only the old value of the one before has to be kept.
template <class Stage, class S>
BPLG_FN void run_stencil(S* states, Size count) {
  constexpr Active active = NetworkOf<Stage>::active;
  constexpr bool dense = active == Active::everywhere;
  const S zeros{};
  Size top = 1;
  while (2 * top < count) top *= 2;
  for (Size rising = 1; rising < count; rising *= 2) {
    const Size s = active == Active::filling ? top / rising : rising;
    const Size step = dense ? s : 2 * s;
    const Size only = active == Active::thinning ? step - 1 : s - 1;  // the one chain, unless it is dense
    for (Size first = dense ? 0 : only; first < (dense ? step : only + 1); ++first) {
      S left = zeros;
      for (Size i = first; i < count; i += step) {
        if (!dense && i >= s) left = states[i - s];
        const S self = states[i];
        states[i] = Stage{}(left, self, i + s < count ? states[i + s] : zeros);
        left = self;
      }
    }
  }
}

// Returns the final states. They are in `states` or in `spare`, which has room for as many of the largest.
template <class S>
BPLG_FN const S* run_circuit(S* states, void* /*spare*/, Size /*count*/, Circuit<> /*none*/) {
  return states;
}

template <class S, class Stage, class... Later>
BPLG_FN auto run_circuit(S* states, void* spare, Size count, Circuit<Stage, Later...> /*stages*/) {
  if constexpr (is_fan<Stage>) {
    run_fan<Stage>(states, count);
  } else {
    run_stencil<Stage>(states, count);
  }
  auto* const next = static_cast<AfterStage<Stage, S>*>(spare);
  for (Size i = 0; i < count; ++i) next[i] = detail::leave(Stage{}, states[i], 0);
  __asm__("" ::: "memory");  // the same bytes will hold another type
  return run_circuit(next, states, count, Circuit<Later...>{});
}

}  // namespace bplg::detail::cpu
