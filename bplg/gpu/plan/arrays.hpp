// Where the values lie between the passes of a sweep.
#pragma once

#include <bplg/gpu/plan/pass.hpp>

namespace bplg::detail::gpu {

// Gives each pass its inputs and outputs, with as little workspace as will do. Returns where that ends.
// It may add a pass, where the only one could not work in place.
Size place_arrays(std::vector<PassPlan>& passes);

}  // namespace bplg::detail::gpu
