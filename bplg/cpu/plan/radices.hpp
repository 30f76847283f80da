// Which stages cover a length, given the loops that an operator has. Radices go from the shortest span up.
#pragma once

#include <bplg/cpu/kernels/loops.hpp>

#include <optional>

namespace bplg::detail::cpu {

// The roles of a tile's stages. A pass may lack the first stage or the last, and then has middle stages
// there.
struct Roles {
  bool has_first, has_last, lanewise;

  Role middle() const { return lanewise ? Role::lanewise_middle : Role::middle; }
  Role last() const { return lanewise ? Role::lanewise_last : Role::last; }
};
inline constexpr Roles all_stages{true, true, false};
inline constexpr Roles first_pass{true, false, false};
inline constexpr Roles second_pass{false, true, true};

struct Factoring {
  std::vector<int> radices;
  double cost = 0;  // in passes over the states
};

// The cheapest stages for `length`. If radices are `given`, it keeps them, but runs one that has no loop as
// its factors.
std::optional<Factoring> factor(const Loops& loops, Roles roles, Size length, const std::vector<int>& given);

// A segment as `parts` sub-problems of length `nodes`. Lanes hold sub-problems in the first pass, and nodes
// in the second.
struct LineSplit {
  Size nodes, parts;
  std::vector<int> first_radices, second_radices;
  bool transposed_last;  // the second pass is one stage of Role::transposed_last
};

// The best split that the step's policy allows, if there is any.
std::optional<LineSplit> split_line(const Step& step, const Loops& loops);

}  // namespace bplg::detail::cpu
