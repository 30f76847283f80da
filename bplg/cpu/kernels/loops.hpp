// What compiled loops and the run-time code that schedules them say to each other.
//
// A loop runs on tiles. A tile is rows of W lanes, and the scheduler decides what a lane is: another problem,
// another sub-problem, or the next node. Between steps a row is W adjacent values of a plain array; within a
// step it is one state of packs.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/cpu/kernels/frame.hpp>
#include <bplg/cpu/simd/isa.hpp>

#include <cstdint>
#include <limits>

namespace bplg::detail::cpu {

// Of tables and scratch. The widest pack is 16 doubles: the weights of an operator on floats.
inline constexpr Size alignment = 128;

// A number that is base + l · lane + t · tile in lane l of tile t.
struct Count {
  Size base = 0, lane = 0, tile = 0;
};

struct Range {
  Size begin, end;

  Size size() const { return end - begin; }
};

// Rows a large power of two apart share a set of the cache, so a gap follows every 2^shift states.
struct Padding {
  int shift = 62;
  int gap = 0;

  BPLG_FN Size operator()(Size row) const { return row + (row >> shift) * gap; }
  BPLG_FN Size mask() const { return (Size{1} << shift) - 1; }
};

// A stage of Merge or Split, in place: node k of block b has the rows (b R + q) · rows + k.
struct Stage {
  Address op = {};
  Size length = 1, span = 1;  // as in At
  int number = 0;
  Size groups = 1;

  Size rows = 1, blocks = 1;
  Padding padding;

  // At::group is part · part_groups + g · block_groups, for group g of the tile. In Halves g is b. In
  // Interleaved, blocks lie in digit-reversed order: `order` gives each b's g or, in the first stage, the row
  // where each g starts.
  Size part_groups = 0, block_groups = 1;
  const std::uint32_t* order = nullptr;
};

// Where a stage stands in its sequence. The names follow Merge: Split runs the last stage first. The first
// and last stages move between values and states; with radix 1 they do nothing else.
enum class Role {
  first,            // span 1
  middle,           // every lane has the same k
  last,             // likewise
  lanewise_middle,  // lanes hold consecutive k, so each lane has its own weights
  lanewise_last,    // likewise
  transposed_last,  // of radix up to W, with sub-problems in the lanes of its states and k in its values'
  whole_line,       // the only stage, of one node: a lane is a line, and a place's `row` is the line stride
  scalar_line,      // the same on scalars, one line per tile
};
inline constexpr int role_count = 8;

// Which set has the loops on scalars, and those on whole lines: wider registers than AVX2's gain nothing
// there.
constexpr Isa set_for_scalars(Isa isa) { return isa == Isa::baseline ? isa : Isa::avx2; }

// The arguments of a loop.
struct Call {
  explicit Call(const Step& of) : step(&of), op(Address::of_operator(of)) {}

  const Step* step;
  Address op;
  const Stage* stage = nullptr;
  Range blocks{0, 1};
  Range nodes{0, 1};  // a loop whose lanes hold nodes steps back so that its last pack ends with them

  Size tiles = 1;
  Size lanes = std::numeric_limits<Size>::max();  // through all tiles; any further ones repeat the last
  int tile_lanes =
      std::numeric_limits<int>::max();  // the same in each tile, but those hold the next row's values

  Count problem;  // from the frame's
  Count part;     // which sub-problem or segment
  Count node;     // where lanes hold nodes: the k of row 0
  Count element;  // the index of the value in row 0
  Size element_row = 1;

  const Place* from = nullptr;
  const Place* to = nullptr;
  const Place* beside = nullptr;
  Size ahead = 0;  // if not 0, a first or last stage prefetches the values this many bytes past its own

  Address states = {};
  Size state_tile = 0;

  Address weights = {};  // by node, then slot, from the first node of the call
  Size weight_tile = 0;  // tiles have weights of their own only in the two lanewise roles

  // The positions and states of one tile.
  Call only(Size tile, int width) const {
    Call one = *this;
    one.tiles = 1;
    one.lanes -= tile * width;
    for (Count* each : {&one.problem, &one.part, &one.node, &one.element}) each->base += tile * each->tile;
    one.states += tile * state_tile;
    return one;
  }
};

// Its argument is a Call.
using Loop = void (*)(const void*, const Frame*);

// It writes element i at `slide` rows from where it read it.
struct SlidingStage : StencilStage {
  Size slide;
};
using StencilLoop = void (*)(const Call*, const Frame*, const SlidingStage* stages, int count);

// out[i][j][slot] = compose(fine[i][slot], coarse[j][slot]), where `fine` and `out` hold packs.
struct Composition {
  const std::byte *fine, *coarse;
  Size fine_count, coarse_count;
  int slots;
  std::byte* out;
};
using ComposeLoop = void (*)(const void* op, const Composition*);

// Transposes states, W × W at a time: lane l of row t W + r of tile s of `parts` is lane r
// of row places[s W + l] of tile t of `nodes`.
struct Transposes {
  std::byte* parts;
  Size part_tile, part_count;
  std::byte* nodes;
  Size node_tile, node_count;
  const std::uint32_t* places;
};
using TransposeLoop = void (*)(const Transposes*);

// How packs of weights lie.
struct PackLayout {
  int lanes = 1;
  bool swapped = false;  // see lane_order
  int lane_bytes = 0;
};

// An operator's loops for one instruction set. Those that it cannot have are null.
struct Loops {
  Isa isa = Isa::baseline;
  int lanes = 0;        // 0 if the set was not built
  int state_bytes = 0;  // of a row
  int weight_lane_bytes = 0;
  int register_radix = 0;  // the largest whose states stay in registers
  bool swapped = false;    // the order of the lanes: see lane_order

  Loop stages[role_count][max_radix + 1] = {};
  TransposeLoop transpose = nullptr;  // in the direction that the network runs
  StencilLoop stencil = nullptr;
  Loop checked = nullptr;                           // lanes hold problems
  Loop across = nullptr;                            // the same, but no node may reach past an end
  Loop along = nullptr;                             // lanes hold nodes, none of which may
  Loop single_checked = nullptr, single = nullptr;  // the first two, on scalars
  ComposeLoop compose = nullptr;

  PackLayout layout() const { return {lanes, swapped, weight_lane_bytes}; }

  Loop stage(Role role, Size radix) const {
    return radix <= max_radix ? stages[static_cast<int>(role)][radix] : nullptr;
  }
};

// A member of a Tuple, or a whole value of another type.
struct Member {
  int offset, bytes;
};

struct Kernels {
  std::vector<Member> inputs, outputs;
  Loops sets[isa_count];

  // Stages with one lane, for a lone line: across lines, packs and buffers would hold W copies of it. Only a
  // Stencil has them, and a Merge or Split whose states cannot be transposed.
  Loops scalars;

  const Loops& of(Isa isa) const { return sets[static_cast<int>(isa)]; }
};

}  // namespace bplg::detail::cpu
