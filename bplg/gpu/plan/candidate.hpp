// All of lowering that needs no compiler: the passes of some sweeps, with their blocks and layouts.
#pragma once

#include <bplg/gpu/plan/batch.hpp>
#include <bplg/gpu/plan/heuristic.hpp>

#include <functional>

namespace bplg::detail::gpu {

// It points into its sweeps.
struct Draft {
  std::vector<PassPlan> passes;
  std::vector<BatchPlan> batches;  // of each pass
  Size workspace_end = 0;
  int warps = wanted_warps;  // resident at best in the pass with the fewest, up to those wanted
};

// Offers the drafts that leave the wanted warps resident, the best first, until `accept` returns true.
// Returns the best of them, or if there is none, the draft with the most warps. Several sweeps must fit one
// pass.
Draft offer_drafts(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                   const std::function<bool(const Draft&)>& accept);

}  // namespace bplg::detail::gpu
