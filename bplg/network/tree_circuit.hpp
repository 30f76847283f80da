// A Tree whose down-sweep is a circuit: stages of other networks, on all the elements of a range at once.
//
// The up-sweep and the splits go on as ever, down to the ranges that fit on chip. Each of those, with its
// context, then goes through the circuit. The operator names its stages, and has two more functions:
//
//   using Circuit = bplg::Circuit<Stage…>;
//   State   open(Element, Context range, bool is_first, bool is_last)
//   Context close(State left, State self, State right, Context range, bool is_first, bool is_last)
//
// `close` gives an element its own context, from its final state and those of its neighbours. A stage is an
// empty struct, with an optional `leave(State)` that changes the type for the next. Its Network is one of
//
//   Stencil<…>    State operator()(State left, State self, State right)
//   Fan           State in_left(State self, State left_last, State right_first), or `in_right`, or both
//
// Past the ends of a range the states are all zeros. A GPU pads a range with such, and runs the stages on
// them.
#pragma once

#include <bplg/network/operator_traits.hpp>

namespace bplg::detail {

template <class Op>
using DeclaredCircuit = typename Op::Circuit;
template <class Op>
inline constexpr bool has_circuit = valid<DeclaredCircuit, Op>;

template <class Op, class Element, class Context>
using OpenCall = decltype(some<const Op&>().open(some<Element>(), some<Context>(), true, true));
template <class Stage, class S>
using InLeftCall = decltype(Stage{}.in_left(some<S>(), some<S>(), some<S>()));
template <class Stage, class S>
using InRightCall = decltype(Stage{}.in_right(some<S>(), some<S>(), some<S>()));

template <class Stage>
inline constexpr bool is_fan = same<typename Stage::Network, Fan>;

// A node of a Fan, on either side of the seam.
template <class Stage, class S>
BPLG_FN S fan_node(bool in_right, const S& self, const S& left_last, const S& right_first) {
  if constexpr (valid<InRightCall, Stage, S>) {
    if (in_right) return Stage{}.in_right(self, left_last, right_first);
  }
  if constexpr (valid<InLeftCall, Stage, S>) {
    if (!in_right) return Stage{}.in_left(self, left_last, right_first);
  }
  return self;
}

// Whether a Stencil updates element i at distance s, a power of two.
template <class Stage, class Index>
BPLG_FN constexpr bool updates(Index i, Index s) {
  constexpr Active active = NetworkOf<Stage>::active;
  return active == Active::everywhere || ((i + 1) & (2 * s - 1)) == (active == Active::thinning ? 0 : s);
}

template <class Stage, class S>
using AfterStage = decltype(detail::leave(Stage{}, some<S>(), 0));

// Of stages whose first takes an S.
template <class S, class Stages>
struct CircuitFacts {
  using Last = S;
  static constexpr int state_bytes = sizeof(S);  // of the largest
  static constexpr bool dense = false;           // some stage reads every element of another thread
};
template <class S, class Stage, class... Later>
struct CircuitFacts<S, Circuit<Stage, Later...>> {
  using Rest = CircuitFacts<AfterStage<Stage, S>, Circuit<Later...>>;
  using Last = typename Rest::Last;
  static constexpr int state_bytes = int{sizeof(S)} > Rest::state_bytes ? sizeof(S) : Rest::state_bytes;
  static constexpr bool dense = same<typename Stage::Network, Stencil<Everywhere>> || Rest::dense;
};

// `Types` is the operator's TreeOf.
template <class Op, class Types>
using OpenedState = OpenCall<Op, typename Types::Element, typename Types::Context>;
template <class Op, class Types>
using CircuitOf = CircuitFacts<OpenedState<Op, Types>, typename Op::Circuit>;

}  // namespace bplg::detail
