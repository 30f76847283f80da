// A network says which elements meet, stage by stage. It is dataflow, never memory layout: every network
// takes its input, and gives its output, in natural order.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

// How a problem x of length R · L divides into R sub-problems.
struct Interleaved {};  // sub-problem q is x[q + R j]
struct Halves {};       // sub-problem q is x[q L + j]

// Node k takes element k of R finished sub-results of length L, and yields elements k + q L. L runs from 1
// up.
//   void operator()(State (&s)[R], At) const
template <class Order>
struct Merge {};

// The same backwards: node k takes elements k + q L, and yields element k of each sub-problem. L runs down
// to 1.
template <class Order>
struct Split {};

// Every element alone. Further arrays may ride along, one value of each.
//   auto operator()(V x, [V y, …], [At]) const
struct Map {};

// Which elements a stencil's stage of stride s updates, and in which order the stages run.
struct Everywhere {};  // all; s = 1, 2, 4, … while s < N
struct Thinning {};    // i = 2s − 1, 4s − 1, …; s = 1, 2, 4, … while 2s ≤ N
struct Filling {};     // i = s − 1, 3s − 1, …; s = …, 4, 2, 1 from the largest s ≤ N

// Element i reads its neighbours i − s and i + s, as they were before the stage. Past an end it reads
// boundary<State>().
//   State operator()(State left, State self, State right, At) const
template <class Active = Everywhere>
struct Stencil {};

// Node k touches the `Width` elements from offset + Direction · Width · k. Offsets are given with the length.
template <int Direction, int Width = 1>
struct Port {
  static constexpr int direction = Direction;
  static constexpr int width = Width;
};

template <class... Each>
struct Ports {
  static constexpr int values = (Each::width + ...);
};

// One stage that moves elements as it computes: node k reads its `From` ports and writes its `To` ports.
// A write past an end is dropped; where two ports of a node name one element, the earlier wins.
//   void operator()(const V (&x)[From::values], Output<V> (&y)[To::values], At) const
template <class From, class To>
struct Route {};

// Element k meets element (N − k) mod N, for k ≤ N / 2. An element that meets itself takes x[0].
//   void operator()(V (&x)[2], At) const
struct Mirror {};

// The radices of an operator whose call is a template on the radix: `using Radices = bplg::Radices<2, 3, 4>`.
template <int... R>
struct Radices {};

// A node, as an operator's weight() sees it on the host.
struct Node {
  Size length;  // of the network
  Size span;    // L; 1 outside Merge and Split
  int radix;    // R; 1 outside Merge and Split
  Size index;   // k
};

}  // namespace bplg
