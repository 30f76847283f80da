#include <bplg/plan/gpu/access.hpp>
#include <bplg/plan/gpu/arrays.hpp>
#include <bplg/plan/gpu/banks.hpp>
#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/cut.hpp>
#include <bplg/plan/gpu/draft.hpp>
#include <bplg/plan/gpu/runs.hpp>

#include <algorithm>
#include <limits>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

// The layouts' counts are from a sample, so this stays a little under the 1.3 that is promised.
constexpr double tolerable_conflicts = 1.27;

// For each number of stages. Each takes a few milliseconds.
constexpr std::size_t most_alternatives = 8;

int warps_of(const PassPlan& pass, const GpuInfo& gpu) {
  return resident_blocks(pass, least_registers(pass), gpu) * pass.threads / 32;
}

double conflicts_of(const PassPlan& pass) {
  const double sum = std::accumulate(pass.conflicts.begin(), pass.conflicts.end(), 0.0);
  return sum > 0 ? sum / static_cast<double>(pass.conflicts.size()) : 1;
}

// A node of 13 smaller values is within a thread's share on every chip. A policy keeps what it asks for.
bool may_reshape(const PassPlan& pass) {
  const Policy& policy = pass.policy();
  return pass.value_bytes() >= access_bytes && policy.items_per_thread == 0 &&
         policy.problems_per_block == 0 && policy.exchange == Policy::Exchange::automatic;
}

// The pass, which has no layouts yet, in a block that makes the wanted warps: with whole values if they allow
// it, and else in halves.
std::optional<PassPlan> reshaped(const PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  std::optional<PassPlan> best;
  for (const bool in_halves : {false, true}) {
    PassPlan other = pass;
    if ((in_halves && !take_halves(other)) || !search_block(other, gpu)) continue;
    lay_out_shared(other, batch, gpu);
    if (warps_of(other, gpu) >= wanted_warps && (!best || conflicts_of(other) < conflicts_of(*best)))
      best = std::move(other);
    if (best && conflicts_of(*best) <= tolerable_conflicts) break;
  }
  return best;
}

// If it `reshapes`, a pass to which the rule gives too few warps gets another block.
Draft shaped(std::vector<PassPlan> passes, const GpuInfo& gpu, bool reshapes) {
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
    const std::optional<PassPlan> bare = reshapes && may_reshape(pass) ? std::optional(pass) : std::nullopt;
    lay_out_shared(pass, batch, gpu);
    if (bare && warps_of(pass, gpu) < wanted_warps) {
      if (std::optional<PassPlan> other = reshaped(*bare, batch, gpu)) {
        pass = std::move(*other);
        draft.reshaped = true;
      }
    }
    draft.warps = std::min(draft.warps, warps_of(pass, gpu));
    draft.conflicts = std::max(draft.conflicts, conflicts_of(pass));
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

Draft draft_of(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu, Size thread_bytes, bool reshapes) {
  const std::optional<PassPlan> whole = whole_pass(sweeps, count, gpu, thread_bytes);
  if (!whole) return shaped(cut_passes(*sweeps, gpu, thread_bytes), gpu, reshapes);
  Draft best = shaped({*whole}, gpu, reshapes);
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
      Draft other = shaped({*pass}, gpu, reshapes);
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
  Draft smaller = draft_of(sweeps, count, gpu, least_bytes, reshapes);
  return is_good(smaller) ? smaller : best;
}

std::size_t stages_of(const Draft& draft) {
  std::size_t stages = 0;
  for (const PassPlan& pass : draft.passes) stages += pass.stages.size();
  return stages;
}

}  // namespace

Draft offer_drafts(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                   const std::function<bool(const Draft&)>& accept) {
  std::optional<Draft> best;
  const auto offer = [&](Draft draft) {
    const bool accepted = draft.warps >= wanted_warps && accept(draft);
    if (!best || draft.warps > best->warps) best = std::move(draft);
    return accepted;
  };

  // Reshaping costs a large block, or for halves twice the accesses and barriers. So a budget at which the
  // rule leaves too few warps waits here, and is reshaped only if the smaller ones need more stages or fail
  // too.
  struct Crowded {
    Size thread_bytes;
    std::size_t stages;
  };
  std::vector<Crowded> crowded;
  const auto offer_reshaped = [&](std::size_t rival_stages) {
    while (!crowded.empty() && crowded.front().stages < rival_stages) {
      Draft draft = draft_of(sweeps, count, gpu, crowded.front().thread_bytes, true);
      crowded.erase(crowded.begin());
      if (stages_of(draft) < rival_stages && offer(std::move(draft))) return true;
    }
    return false;
  };

  for (const Size thread_bytes : thread_budgets) {
    Draft draft = draft_of(sweeps, count, gpu, thread_bytes, false);
    if (draft.warps >= wanted_warps) {
      if (offer_reshaped(stages_of(draft))) return *best;
    } else if (std::any_of(draft.passes.begin(), draft.passes.end(), may_reshape)) {
      crowded.push_back({thread_bytes, stages_of(draft)});
    }
    if (offer(std::move(draft))) return *best;
  }
  offer_reshaped(std::numeric_limits<std::size_t>::max());
  return *best;
}

}  // namespace bplg::detail::gpu
