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

bool is_left_to_the_rule(const Step& network) {
  const Policy& policy = network.policy.policy;
  return policy.radices.empty() && policy.items_per_thread == 0 && policy.problems_per_block == 0 &&
         policy.exchange == Policy::Exchange::automatic &&
         policy.shared_layout != Policy::SharedLayout::dense;
}

// The most even radices for a number of stages: in every order, or each set once and in the rule's order.
std::vector<std::vector<int>> alternatives(const Step& network, int stages, Size thread_bytes,
                                           bool every_order) {
  std::vector<std::vector<int>> all =
      all_radices(network, network.segment, stages, most_items(network.state.bytes, thread_bytes));
  if (!every_order) {
    const auto repeats = [](const std::vector<int>& radices) {
      return !std::is_sorted(radices.rbegin(), radices.rend());
    };
    all.erase(std::remove_if(all.begin(), all.end(), repeats), all.end());
    for (std::vector<int>& radices : all) lead_with_best(radices, max_radix);
  }
  const auto largest = [](const std::vector<int>& radices) {
    return *std::max_element(radices.begin(), radices.end());
  };
  std::stable_sort(all.begin(), all.end(),
                   [&](const auto& a, const auto& b) { return largest(a) < largest(b); });
  all.resize(std::min(all.size(), most_alternatives));
  return all;
}

}  // namespace

Draft draft_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes) {
  const std::optional<PassPlan> whole = whole_pass(sweeps, count, gpu, thread_bytes);
  if (!whole) return shaped(cut_passes(*sweeps, gpu, thread_bytes), gpu);
  Draft best = shaped({*whole}, gpu);
  const Step* const network = count == 1 ? only_network(*sweeps) : nullptr;
  if (network == nullptr || network->segment == 1 || !is_left_to_the_rule(*network)) return best;

  const auto stages =
      static_cast<int>(std::count_if(whole->stages.begin(), whole->stages.end(),
                                     [&](const StagePlan& stage) { return stage.step == network; }));
  const auto is_good = [](const Draft& draft) {
    return draft.warps >= wanted_warps && draft.conflicts <= tolerable_conflicts;
  };
  const auto try_each = [&](const std::vector<std::vector<int>>& all) {
    for (auto radices = all.begin(); radices != all.end() && !is_good(best); ++radices) {
      const std::optional<PassPlan> pass = whole_pass(sweeps, count, gpu, thread_bytes, *radices);
      if (!pass) continue;
      Draft other = shaped({*pass}, gpu);
      if (is_good(other) || (other.warps >= best.warps && other.conflicts < best.conflicts))
        best = std::move(other);
    }
  };

  // Less even radices may give more threads work, and so save the stage that a smaller budget would cost.
  if (best.warps < wanted_warps && (network->segment & (network->segment - 1)) != 0)
    try_each(alternatives(*network, stages, thread_bytes, false));
  if (best.warps < wanted_warps) return best;

  // At a few lengths no layout suits the rule's radices. Fewer values a thread at least leave more room to
  // pad.
  for (const int more : {0, 1}) {
    if (!is_good(best)) try_each(alternatives(*network, stages + more, thread_bytes, true));
  }
  const Size least_bytes = *std::rbegin(thread_budgets);
  if (is_good(best) || thread_bytes == least_bytes) return best;
  Draft smaller = draft_of(sweeps, count, gpu, least_bytes);
  return is_good(smaller) ? smaller : best;
}

}  // namespace bplg::detail::gpu
