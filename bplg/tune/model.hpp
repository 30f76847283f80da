// What a plan should cost, from its description alone. It is crude: it orders candidates and drops hopeless
// ones, and only for an instruction set that cannot be run does it decide anything.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail::tuner {

// The cost of a stage, in passes over the data.
double stage_cost(int radix, int value_bytes, bool on_gpu);

// The cost of a plan, likewise.
double estimate(const std::vector<PassInfo>& passes, int value_bytes, Device device);

}  // namespace bplg::detail::tuner
