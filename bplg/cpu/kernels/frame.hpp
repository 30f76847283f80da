// Where a block's memory lies. Calls name memory by an offset from one of a few bases, and a frame holds
// those bases, so that the calls of a block are the same wherever it is and can be worked out once (see
// CommandList).
#pragma once

#include <bplg/ir/sweep.hpp>

#include <cstdint>

namespace bplg::detail::cpu {

// The bases. Array i of a sweep has base first_array + i.
enum Base : int { absolute, workspace_base, scratch_base, buffer_base, first_array };

struct Address {
  int base;
  Size offset;

  static Address of(const void* table) { return {absolute, reinterpret_cast<Size>(table)}; }
  static Address of_operator(const Step& step) {
    return step.bound_object < 0 ? of(step.object.data()) : Address{workspace_base, step.bound_object};
  }
  // Of one whose base is `absolute`.
  const void* pointer() const { return reinterpret_cast<const void*>(offset); }  // NOLINT(*-int-to-ptr)
  Address operator+(Size bytes) const { return {base, offset + bytes}; }
  void operator+=(Size bytes) { offset += bytes; }
};

// An array of values: row i of tile t starts at data + t · tile + i · row.
template <class Pointer>
struct Grid {
  Pointer data;
  Size row, tile;

  Grid moved(Size rows, Size tiles = 0) const { return {data + (rows * row + tiles * tile), row, tile}; }
};
using Plane = Grid<std::byte*>;
using Place = Grid<Address>;

// Prefetches the next block of an input and an output while this one is worked on. Every loop ticks it, so
// that memory is busy throughout: prefetches in the loops that load and store would come in bursts, and
// stall.
struct Lookahead {
  std::uintptr_t from, to;
  Size from_step, to_step;

  template <int Ticks>
  BPLG_FN void tick() {
    const Lookahead now = *this;
    BPLG_UNROLL
    for (int i = 0; i < Ticks; ++i) {
      // Into the second-level cache: the first is full of this block.
      __builtin_prefetch(reinterpret_cast<void*>(now.from + i * now.from_step), 0,
                         2);                                                        // NOLINT(*-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<void*>(now.to + i * now.to_step), 0, 2);  // NOLINT(*-int-to-ptr)
    }
    from += Ticks * now.from_step;
    to += Ticks * now.to_step;
  }
};

// Arrays of more than this are taken to come from main memory.
inline constexpr Size uncached_bytes = 4 << 20;

// How often a node of this many rows ticks. A tick fetches a cache line at most, and two stages must cover
// rows of two registers each.
constexpr int ticks_of(int rows, int register_bytes) {
  return (rows + 1) / 2 * (register_bytes > 32 ? 2 : 1);
}

struct Frame {       // NOLINT(cppcoreguidelines-pro-type-member-init): bases are set as far as they are used
  Size problem = 0;  // of the block's first line
  Lookahead* ahead = nullptr;
  std::uintptr_t bases[first_array + max_slots];

  void set(int base, std::byte* address) { bases[base] = reinterpret_cast<std::uintptr_t>(address); }

  BPLG_FN std::byte* operator()(Address address) const {
    return reinterpret_cast<std::byte*>(bases[address.base] + address.offset);  // NOLINT(*-int-to-ptr)
  }
  // A copy, which stores cannot change.
  template <class Op>
  BPLG_FN Op copy_of(Address op) const {
    return *reinterpret_cast<const Op*>((*this)(op));
  }
  Plane operator()(const Place& place) const { return {(*this)(place.data), place.row, place.tile}; }
};

}  // namespace bplg::detail::cpu
