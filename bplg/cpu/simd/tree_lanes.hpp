// Moves elements between arrays and packs, where each lane has an address of its own. A complex element is
// two packs, of real and of imaginary parts. Sixteen-bit floats are packs of float.
#pragma once

#include <bplg/core/element_type.hpp>
#include <bplg/cpu/simd/isa.hpp>

#include <cstddef>

namespace bplg::detail::cpu {

inline constexpr int max_lanes = 16;

// Element i of lane l is at first[l] + i · step.
struct LaneAddresses {
  std::byte* first[max_lanes];
  Size step;
  int lanes;
  int parts;      // 2 for complex elements
  bool adjacent;  // the lanes of an element are consecutive in memory
  bool shared;    // they are one place
};

// Each moves `count` elements from element `begin` of every lane, to or from consecutive packs.
struct LaneMovers {
  using Move = void (*)(const LaneAddresses*, Size begin, Size count, std::byte* packs);
  Move gather, scatter;

  // The same a scalar at a time, for the lanes whose bits are set. The others gather zeros.
  using MoveSome = void (*)(const LaneAddresses*, Size begin, Size count, std::byte* packs, unsigned lanes);
  MoveSome gather_some, scatter_some;
};

// For as many lanes as a register has scalars of `lane_bytes`, which the type's own do not exceed.
LaneMovers lane_movers(Isa isa, ElementType type, int lane_bytes);

}  // namespace bplg::detail::cpu
