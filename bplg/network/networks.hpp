/// A network says which elements meet, stage by stage. It describes dataflow, not memory layout: every
/// network takes its input, and gives its output, in natural order.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

/// How a `Merge` or a `Split` divides a problem x of length R · L into R sub-problems.
struct Interleaved {};  // sub-problem q is x[q + R j]
struct Halves {};       // sub-problem q is x[q L + j]

/// The classic butterfly network. Node k takes element k of R finished sub-results of length L, and gives
/// elements k + q L of the merged result. L grows from 1. The operator has
///
///   void operator()(State (&s)[R], At) const
template <class Order>
struct Merge {};

/// A `Merge` run backwards. Node k takes elements k + q L, and gives element k of each sub-problem. L falls
/// to 1.
template <class Order>
struct Split {};

/// Every element on its own, with one more value from each extra array. The operator has
///
///   auto operator()(V x, [V y, …], [At]) const
struct Map {};

/// Which elements a stencil's stage of distance s updates, and in which order the stages run.
struct Everywhere {};  // all; s = 1, 2, 4, … while s < N
struct Thinning {};    // i = 2s − 1, 4s − 1, …; s = 1, 2, 4, … while 2s ≤ N
struct Filling {};     // i = s − 1, 3s − 1, …; s = …, 4, 2, 1 from the largest s ≤ N

/// Element i reads its neighbours i − s and i + s, as they were before the stage. Past an end it reads the
/// operator's `boundary<State>()`. The operator has
///
///   State operator()(State left, State self, State right, At) const
template <class Active = Everywhere>
struct Stencil {};

/// Where a `Route` reads or writes. Node k touches `Width` elements, from offset + `Direction` · `Width` · k.
/// The `Wiring` gives the offsets.
template <int Direction, int Width = 1>
struct Port {
  static constexpr int direction = Direction;
  static constexpr int width = Width;
};
template <class... Each>
struct Ports {
  /// The elements that a node touches through all these ports.
  static constexpr int values = (Each::width + ...);
};

/// One stage that moves elements as it computes: node k reads its `From` ports and writes its `To` ports. A
/// write past an end is dropped. Where two ports of a node write one element, the earlier port wins. The
/// operator has
///
///   void operator()(const V (&x)[From::values], Output<V> (&y)[To::values], At) const
///   Wiring wiring(Size n) const
template <class From, class To>
struct Route {};

/// Element k meets element (N − k) mod N, for k ≤ N / 2. An element that meets itself takes `x[0]`. The
/// operator has
///
///   void operator()(V (&x)[2], At) const
struct Mirror {};

/// Lists the radices of an operator whose call is a template on the radix:
/// `using Radices = bplg::Radices<2, 3, 4>;`.
template <int... R>
struct Radices {};

/// A node, as an operator's `weight` function sees it on the host.
struct Node {
  Size length;  ///< of the network
  Size span;    ///< L; 1 outside Merge and Split
  int radix;    ///< R; 1 outside Merge and Split
  Size index;   ///< k
};

}  // namespace bplg
