// Loops that run a Merge<Interleaved> together with its neighbours, and what they are given.
#pragma once

#include <bplg/cpu/kernels/loops.hpp>
#include <bplg/ir/neighbour.hpp>

#include <typeinfo>

namespace bplg::detail::cpu {

// The operator on a side where a butterfly has none.
struct NoNeighbour {
  using Network = Map;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return x;
  }
};

inline constexpr NoNeighbour no_neighbour;

inline constexpr int most_fused_ports = 4;

// The element that meets element k is n − k less this.
constexpr int shortfall(Pairing pairing) { return pairing == Pairing::reflection ? 1 : 0; }

// A neighbour's nodes, round a butterfly of length n.
constexpr Size nodes_of(Pairing pairing, Size n) {
  return pairing == Pairing::none ? n : (n - shortfall(pairing)) / 2 + 1;
}

// A neighbour, apart from its arrays. A mirror's node 0 may reach past an end. Where the butterfly is a
// single node of odd length, so may the last node of a Route, and the upper half of a Map after it.
struct NeighbourCall {
  Address op = Address::of(&no_neighbour);
  Size length = 0;                      // as in At
  Size extent = 0;                      // the length of the outer side
  Size offsets[most_fused_ports] = {};  // of the outer ports
  bool reaches_past = false;
};

// A first or last stage with its neighbour. A tile is a line. Its work comes in turns: a node of the first
// stage, or a pack of nodes of the last with the pack that it meets.
struct FusedCall {
  const Stage* stage = nullptr;
  NeighbourCall neighbour;
  Range turns{0, 1};
  Size tiles = 1, problem_step = 0;
  Place values = {}, beside = {};
  Address states = {};
  Size state_tile = 0;
  const std::byte* packs = nullptr;    // weights, from turn 0 on, in the order of their use
  const std::byte* scalars = nullptr;  // weights of the first stage, or of a mirror's turn on scalars
};

// In turn i a paired first stage takes this one of its nodes. It reads from both ends, so the two nodes that
// share their inputs follow each other.
BPLG_FN Size node_of_turn(Size i, Size nodes) { return i % 2 == 0 ? i / 2 : nodes - 1 - i / 2; }

// The nodes of a last stage that lead a turn. The others are met, except for a mirror's node 0.
BPLG_FN Range leading_nodes(Pairing pairing, Size nodes) {
  if (pairing == Pairing::none) return {0, nodes};
  return pairing == Pairing::mirror ? Range{1, nodes / 2 + 1} : Range{0, (nodes + 1) / 2};
}

// A whole chain on contiguous lines. Weights are in the order of their use.
struct StraightCall {
  const void* op = nullptr;  // of the butterfly
  NeighbourCall before, after;
  const std::byte *packs = nullptr, *scalars = nullptr;
  Size from_line = 0, to_line = 0, problem_step = 0;  // from line to line
  Size lines_ahead = 0;  // if not 0, it prefetches. Lines must then follow each other closely.
};
using StraightLoop = void (*)(const StraightCall*, const std::byte* from, std::byte* to, Size lines,
                              Size problem);

// Across lines, the line on either side must have this many scalars, and 16 bytes, to be transposed.
constexpr Size least_outer_scalars(Size n) { return n % 2 == 0 ? 2 * n : n; }

// A straight-line kernel: it holds a line, or one in each lane, in registers from its load to its store.
struct StraightKernel {
  enum class Lanes {
    along,   // they share a line, which takes two stages or three
    across,  // each has a line, which is one node. The loop takes only whole packs of lines.
    one,     // the same on scalars
  };

  Lanes lanes;
  Size length;  // of the butterfly
  Isa isa;
  PackLayout layout;
  StraightLoop loop;
};

struct Fusion {
  // The operators. A neighbour that it lacks is null.
  const std::type_info *before = nullptr, *butterfly = nullptr, *after = nullptr;
  Pairing before_pairing = Pairing::none, after_pairing = Pairing::none;

  // Either a stage with one neighbour, by set and radix, whose argument is a FusedCall,
  Loop stages[isa_count][max_radix + 1] = {};
  // or the whole chain.
  std::vector<StraightKernel> straight;
};

}  // namespace bplg::detail::cpu
