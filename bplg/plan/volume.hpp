// Checks a chain of Window, Gather and Serial steps, and cuts it into passes over memory.
#pragma once

#include <bplg/plan/planner.hpp>

namespace bplg::detail {

void check_volume(const Sweep& sweep, const DeviceLimits& limits);

// The same work as sweeps of the form that ir/volume.hpp describes, with scratch arrays between them. Along
// its own axes, each step gives the lengths of the outputs.
std::vector<Sweep> cut_volume(Planner& planner, const Sweep& sweep, const Backend& backend);

}  // namespace bplg::detail
