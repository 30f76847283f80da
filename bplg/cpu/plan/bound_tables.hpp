// An operator's loops read its tables through the pointers in its bytes. If some of those change from run to
// run, each run first writes its own copy of the operator into the workspace.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

// Null if no step has such a table.
std::unique_ptr<const Task> table_binding_task(const std::vector<Sweep>& sweeps);

}  // namespace bplg::detail::cpu
