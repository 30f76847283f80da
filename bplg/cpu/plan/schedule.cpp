#include <bplg/cpu/plan/schedule.hpp>

#include <algorithm>
#include <optional>

namespace bplg::detail::cpu {
namespace {

// A block of short lines has about this many bytes in each of its buffers: enough to hide the cost of the
// calls, while its input, its output and two buffers stay in the first-level cache.
constexpr Size short_block_bytes = 8 << 10;

// A block of neighbouring lines has rows this long, if its buffers then stay in the second-level cache.
constexpr Size batch_row_bytes = 256;
constexpr Size cached_block_bytes = 256 << 10;

// A line that suits AVX2's lanes but not AVX-512's runs a quarter to a half faster in the former, on Zen 4.
// Only this many steps repay transposing a batch to fill the latter.
constexpr std::size_t least_steps_across = 3;

Isa narrower(Isa isa) { return register_bytes(isa) == 64 ? Isa::avx2 : Isa::baseline; }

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

Schedule across_lines(const Chain& chain, const Lines& lines, Isa isa) {
  Schedule plan{isa, true, lanes_of(chain, isa), 1, {}};
  const Size tile_bytes = plan.lanes * line_bytes(chain);
  Size tiles = short_block_bytes / tile_bytes;
  if (lines.has_unit_batch_stride()) {
    const Size row_tiles = batch_row_bytes / (Size{plan.lanes} * chain.steps.front().input.bytes);
    tiles = std::max(tiles, std::min(row_tiles, cached_block_bytes / tile_bytes));
  }
  plan.block_lines = std::clamp<Size>(tiles, 1, divide_up(lines.inner().count, plan.lanes)) * plan.lanes;
  const bool adjacent_tiles =
      lines.has_unit_batch_stride() && plan.block_lines * line_bytes(chain) > short_block_bytes;
  for (const Step& step : chain.steps) plan.executors.push_back(run_across(step, isa, adjacent_tiles));
  return plan;
}

// If a step cannot, it is left in `obstacle`.
std::optional<Schedule> along_lines(const Chain& chain, const Lines& lines, Isa isa, const Step*& obstacle) {
  Schedule plan{isa, false, lanes_of(chain, isa), 1, {}};
  bool one_line = false;
  bool spans = false;
  for (const Step& step : chain.steps) {
    obstacle = &step;
    if (step.kind == Kind::stencil) return std::nullopt;
    plan.executors.push_back(step.is_butterfly() ? run_butterfly_along(step, isa)
                                                 : run_nodes_along(step, isa));
    if (!plan.executors.back()) return std::nullopt;
    one_line = one_line || plan.executors.back()->needs.one_line;
    spans = spans || plan.executors.back()->needs.lanes_are_lines;
  }
  Size together = short_block_bytes / line_bytes(chain);
  if (lines.has_unit_batch_stride()) {
    const Size per_cache_line = cache_line_bytes / chain.steps.front().input.bytes;
    together = std::max(together, std::min(per_cache_line, cached_block_bytes / line_bytes(chain)));
  }
  if (spans) together = round_up(together, plan.lanes);
  if (!one_line) plan.block_lines = std::clamp<Size>(together, 1, lines.inner().count);
  return plan;
}

bool wastes(const Schedule& plan) {
  return std::any_of(plan.executors.begin(), plan.executors.end(),
                     [](const auto& executor) { return executor->needs.inefficient; });
}

}  // namespace

Size Schedule::block_ticks(const Chain& chain) const {
  Size ticks = 0;  // of a line, were there one lane
  for (std::size_t i = 0; i < executors.size(); ++i) {
    const Step& step = chain.steps[i];
    if (step.kind == Kind::route) ticks += step.routing.nodes;
    if (step.kind == Kind::map) ticks += std::min(step.input_length, step.output_length);
    for (const StepExecutor::Pass& pass : executors[i]->passes) {
      for (const int radix : pass.radices)
        ticks += step.input_length / radix *
                 (executors[i]->needs.lanes_are_lines ? radix : ticks_of(radix, register_bytes(isa)));
    }
  }
  return ticks * block_lines / lanes;
}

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
  for (Isa isa = widest;; isa = narrower(isa)) {
    const int lanes = lanes_of(chain, isa);
    const Size tile_bytes = lanes * line_bytes(chain);
    const bool fills_lanes = 2 * lines.inner().count > lanes || isa == Isa::baseline;
    const bool may_cross = constraints.along == nullptr && fills_lanes;
    const bool busy = constraints.along == nullptr && 2 * lines.inner().count > lanes;

    // Neighbouring lines need no transposition. Two buffers must not outgrow the data, though.
    const bool has_room = tile_bytes <= cached_block_bytes || 2 * lanes <= lines.count();
    if (constraints.across != nullptr ? fills_lanes : busy && lines.has_unit_batch_stride() && has_room)
      return across_lines(chain, lines, isa);
    if (constraints.across != nullptr) continue;

    const Step* obstacle = nullptr;
    std::optional<Schedule> along = along_lines(chain, lines, isa, obstacle);
    if (along && !wastes(*along)) return std::move(*along);
    const bool stays_along = along && !(busy && tile_bytes <= cached_block_bytes);
    if (register_bytes(isa) == 64 && (stays_along || chain.steps.size() < least_steps_across)) {
      const Step* ignored = nullptr;
      std::optional<Schedule> half = along_lines(chain, lines, narrower(isa), ignored);
      if (half && !wastes(*half)) return std::move(*half);
    }
    if (stays_along) return std::move(*along);
    if (may_cross) return across_lines(chain, lines, isa);
    if (isa != Isa::baseline) continue;

    reject(*constraints.along, text("lanes cannot run along a line of ", obstacle->name,
                                    ", which takes Merge or Split in two halves, ", "each of at least ",
                                    lanes, ", and fields of one width; leave out \"lanes\" and \"passes\""));
  }
}

}  // namespace bplg::detail::cpu
