// The policies to try. The search changes one thing at a time, so these are the neighbours of its leader.
// Many will not run; the planner is the one judge of that.
#pragma once

#include <bplg/ir/backend.hpp>
#include <bplg/plan/context.hpp>

namespace bplg::detail::tuner {

// Those that change the most come first.
enum class Knob { method, passes, lanes, radices, items, problems, weights, exchange, layout };
inline constexpr Knob knobs[] = {Knob::method,   Knob::passes,  Knob::lanes,    Knob::radices, Knob::items,
                                 Knob::problems, Knob::weights, Knob::exchange, Knob::layout};

// `passes` are those of the leader's plan that the network's policy shapes. The likeliest come first.
std::vector<Policy> neighbours(const Tunable& network, const Policy& leader,
                               const std::vector<PassInfo>& passes, Knob knob, const Backend& backend);

}  // namespace bplg::detail::tuner
