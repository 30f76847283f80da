// Which stages cover a length, given the loops that an operator has. Radices go from the shortest span up.
#pragma once

#include <bplg/cpu/kernels/loops.hpp>

#include <optional>

namespace bplg::detail::cpu {

// The roles of a tile's stages. An end that it lacks is a middle stage like any other.
struct Roles {
  bool short_end, long_end, skewed;

  Role middle() const { return skewed ? Role::skewed_middle : Role::middle; }
  Role last() const { return skewed ? Role::skewed_long_end : Role::long_end; }
};
inline constexpr Roles whole_line{true, true, false};
inline constexpr Roles short_half{true, false, false};
inline constexpr Roles long_half{false, true, true};

struct Factoring {
  std::vector<int> radices;
  double cost = 0;  // in passes over the states
};

// The cheapest stages for `length`. If radices are `given`, it keeps them, but runs one that has no loop as
// its factors.
std::optional<Factoring> factor(const Loops& loops, Roles roles, Size length, const std::vector<int>& given);

// A segment as `parts` sub-problems of length `nodes`. Lanes hold sub-problems in the short half, and nodes
// in the long one.
struct Halving {
  Size nodes, parts;
  std::vector<int> short_radices, long_radices;
  bool turns;  // the long half is one stage of Role::turn
};

// The best halving that the step's policy allows, if there is any.
std::optional<Halving> halve(const Step& step, const Loops& loops);

}  // namespace bplg::detail::cpu
