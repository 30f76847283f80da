// A Tree makes its own pass over memory, so a chain is cut before and after it.
#pragma once

#include <bplg/plan/planner.hpp>

namespace bplg::detail {

bool has_tree(const Sweep& sweep);

// The same work as sweeps that are each a Tree with its retries, or have no Tree. They hand their lines on
// through scratch arrays.
std::vector<Sweep> cut_at_trees(Planner& planner, const Sweep& sweep);

}  // namespace bplg::detail
