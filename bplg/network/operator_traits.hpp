// What an operator offers, and one way to call each optional part of it.
#pragma once

#include <bplg/core/tuple.hpp>
#include <bplg/network/at.hpp>
#include <bplg/network/networks.hpp>
#include <bplg/network/tree.hpp>
#include <bplg/network/volume.hpp>

namespace bplg::detail {

enum class Kind { merge, split, stencil, route, map, tree, line, window, gather, serial };
enum class Active { everywhere, thinning, filling };

template <Kind K, bool IsInterleaved = false, Active A = Active::everywhere>
struct NetworkFacts {
  static constexpr Kind kind = K;
  static constexpr bool interleaved = IsInterleaved;
  static constexpr Active active = A;
};

template <class Network>
struct NetworkTraits {
  static_assert(never<Network>,
                "bplg: Network must be Merge<…>, Split<…>, Stencil<…>, Route<…>, Mirror, Map, Tree, "
                "Window<…>, Gather<…> or Serial<…>");
};
template <class Order>
struct NetworkTraits<Merge<Order>> : NetworkFacts<Kind::merge, same<Order, Interleaved>> {};
template <class Order>
struct NetworkTraits<Split<Order>> : NetworkFacts<Kind::split, same<Order, Interleaved>> {};
template <class Set>
struct NetworkTraits<Stencil<Set>> : NetworkFacts<Kind::stencil, false,
                                                  same<Set, Thinning>  ? Active::thinning
                                                  : same<Set, Filling> ? Active::filling
                                                                       : Active::everywhere> {};
template <>
struct NetworkTraits<Map> : NetworkFacts<Kind::map> {};
template <>
struct NetworkTraits<Tree> : NetworkFacts<Kind::tree> {};
template <int... Extent>
struct NetworkTraits<Window<Extent...>> : NetworkFacts<Kind::window> {};
template <int Rank>
struct NetworkTraits<Gather<Rank>> : NetworkFacts<Kind::gather> {
  static constexpr int rank = Rank;
};
template <int Skew>
struct NetworkTraits<Serial<Skew>> : NetworkFacts<Kind::serial> {
  static constexpr int skew = Skew;
};
template <class FromPorts, class ToPorts>
struct NetworkTraits<Route<FromPorts, ToPorts>> : NetworkFacts<Kind::route> {
  using From = FromPorts;
  using To = ToPorts;
};
template <>
struct NetworkTraits<Mirror> : NetworkTraits<Route<Ports<Port<1>, Port<-1>>, Ports<Port<1>, Port<-1>>>> {};

template <class Op>
using NetworkOf = NetworkTraits<typename Op::Network>;

// Weights are constants of a node that the host computes once, in any precision, and a back end lays out as
// it likes. An operator with weights has
//   using Weight = …;
//   Weight weight(int q, Node) const;       on the host
//   static constexpr int weights = …;       a node's number of them, in Map and Route
// If weight(q, k + d) = compose(weight(q, k), advance(q, d)), it may add those two functions, and long
// stages then store O(√L) weights in place of L.
template <class Op>
using DeclaredWeight = typename Op::Weight;
template <class Op>
using DeclaredAdvance = decltype(some<const Op&>().advance(0, Node{}));

template <class Op, bool = valid<DeclaredWeight, Op>>
struct WeightChoice {
  using Type = float;  // never read
};
template <class Op>
struct WeightChoice<Op, true> {
  using Type = typename Op::Weight;
};
template <class Op>
using WeightOf = typename WeightChoice<Op>::Type;

template <class Op>
using ScalarAt = At<Size, Size, Size, ScalarMemory<WeightOf<Op>>>;

// The functions of one element. Each takes a Tuple's members one by one, and may leave out the At.
template <class Op>
struct Entering {
  const Op& op;
  template <class... A>
  BPLG_FN auto operator()(const A&... a) const
      -> decltype(some<const Conditional<sizeof...(A) != 0, Op, void>&>().enter(a...)) {
    return op.enter(a...);
  }
};
template <class Op>
struct Leaving {
  const Op& op;
  template <class... A>
  BPLG_FN auto operator()(const A&... a) const
      -> decltype(some<const Conditional<sizeof...(A) != 0, Op, void>&>().leave(a...)) {
    return op.leave(a...);
  }
};

template <class F, class... A>
using CallResult = decltype(some<const F&>()(some<const A&>()...));

struct NotCallable {};

template <class F, class Position, class... A>
BPLG_FN auto call_with_optional_at(const F& f, const Position& at, const A&... a) {
  if constexpr (valid<CallResult, F, A...>) {
    return f(a...);
  } else if constexpr (valid<CallResult, F, A..., Position>) {
    return f(a..., at);
  } else {
    return NotCallable{};
  }
}

template <class F, class V, class Position, int... I, class... Beside>
BPLG_FN auto call_unpacked(const F& f, const V& x, const Position& at, Indices<I...> /*members*/,
                           const Beside&... beside) {
  return call_with_optional_at(f, at, Members<V>::template get<I>(x)..., beside...);
}

// Whether Op has a member of that name, whatever its signature: a second one would make the name ambiguous.
struct NamedMembers {
  int enter, leave;
};
template <class Op>
struct BesideNamedMembers : Op, NamedMembers {};
template <class Op>
using LacksEnter = decltype(&BesideNamedMembers<Op>::enter);
template <class Op>
using LacksLeave = decltype(&BesideNamedMembers<Op>::leave);

template <class Op>
inline constexpr bool has_enter = !valid<LacksEnter, Op>;
template <class Op>
inline constexpr bool has_leave = !valid<LacksLeave, Op>;

template <class Op, class V, class Position>
BPLG_FN auto enter(const Op& op, const V& x, const Position& at) {
  if constexpr (has_enter<Op>) {
    auto state = call_unpacked(Entering<Op>{op}, x, at, IndicesTo<Members<V>::count>{});
    static_assert(!same<decltype(state), NotCallable>,
                  "bplg: enter must be const, and take one value from each input array, then an optional At");
    return state;
  } else {
    return x;
  }
}

template <class Op, class S, class Position>
BPLG_FN auto leave(const Op& op, const S& state, const Position& at) {
  if constexpr (has_leave<Op>) {
    auto x = call_with_optional_at(Leaving<Op>{op}, at, state);
    static_assert(!same<decltype(x), NotCallable>,
                  "bplg: leave must be const, and take the state that enter returns, then an optional At");
    return x;
  } else {
    return state;
  }
}

template <class Op, class V, class Position, class... Beside>
BPLG_FN auto apply_map(const Op& op, const V& x, const Position& at, const Beside&... beside) {
  auto y = call_unpacked(op, x, at, IndicesTo<Members<V>::count>{}, beside...);
  static_assert(!same<decltype(y), NotCallable>,
                "bplg: a Map needs `template <class V> V operator()(V x) const`, with one value from each "
                "array, then an optional At");
  return y;
}

template <class Op, class V>
using StateOf = decltype(detail::enter(some<const Op&>(), some<const V&>(), some<const ScalarAt<Op>&>()));

// What a Route writes, given what it reads: `template <class V> using Output`, or else the same type.
template <class Op, class V>
using DeclaredOutput = typename Op::template Output<V>;
template <class Op, class V, bool = valid<DeclaredOutput, Op, V>>
struct RoutedChoice {
  using Type = V;
};
template <class Op, class V>
struct RoutedChoice<Op, V, true> {
  using Type = DeclaredOutput<Op, V>;
};
template <class Op, class V>
using Routed = typename RoutedChoice<Op, V>::Type;

template <class Op, class V, int Inputs, class W, int Outputs, class Position>
BPLG_FN void apply_route(const Op& op, const V (&x)[Inputs], W (&y)[Outputs], const Position& at) {
  if constexpr (same<typename Op::Network, Mirror>) {
    y[0] = x[0];
    y[1] = x[1];
    op(y, at);
  } else {
    op(x, y, at);
  }
}

// The radices of Merge and Split: those that the operator lists, or else those that it has a call for.
template <class Op>
using DeclaredRadices = typename Op::Radices;
template <class Op, class State, class Radix>
using NodeCall = decltype(some<const Op&>()(some<State (&)[Radix::value]>(), some<ScalarAt<Op>>()));

inline constexpr int max_radix = 32;

template <int... R>
BPLG_FN constexpr unsigned long long radix_mask(Radices<R...> /*radices*/) {
  static_assert(((R >= 2 && R <= max_radix) && ...), "bplg: a radix must be from 2 to 32");
  return ((1ULL << R) | ...);
}

template <class Op, class State, int... I>
BPLG_FN constexpr unsigned long long callable_mask(Indices<I...> /*from radix 2*/) {
  if constexpr (valid<DeclaredRadices, Op>) {
    return radix_mask(typename Op::Radices{});
  } else {
    return ((valid<NodeCall, Op, State, Int<I + 2>> ? 4ULL << I : 0) | ...);
  }
}

// Bit R is set for each radix R.
template <class Op, class State>
inline constexpr unsigned long long native_radices = callable_mask<Op, State>(IndicesTo<max_radix - 1>{});

}  // namespace bplg::detail
