#include <bplg/cpu/exec/fused_stages.hpp>
#include <bplg/cpu/plan/radices.hpp>
#include <bplg/cpu/plan/schedule.hpp>

#include <algorithm>
#include <limits>

namespace bplg::detail::cpu {
namespace {

// A block of short lines has about this many bytes in each of its buffers: enough to hide the cost of the
// calls, while its input, its output and two buffers stay in the first-level cache.
constexpr Size short_block_bytes = 8 << 10;

// With a unit batch stride, a block has rows this long, if its buffers then stay in the second-level cache.
constexpr Size batch_row_bytes = 256;
constexpr Size cached_block_bytes = 256 << 10;

// A cost is a time per element, relative to lanes along a line with AVX-512. Only the order of costs rests on
// measurements.
//
// A line that suits AVX2's lanes but not AVX-512's runs a quarter to a half faster in the former, on Zen 4.
// SSE2 also lacks fused multiply-add and most of the loops.
double cost_of(Isa isa) { return register_bytes(isa) == 64 ? 1 : register_bytes(isa) == 32 ? 1.5 : 4; }

// The factor for lanes along a line, if some step needs four-step's second pass, or leaves lanes idle.
constexpr double inefficiency = 1.8;

// The same factor if nodes gather from a table. A butterfly layer takes 10 times as long as across lines.
constexpr double gathering = 8;

// The least cost across a batch that does not fill one pack even of a narrower set. It must be staged: 5
// columns in AVX2's 8 lanes take up to twice as long as lanes along each.
constexpr double partial_pack_cost = 2;

// Fused stages keep whole tables of weights, so their lines must be short enough for that.
constexpr Size most_fused_bytes = 512 << 10;

Isa narrower(Isa isa) { return register_bytes(isa) == 64 ? Isa::avx2 : Isa::baseline; }

// The narrowest set that every step was built for.
Isa narrowest_of(const Chain& chain) {
  const auto has_baseline = [](const Step& step) { return step.cpu->of(Isa::baseline).lanes != 0; };
  return std::all_of(chain.steps.begin(), chain.steps.end(), has_baseline) ? Isa::baseline : Isa::avx2;
}

// The most bytes that a line takes anywhere in the chain.
Size line_bytes(const Chain& chain) {
  Size bytes = 1;
  for (const Step& step : chain.steps) {
    const Size value = std::max({step.input.bytes, step.state.bytes, step.output.bytes});
    bytes = std::max(bytes, std::max(step.input_length, step.output_length) * value);
  }
  return bytes;
}

// The first step whose policy needs lanes along lines, and the first that needs them across.
struct Constraints {
  const Step* along = nullptr;
  const Step* across = nullptr;

