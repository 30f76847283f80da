#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/arrays.hpp>
#include <bplg/gpu/plan/banks.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/candidate.hpp>
#include <bplg/gpu/plan/cut.hpp>
#include <bplg/gpu/plan/vector_access.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

Draft draft_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes) {
  const std::optional<PassPlan> whole = whole_pass(sweeps, count, gpu, thread_bytes);
  Draft draft;
  draft.passes = whole ? std::vector{*whole} : cut_passes(*sweeps, gpu, thread_bytes);
  draft.workspace_end = place_arrays(draft.passes);
  for (PassPlan& pass : draft.passes) {
    const BatchPlan& batch = draft.batches.emplace_back(pass);
    join_stages(pass);
    choose_problems(pass, batch, gpu);
    coalesce(pass, batch);
    take_abreast(pass, batch, gpu);
    choose_threads(pass, gpu);
    lay_out_shared(pass, batch, gpu);
    draft.warps =
        std::min(draft.warps, resident_blocks(pass, least_registers(pass), gpu) * pass.threads / warp);
  }
  return draft;
}

}  // namespace

Draft offer_drafts(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                   const std::function<bool(const Draft&)>& accept) {
  std::optional<Draft> best;
  for (const Size thread_bytes : thread_budgets) {
    Draft draft = draft_of(sweeps, count, gpu, thread_bytes);
    const bool accepted = draft.warps >= wanted_warps && accept(draft);
    if (!best || draft.warps > best->warps) best = std::move(draft);
    if (accepted) break;
  }
  return *best;
}

}  // namespace bplg::detail::gpu
