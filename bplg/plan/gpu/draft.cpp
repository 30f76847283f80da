#include <bplg/plan/gpu/access.hpp>
#include <bplg/plan/gpu/arrays.hpp>
#include <bplg/plan/gpu/banks.hpp>
#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/cut.hpp>
#include <bplg/plan/gpu/draft.hpp>
#include <bplg/plan/gpu/runs.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

// The layouts' counts are from a sample, so this stays a little under the 1.3 that is promised.
constexpr double tolerable_conflicts = 1.27;

// For each number of stages. Each takes a few milliseconds.
constexpr std::size_t most_alternatives = 8;

Draft shaped(std::vector<PassPlan> passes, const GpuInfo& gpu) {
  Draft draft;
  draft.passes = std::move(passes);
  draft.workspace_end = place_arrays(draft.passes);
  for (PassPlan& pass : draft.passes) {
    const BatchPlan& batch = draft.batches.emplace_back(pass);
    join_stages(pass);
    choose_problems(pass, gpu);
    coalesce(pass, batch);
    take_abreast(pass, batch, gpu);
    choose_threads(pass, gpu);
    lay_out_shared(pass, batch, gpu);
    draft.warps =
        std::min(draft.warps, resident_blocks(pass, least_registers(pass), gpu) * pass.threads / 32);
    const double sum = std::accumulate(pass.conflicts.begin(), pass.conflicts.end(), 0.0);
    if (sum > 0)
      draft.conflicts = std::max(draft.conflicts, sum / static_cast<double>(pass.conflicts.size()));
  }
  return draft;
}

// Other radices for as many stages as the pass has, and then for one more; the most even first.
std::vector<std::vector<int>> alternatives(const PassPlan& pass, const Step& network) {
  const Policy& policy = network.policy.policy;
  if (!policy.radices.empty() || policy.items_per_thread != 0 || policy.problems_per_block != 0 ||
      policy.exchange != Policy::Exchange::automatic || policy.shared_layout == Policy::SharedLayout::dense) {
    return {};
  }
  const auto stages = std::count_if(pass.stages.begin(), pass.stages.end(),
                                    [&](const StagePlan& stage) { return stage.step == &network; });
  const auto largest = [](const std::vector<int>& radices) {
    return *std::max_element(radices.begin(), radices.end());
  };
  std::vector<std::vector<int>> all;
  for (const auto count : {stages, stages + 1}) {
    std::vector<std::vector<int>> some = all_radices(network, network.segment, static_cast<int>(count),
                                                     most_items(network.state.bytes, pass.thread_bytes));
    std::stable_sort(some.begin(), some.end(),
                     [&](const auto& a, const auto& b) { return largest(a) < largest(b); });
    some.resize(std::min(some.size(), most_alternatives));
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace

Draft draft_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes) {
  const std::optional<PassPlan> whole = whole_pass(sweeps, count, gpu, thread_bytes);
  if (!whole) return shaped(cut_passes(*sweeps, gpu, thread_bytes), gpu);
  Draft best = shaped({*whole}, gpu);
  const Step* const network = count == 1 ? only_network(*sweeps) : nullptr;
  if (best.conflicts <= tolerable_conflicts || network == nullptr || network->segment == 1) return best;

  // At a few lengths no layout suits the rule's radices.
  for (const std::vector<int>& radices : alternatives(*whole, *network)) {
    const std::optional<PassPlan> pass = whole_pass(sweeps, count, gpu, thread_bytes, radices);
    if (!pass) continue;
    Draft other = shaped({*pass}, gpu);
    if (other.warps >= best.warps && other.conflicts < best.conflicts) best = std::move(other);
    if (best.conflicts <= tolerable_conflicts) return best;
  }
  // Fewer values a thread leave more room to pad.
  const Size least_bytes = *std::rbegin(thread_budgets);
  if (thread_bytes == least_bytes) return best;
  Draft smaller = draft_of(sweeps, count, gpu, least_bytes);
  return smaller.warps >= best.warps && smaller.conflicts <= tolerable_conflicts ? smaller : best;
}

}  // namespace bplg::detail::gpu