  explicit Constraints(const Chain& chain) {
    for (const Step& step : chain.steps) {
      const Policy& policy = step.policy.policy;
      if (policy.passes.size() > 2) reject(step, "the CPU takes one pass or two");
      if (along == nullptr && (policy.lanes == Policy::Lanes::line || policy.passes.size() == 2))
        along = &step;
      if (across == nullptr && policy.lanes == Policy::Lanes::batch) across = &step;
    }
    if (along != nullptr && across != nullptr) {
      reject(*across, along == across ? "two passes need \"lanes\": \"line\""
                                      : text(along->name, " runs with it, and asks for other lanes"));
    }
  }
};

bool fills_lanes(const Lines& lines, int lanes) { return 2 * lines.inner().count > lanes; }

// The factor for lanes across lines, which pay for transposing the batch and for W lines in each buffer.
double cost_across(const Chain& chain, const Lines& lines, int lanes) {
  if (!fills_lanes(lines, lanes)) return 4;
  const bool cached = lanes * line_bytes(chain) <= cached_block_bytes;
  // Nothing is transposed. Two buffers must not outgrow the data, though.
  if (lines.has_unit_batch_stride() && (cached || Size{2} * lanes <= lines.count())) return 0.8;
  if (!cached) return 2.5;
  // Only three steps or more repay transposing a batch for the sake of wider packs.
  return chain.steps.size() >= 3 ? 1.4 : 1.6;
}

struct Candidate {
  Isa isa;
  bool across;
  double cost;  // along a line, before any inefficiency
};

// Lanes along a line in each set, and across lines in the widest that the batch fills. The cheapest is first.
std::vector<Candidate> list_candidates(const Chain& chain, const Lines& lines, const Constraints& constraints,
                                       Isa widest) {
  std::vector<Candidate> all;
  const Isa narrowest = narrowest_of(chain);
  if (constraints.along == nullptr) {
    Isa isa = widest;
    while (isa != narrowest && !fills_lanes(lines, lanes_of(chain, isa))) isa = narrower(isa);
    const int lanes = lanes_of(chain, isa);
    const bool partial_pack = isa != widest && lines.inner().count < lanes;
    const double cost = cost_of(isa) * cost_across(chain, lines, lanes);
    all.push_back({isa, true, partial_pack ? std::max(cost, partial_pack_cost) : cost});
  }
  for (Isa isa = widest; constraints.across == nullptr; isa = narrower(isa)) {
    all.push_back({isa, false, cost_of(isa)});
    if (isa == narrowest) break;
  }
  std::sort(all.begin(), all.end(), [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  return all;
}

std::unique_ptr<StepExecutor> step_across(const Step& step, const Loops& loops, bool adjacent_tiles) {
  if (step.kind == Kind::stencil) return make_stencil(step, loops);
  if (!step.is_butterfly()) return make_nodes(step, loops, true);
  const std::optional<Factoring> stages =
      factor(loops, all_stages, step.segment, step.policy.policy.radices, adjacent_tiles);
  if (!stages) fail("the length ", step.segment, " is not a product of the radices of ", step.name);
  return make_butterfly_across(step, loops, stages->radices, adjacent_tiles);
}

// Null if the step, or its policy, cannot run along a line with this set. It may take in the steps `before`
// and `after` it, unless those are null.
std::unique_ptr<StepExecutor> butterfly_along(const Step& step, const Step* before, const Step* after,
                                              Isa isa) {
  const Loops& loops = step.cpu->of(isa);
  const Policy& policy = step.policy.policy;
  const Loops& narrow = step.cpu->of(set_for_scalars(isa));
  if (policy.lanes == Policy::Lanes::automatic && policy.radices.size() <= 1 && policy.passes.size() <= 1 &&
      step.segment == step.input_length && narrow.stage(Role::scalar_line, step.segment) != nullptr)
    return make_whole_lines(step, narrow);

  const bool fuses =
      step.segment * step.state.bytes <= most_fused_bytes && policy.weights != Policy::Weights::factored;
  const auto first = fuses && before != nullptr ? fusable(*before, Side::before, step, isa) : std::nullopt;
  const auto last = fuses && after != nullptr ? fusable(*after, Side::after, step, isa) : std::nullopt;
  if (std::optional<LineSplit> split = split_line(step, loops, first ? first->loops : nullptr))
    return make_split_line(step, loops, std::move(*split),
                           {first ? &*first : nullptr, last ? &*last : nullptr});

  // Longer segments would outgrow a thread's scratch.
  constexpr Size longest_lane = 1024;
  const bool has_segments = step.segment < step.input_length || step.segment == 1;
  if (!has_segments || step.segment > longest_lane || policy.passes.size() > 1) return nullptr;
  const std::optional<Factoring> stages = factor(loops, all_stages, step.segment, policy.radices);
  return stages ? make_segments(step, loops, stages->radices) : nullptr;
}

bool any_needs(const Schedule& plan, bool StepExecutor::Needs::*need) {
  return std::any_of(plan.executors.begin(), plan.executors.end(),
                     [&](const auto& executor) { return executor->needs.*need; });
}

// A table that outgrows the line is taken to have entries for each node. Along a line of Halves, the lanes
// hold nodes that are far apart.
bool gathers(const std::unique_ptr<StepExecutor>& executor) {
  const Step& step = executor->step();
  const auto is_long = [&](const StepTable& table) { return table.bytes > step.segment * step.state.bytes; };
  return step.is_butterfly() && !step.interleaved && !executor->needs.lanes_are_lines &&
         std::any_of(step.tables.begin(), step.tables.end(), is_long);
}

// A stage with idle lanes takes as long as a full one, and such stages are over half of the time.
double slowdown(const Schedule& plan, const Lines& lines) {
  if (!plan.across && lines.inner().count > 1 &&
      std::any_of(plan.executors.begin(), plan.executors.end(), gathers))
    return gathering;
  if (any_needs(plan, &StepExecutor::Needs::inefficient)) return inefficiency;
  int idle = 0;
  for (const auto& executor : plan.executors) idle = std::max(idle, executor->needs.idle_lanes);
  return 1 + 0.6 * idle / (plan.lanes - idle);
}

Schedule across_lines(const Chain& chain, const Lines& lines, Isa isa) {
  Schedule plan{isa, true, lanes_of(chain, isa)};
  const Size tile_bytes = plan.lanes * line_bytes(chain);
  Size tiles = short_block_bytes / tile_bytes;
  if (lines.has_unit_batch_stride()) {
    const Size row_tiles = batch_row_bytes / (Size{plan.lanes} * chain.steps.front().input.bytes);
    tiles = std::max(tiles, std::min(row_tiles, cached_block_bytes / tile_bytes));
  }
  plan.block_lines = std::clamp<Size>(tiles, 1, divide_up(lines.inner().count, plan.lanes)) * plan.lanes;
  const bool adjacent_tiles =
      lines.has_unit_batch_stride() && plan.block_lines * line_bytes(chain) > short_block_bytes;
  for (const Step& step : chain.steps)
    plan.executors.push_back(step_across(step, step.cpu->of(isa), adjacent_tiles));
  return plan;
}

// The first step that the schedule has no executor for, or the end of the chain.
const Step* next_step(const Schedule& plan, const Chain& chain) {
  return plan.executors.empty() ? chain.steps.data() : plan.executors.back()->back + 1;
}

// If a step cannot, the executors end before it. With `scalars`, a step needs no loops on packs.
Schedule along_lines(const Chain& chain, const Lines& lines, Isa isa, bool scalars) {
  Schedule plan{isa, false, lanes_of(chain, isa)};
  const Step* const end = chain.steps.data() + chain.steps.size();
  const auto add = [&](const Step& step, std::unique_ptr<StepExecutor> executor) {
    const Loops& loops = step.cpu->of(isa);
    if (!step.is_butterfly() && step.kind != Kind::stencil && (scalars || loops.along != nullptr))
      executor = make_nodes(step, loops, false);
    if (!executor && scalars && step.cpu->scalars.lanes != 0)
      executor = step_across(step, step.cpu->scalars, false);
    if (executor) plan.executors.push_back(std::move(executor));
    return next_step(plan, chain) > &step;
  };
  for (const Step* step = chain.steps.data(); step != end; step = next_step(plan, chain)) {
    // A step before a butterfly gets an executor only if the butterfly's does not take it in.
    const Step* const before =
        !step->is_butterfly() && step + 1 != end && step[1].is_butterfly() ? step++ : nullptr;
    std::unique_ptr<StepExecutor> executor;
    if (step->is_butterfly())
      executor = butterfly_along(*step, before, step + 1 != end ? step + 1 : nullptr, isa);
    if (before != nullptr && (!executor || executor->front != before) && !add(*before, nullptr)) return plan;
    if (!add(*step, std::move(executor))) return plan;
  }
  if (any_needs(plan, &StepExecutor::Needs::one_line)) return plan;
  Size together = short_block_bytes / line_bytes(chain);
  if (lines.has_unit_batch_stride()) {
    const Size per_cache_line = cache_line_bytes / chain.steps.front().input.bytes;
    together = std::max(together, std::min(per_cache_line, cached_block_bytes / line_bytes(chain)));
  }
  if (any_needs(plan, &StepExecutor::Needs::lanes_are_lines)) together = round_up(together, plan.lanes);
  plan.block_lines = std::clamp<Size>(together, 1, lines.inner().count);
  return plan;
}

Size block_ticks(const Schedule& plan) {
  Size ticks = 0;  // of a line, were there one lane
  for (const auto& executor : plan.executors) {
    const Step& step = executor->step();
    if (step.kind == Kind::route) ticks += step.routing.nodes;
    if (step.kind == Kind::map) ticks += std::min(step.input_length, step.output_length);
    for (const StepExecutor::Pass& pass : executor->passes) {
      for (const int radix : pass.radices)
        ticks += step.input_length / radix *
                 (executor->needs.lanes_are_lines ? radix : ticks_of(radix, register_bytes(plan.isa)));
    }
  }
  return ticks * plan.block_lines / plan.lanes;
}

// Names the widest loops that run, and each step whose own differ from those.
void describe(Schedule& plan) {
  const auto lanes = [&](const auto& executor) { return executor->lanes_used(plan.block_lines); };
  const auto name = [&](const auto& executor) {
    if (lanes(executor) == 1) return std::string("scalars");
    const bool across = plan.across || executor->needs.lanes_are_lines;
    return text(lanes(executor), across ? " lanes across lines" : " lanes along a line");
  };
  const auto& widest = *std::max_element(plan.executors.begin(), plan.executors.end(),
                                         [&](const auto& a, const auto& b) { return lanes(a) < lanes(b); });
  plan.description = text(name_of(widest->isa()), ", ", name(widest));
  for (const auto& executor : plan.executors) {
    if (name(executor) == name(widest)) continue;
    for (StepExecutor::Pass& pass : executor->passes)
      pass.detail = listed(text(executor->step().name, " on ", name(executor)), pass.detail);
  }
}

}  // namespace

int lanes_of(const Chain& chain, Isa isa) {
  int lanes = 1;
  for (const Step& step : chain.steps) {
    if (step.cpu == nullptr) {
      fail<DeviceError>("nvcc cannot compile ", step.name,
                        " for the CPU; plan it in a file that the host compiler builds, or run it on a GPU");
    }
    if (step.cpu->of(isa).lanes == 0) fail_not_built(isa, step.name);
    lanes = std::max(lanes, step.cpu->of(isa).lanes);
  }
  return lanes;
}

Schedule schedule(const Chain& chain, const Lines& lines, Isa widest) {
  const Constraints constraints(chain);
  // Across lines, a lone line would be copied into every lane of every buffer.
  const bool scalars = lines.count() == 1 && constraints.along == nullptr;
  Schedule best;
  double least_cost = std::numeric_limits<double>::infinity();
  const Step* obstacle = nullptr;
  for (const Candidate& candidate : list_candidates(chain, lines, constraints, widest)) {
    // Executors build their tables, so none is made for a candidate that cannot win.
    if (candidate.cost >= least_cost) break;
    Schedule plan = candidate.across ? across_lines(chain, lines, candidate.isa)
                                     : along_lines(chain, lines, candidate.isa, scalars);
    if (const Step* const next = next_step(plan, chain); next <= &chain.steps.back()) {
      obstacle = next;
      continue;
    }
    const double cost = candidate.cost * slowdown(plan, lines);
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = std::move(plan);
  }
  // Lanes across lines always apply, so a policy has ruled them out.
  if (best.executors.empty()) {
    reject(*constraints.along, text("lanes cannot run along a line of ", obstacle->name,
                                    ": that takes a Merge or Split whose length has two factors of at least ",
                                    lanes_of(chain, narrowest_of(chain)),
                                    ", and fields of one width; leave out \"lanes\" and \"passes\""));
  }
  best.block_ticks = block_ticks(best);
  describe(best);
  return best;
}

}  // namespace bplg::detail::cpu
