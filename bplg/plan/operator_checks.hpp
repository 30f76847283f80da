// Whether an operator has all that its loops call. Each check fails on one assertion that says what is
// missing, and is made only if those before it passed, so that no other error follows.
#pragma once

#include <bplg/plan/tree_checks.hpp>

#if !defined(__CUDACC__)
#include <bplg/cpu/kernels/position.hpp>
#endif

#include <algorithm>
#include <type_traits>

namespace bplg::detail {

// The type of the values that a step gives.
template <class Op, class In, class... Beside>
auto result_of_step() {
  using Position = const ScalarAt<Op>&;
  if constexpr (NetworkOf<Op>::kind == Kind::map) {
    return decltype(apply_map(some<const Op&>(), some<In>(), some<Position>(), some<Beside>()...)){};
  } else if constexpr (NetworkOf<Op>::kind == Kind::route) {
    return Routed<Op, In>{};
  } else if constexpr (NetworkOf<Op>::kind == Kind::tree) {
    return TreeOutput<Op, TreeItem<In, ScalarAt<Op>>>{};
  } else {
    return decltype(detail::leave(some<const Op&>(), some<StateOf<Op, In>>(), some<Position>())){};
  }
}
template <class Op, class In, class... Beside>
using ResultOf = decltype(result_of_step<Op, In, Beside...>());

// The values and the position that a back end passes: scalars here, and packs below.
template <class Op>
struct OnScalars {
  template <class T>
  using Value = T;
  using NodeAt = ScalarAt<Op>;
  using ElementAt = ScalarAt<Op>;  // for enter and leave
};

template <class Op>
using DeclaredNetwork = typename Op::Network;
template <class Op>
using WeightCall = decltype(WeightOf<Op>(some<const Op&>().weight(0, some<const Node&>())));
template <class Op>  // the braces match a Node, and no template of the operator's own that has this name
using NodeFunction = decltype(some<const Op&>().weight(0, {Size{}, Size{}, 0, Size{}}));
template <class Op>
using WeightCount = decltype(Op::weights);
template <class Op, class Weight>
using ComposeCall = decltype(some<const Op&>().compose(some<const Weight&>(), some<const Weight&>()));

template <class Op, class State, class Radix, class Position>
using RadixCall = decltype(some<const Op&>()(some<State (&)[Radix::value]>(), some<const Position&>()));
template <class Op, class State, class Position>
using StencilCall = decltype(some<State&>() = some<CallResult<Op, State, State, State, Position>>());
template <class Op, class State>
using BoundaryCall = decltype(some<const Op&>().template boundary<State>());
template <class Op, class In, class Out, class Position>
using RouteCall =
    decltype(some<const Op&>()(some<const In (&)[NetworkOf<Op>::From::values]>(),
                               some<Out (&)[NetworkOf<Op>::To::values]>(), some<const Position&>()));

// These give NotCallable where there is no such call.
template <class F, class In, class Position, class... Beside>
using UnpackedResult = decltype(call_unpacked(some<const F&>(), some<In>(), some<Position>(),
                                              IndicesTo<Members<In>::count>{}, some<Beside>()...));
template <class Op, class State, class Position>
using LeaveResult = decltype(call_with_optional_at(some<Leaving<Op>>(), some<Position>(), some<State>()));

template <class Result>
inline constexpr bool is_value = !same<Result, NotCallable> && !std::is_void_v<Result>;

// Only the operator's own radices are tried, since a call that deduces its result compiles its body.
template <class Op, class State, class Position, unsigned long long Radices, int R = 2>
constexpr bool has_nodes() {
  if constexpr ((Radices >> R) == 0) {
    return Radices != 0;
  } else if constexpr ((Radices >> R & 1) == 0) {
    return has_nodes<Op, State, Position, Radices, R + 1>();
  } else {
    return valid<RadixCall, Op, State, Int<R>, Position> && has_nodes<Op, State, Position, Radices, R + 1>();
  }
}

template <class Op, class In, class Position>
constexpr bool can_enter() {
  if constexpr (has_enter<Op>) return is_value<UnpackedResult<Entering<Op>, In, Position>>;
  return true;
}

template <class Op, class State, class Position>
constexpr bool can_leave() {
  if constexpr (has_leave<Op>) return is_value<LeaveResult<Op, State, Position>>;
  return true;
}

// Of Merge, Split or Stencil, once enter is known to give a State.
template <class Op, class On, class In, class State>
constexpr bool check_stages() {
  using Position = typename On::NodeAt;
  if constexpr (!can_leave<Op, State, typename On::ElementAt>()) {
    static_assert(never<Op>,
                  "bplg: leave must be const, and a template on V that takes the state that enter returns, "
                  "then an optional At, and returns a value");
  } else if constexpr (NetworkOf<Op>::kind != Kind::stencil) {
    constexpr bool found = has_nodes<Op, State, Position, native_radices<Op, StateOf<Op, In>>>();
    static_assert(
        found,
        "bplg: Merge and Split need `template <class V, class At> void operator()(V (&x)[2], At) "
        "const`, or such a call for each of the Radices, with State<V> for V if the operator has an "
        "enter. V must be a template parameter: on the CPU it is a SIMD pack");
    return found;
  } else if constexpr (!valid<StencilCall, Op, State, Position>) {
    static_assert(never<Op>,
                  "bplg: a Stencil needs `template <class S, class At> S operator()(S left, S self, S right, "
                  "At) const`, S being its state: on the CPU, of SIMD packs");
  } else if constexpr (!valid<BoundaryCall, Op, State>) {
    static_assert(never<Op>,
                  "bplg: a Stencil needs `template <class S> S boundary() const`, the state past either end");
  } else {
    return true;
  }
  return false;
}

template <class Op, class On, class In, class... Beside>
constexpr bool check_calls() {
  using V = typename On::template Value<In>;
  using Position = typename On::NodeAt;
  using Round = Rounds<Op, TreeItem<V, typename On::ElementAt>>;
  using Item = typename Round::RoundItem;
  if constexpr (NetworkOf<Op>::kind == Kind::map) {
    constexpr bool found = is_value<UnpackedResult<Op, V, Position, typename On::template Value<Beside>...>>;
    static_assert(found,
                  "bplg: a Map needs `template <class V> V operator()(V x) const`, with one value from each "
                  "array, then an optional At. V must be a template parameter: on the CPU it is a SIMD pack");
    return found;
  } else if constexpr (same<typename Op::Network, Mirror>) {
    constexpr bool found = valid<RadixCall, Op, V, Int<2>, Position>;
    static_assert(found,
                  "bplg: a Mirror needs `template <class V, class At> void operator()(V (&x)[2], At) const`. "
                  "V must be a template parameter: on the CPU it is a SIMD pack");
    return found;
  } else if constexpr (NetworkOf<Op>::kind == Kind::route) {
    constexpr bool found = valid<RouteCall, Op, V, typename On::template Value<Routed<Op, In>>, Position>;
    static_assert(found,
                  "bplg: a Route needs `template <class V, class At> void operator()(const V (&x)[I], V "
                  "(&y)[O], At) const`, where I and O are the total widths of the ports that read and that "
                  "write, and y holds Output<V> if the operator declares it");
    return found;
  } else if constexpr (!can_enter<Op, decltype(Item::values), typename On::ElementAt>()) {
    static_assert(
        never<Op>,
        "bplg: enter must be const, and a template on V that takes one value from each input array, "
        "then an optional At, and returns the state");
    return false;
  } else if constexpr (NetworkOf<Op>::kind == Kind::tree) {
    return check_tree < Op, Item, same<V, In> && !Round::iterates > ();
  } else {
    using State = decltype(detail::enter(some<const Op&>(), some<V>(), some<typename On::ElementAt>()));
    return check_stages<Op, On, In, State>();
  }
}

template <class Op>
constexpr bool check_members() {
  constexpr bool has_weights = valid<DeclaredWeight, Op>;
  if constexpr (!valid<DeclaredNetwork, Op>) {
    static_assert(never<Op>,
                  "bplg: an operator needs a network, such as `using Network = bplg::Merge<bplg::Halves>;`");
  } else if constexpr (!std::is_trivially_copyable_v<Op> || alignof(Op) > 8) {
    static_assert(never<Op>,
                  "bplg: an operator must be trivially copyable and at most 8-byte aligned; keep arrays in a "
                  "bplg::Table");
  } else if constexpr (has_weights ? !valid<WeightCall, Op> : valid<NodeFunction, Op>) {
    static_assert(never<Op>,
                  "bplg: weights need both `using Weight = …;` and `Weight weight(int q, bplg::Node) const`");
  } else if constexpr (has_weights && !valid<WeightCount, Op> &&
                       (NetworkOf<Op>::kind == Kind::map || NetworkOf<Op>::kind == Kind::route)) {
    static_assert(never<Op>,
                  "bplg: a Map, Mirror or Route with weights needs `static constexpr int weights = …;`, the "
                  "number that a node has");
  } else if constexpr (has_weights && NetworkOf<Op>::kind == Kind::tree) {
    static_assert(never<Op>,
                  "bplg: a Tree has no fixed nodes, and so no weights; read a bplg::Table in enter or leave");
  } else {
    return true;
  }
  return false;
}

template <class Op, class In, class... Beside>
constexpr bool check_scalars() {
  if constexpr (check_members<Op>()) return check_calls<Op, OnScalars<Op>, In, Beside...>();
  return false;
}

#if defined(__CUDACC__)

// nvcc compiles no packs, so there an operator serves the GPU alone.
template <class Op, class In, class... Beside>
constexpr bool check_packs() {
  return true;
}

#else

template <class Op, int W>
struct OnPacks {
  template <class T>
  using Value = cpu::Wide<T, W>;
  using Memory = cpu::Memory<WeightOf<Op>, W, 16, false>;
  using NodeAt = At<Size, Size, Ramp<W>, Memory>;
  using ElementAt = At<Ramp<W>, Size, Ramp<W>, Memory>;
};

template <class Op, class In>
constexpr std::size_t state_alignment() {
  if constexpr (NetworkOf<Op>::kind == Kind::map || NetworkOf<Op>::kind == Kind::route) {
    return 1;
  } else if constexpr (NetworkOf<Op>::kind == Kind::tree) {
    return alignof(typename RoundOf<Op, TreeItem<In, ScalarAt<Op>>>::Summary);
  } else {
    return alignof(StateOf<Op, In>);
  }
}

// With the packs of the loops for 16-byte registers, whose widest scalar fills one.
template <class Op, class In, class... Beside>
constexpr bool check_packs() {
  constexpr std::size_t widest = std::max(
      {alignof(In), state_alignment<Op, In>(), alignof(ResultOf<Op, In, Beside...>), alignof(Beside)...});
  constexpr int W = widest > 4 ? 2 : 4;
  if constexpr (valid<DeclaredAdvance, Op> && cpu::packs_weights<WeightOf<Op>, W> &&
                !valid<ComposeCall, Op, cpu::Wide<WeightOf<Op>, W>>) {
    static_assert(
        never<Op>,
        "bplg: an operator with advance needs `template <class W> W compose(W weight, W advance) const`");
    return false;
  } else {
    return check_calls<Op, OnPacks<Op, W>, In, Beside...>();
  }
}

#endif

template <class Op, class In, class... Beside>
constexpr bool check_operator() {
  if constexpr (check_scalars<Op, In, Beside...>()) return check_packs<Op, In, Beside...>();
  return false;
}

// `In` is the type of the values that the operator takes, and a Map's `Beside` those that ride along.
template <class Op, class In, class... Beside>
inline constexpr bool is_sound = check_operator<Op, In, Beside...>();

// The parts of such an operator have been checked one by one.
template <class Op, int Inputs, class Load, class Store, class In>
inline constexpr bool is_sound<Hooked<Op, Inputs, Load, Store>, In> = true;

}  // namespace bplg::detail
