// All of lowering that needs no compiler: the passes of some sweeps, with their blocks and layouts.
#pragma once

#include <bplg/plan/gpu/batch.hpp>
#include <bplg/plan/gpu/rule.hpp>

namespace bplg::detail::gpu {

// It points into its sweeps.
struct Draft {
  std::vector<PassPlan> passes;
  std::vector<BatchPlan> batches;  // of each pass
  Size workspace_end = 0;
  int warps = wanted_warps;  // resident at best in the pass with the fewest, up to those wanted
  double conflicts = 1;      // as the layouts predict them, in the pass with the most
};

// Several sweeps must fit one pass. `thread_bytes` is one of the thread_budgets.
Draft draft_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes);

}  // namespace bplg::detail::gpu
