// Which stages cover a length, given the loops that an operator has. Radices go from the shortest span up.
#pragma once

#include <bplg/cpu/exec/stage_sequence.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

#include <optional>

namespace bplg::detail::cpu {

struct Factoring {
  std::vector<int> radices;
  double cost = 0;  // in passes over the states
};

// The cheapest stages for `length`. If radices are `given`, it keeps them, but runs one that has no loop as
// its factors. `strided` says that the rows of values lie far apart.
std::optional<Factoring> factor(const Loops& loops, Roles roles, Size length, const std::vector<int>& given,
                                bool strided = false);

// The best split that the step's policy allows, if there is any. `fused_first` is null, or has by radix the
// loops of a first stage that spare the step before it a pass.
std::optional<LineSplit> split_line(const Step& step, const Loops& loops, const Loop* fused_first = nullptr);

}  // namespace bplg::detail::cpu
