#include <bplg/cpu/exec/fused_stages.hpp>
#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/plan/short_lines.hpp>

namespace bplg::detail::cpu {
namespace {

// Threads take whole blocks. The lanes of any pack divide this, so a line always meets the same instructions.
constexpr Size block_lines = 16;

// On data from main memory a kernel prefetches this far ahead, in one burst for each line or pack of lines. A
// longer burst would stall it, and so would half of this in a kernel that transposes. The steps' own loops
// spread theirs.
constexpr Size prefetch_bytes = 2 << 10;

bool has_policy(const Step& step) {
  const Policy& policy = step.policy.policy;
  return !policy.radices.empty() || !policy.passes.empty() || policy.lanes != Policy::Lanes::automatic ||
         policy.weights != Policy::Weights::automatic;
}

// Whether the array's lines are just the values that a step takes or gives, side by side.
bool holds(const std::vector<Operand>& arrays, int axis, const ValueType& value, Size length) {
  const Operand& array = arrays.front();
  return arrays.size() == 1 && array.shape[axis] == length && !holds_halves(array.type) &&
         array.strides[axis] == value.bytes;
}

bool is_plain(const Sweep& sweep) {
  const Chain& chain = sweep.chain;
  const Step& front = chain.steps.front();
  const Step& back = chain.steps.back();
  const auto is_bound = [](const Step& step) { return step.bound_object >= 0; };
  return std::none_of(chain.steps.begin(), chain.steps.end(), is_bound) && chain.lead == 0 &&
         chain.skip == 0 && sweep.beside.empty() &&
         holds(sweep.inputs, chain.axis, front.input, front.input_length) &&
         holds(sweep.outputs, chain.axis, back.output, back.output_length) &&
         std::none_of(chain.steps.begin(), chain.steps.end(), has_policy);
}

bool is_for(const Fusion& fusion, const std::vector<Step>& steps) {
  std::size_t next = 0;
  for (const std::type_info* type : {fusion.before, fusion.butterfly, fusion.after}) {
    if (type != nullptr && (next == steps.size() || *steps[next++].type != *type)) return false;
  }
  return next == steps.size();
}

const Step& butterfly_of(const Fusion& fusion, const std::vector<Step>& steps) {
  return steps[fusion.before != nullptr ? 1 : 0];
}

Size line_bytes(const Step& butterfly) { return butterfly.input_length * butterfly.state.bytes; }

// Empty unless the steps are those of the fusion. It still lacks weights and strides.
std::optional<StraightCall> call_for(const Fusion& fusion, const std::vector<Step>& steps) {
  if (fusion.straight.empty() || !is_for(fusion, steps)) return std::nullopt;
  const Step& butterfly = butterfly_of(fusion, steps);
  const Size n = butterfly.input_length;
  const auto neighbour = [&](const Step& step, Side side, Pairing pairing) {
    return &step == &butterfly ? NeighbourCall{} : as_neighbour(step, side, pairing, n);
  };
  const std::optional<NeighbourCall> before = neighbour(steps.front(), Side::before, fusion.before_pairing);
  const std::optional<NeighbourCall> after = neighbour(steps.back(), Side::after, fusion.after_pairing);
  if (!before || !after) return std::nullopt;
  return StraightCall{butterfly.object.data(), *before, *after};
}

// Whether the lines on both sides can be transposed through the stack, as StraightAcrossOf does.
bool can_transpose(const StraightKernel& kernel, const std::vector<Step>& steps) {
  const Size least = std::max<Size>(least_outer_scalars(kernel.length) * kernel.layout.lane_bytes, 16);
  const auto suits = [&](const Step& step, const std::vector<PortAt>& ports, Size length, int bytes) {
    Size touched = 0;
    for (const PortAt& port : ports) touched += step.routing.nodes * port.width;
    return length * bytes >= least && (ports.empty() || length <= touched);
  };
  const Step& front = steps.front();
  const Step& back = steps.back();
  return suits(front, front.routing.from, front.input_length, front.input.bytes) &&
         suits(back, back.routing.to, back.output_length, back.output.bytes);
}

// The kernels for whole packs of lines, and for the rest. Either may be null.
struct Choice {
  const StraightKernel *packed = nullptr, *single = nullptr;
  bool prefetches;

  Choice(const Fusion& fusion, const std::vector<Step>& steps, const Lines& lines, Isa widest) {
    const Isa last = widest == Isa::avx512_emulated ? Isa::avx2 : widest;
    const Step& butterfly = butterfly_of(fusion, steps);
    const Size bytes = line_bytes(butterfly);
    const std::vector<Size>& strides = lines.inner().strides;
    const auto is_dense = [&](Size stride) { return stride > 0 && stride <= 2 * bytes; };
    prefetches =
        lines.count() * bytes > uncached_bytes && std::all_of(strides.begin(), strides.end(), is_dense);

    for (const StraightKernel& kernel : fusion.straight) {
      if (kernel.length != butterfly.input_length || kernel.isa > last) continue;
      const int lanes = kernel.layout.lanes;
      const bool across = kernel.lanes == StraightKernel::Lanes::across;
      if (prefetches && (across ? 2 * lanes : 1) * bytes > prefetch_bytes) continue;
      if (!across) {
        single = &kernel;
      } else if (lines.inner().count >= lanes && can_transpose(kernel, steps)) {
        packed = &kernel;
      }
    }
  }
};

std::vector<int> radices_of(const StraightKernel& kernel) {
  const auto n = static_cast<int>(kernel.length);
  const int lanes = kernel.layout.lanes;
  if (kernel.lanes != StraightKernel::Lanes::along) return {n};
  const int rows = n / lanes;
  return rows < lanes ? std::vector{rows, lanes / rows, rows} : std::vector{rows, lanes};
}

// A kernel with its weights.
class ReadyKernel {
 public:
  ReadyKernel(const StraightKernel& kernel, const Fusion& fusion, const std::vector<Step>& steps,
              const Lines::Axis& lines, Size lines_ahead)
      : loop_(kernel.loop), call_(*call_for(fusion, steps)), kernel_(kernel) {
    kernel.lanes == StraightKernel::Lanes::along ? tabulate_along(fusion, steps) : tabulate_node(steps);
    call_.packs = packs_.data();
    call_.scalars = scalars_.data();
    call_.from_line = lines.strides[0];
    call_.to_line = lines.strides[1];
    call_.problem_step = lines.problem;
    call_.lines_ahead = lines_ahead;
  }

  void run(const std::byte* from, std::byte* to, Size lines, Size problem) const {
    loop_(&call_, from, to, lines, problem);
  }

  const StraightKernel& kernel() const { return kernel_; }
  Size table_bytes() const { return packs_.size() + scalars_.size(); }

 private:
  void tabulate_node(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      const StageWeights weights =
          step.is_butterfly() ? StageWeights(step, 1, static_cast<int>(kernel_.length)) : StageWeights(step);
      for (Size node = 0; node < weights.nodes(); ++node) scalars_.add_scalars(weights, node);
    }
  }

  void tabulate_along(const Fusion& fusion, const std::vector<Step>& steps) {
    const Step& butterfly = butterfly_of(fusion, steps);
    const PackLayout layout = kernel_.layout;
    const Size n = kernel_.length;
    const Size rows = n / layout.lanes;
    if (fusion.before != nullptr) {
      const StageWeights weights(steps.front());
      for (Size first = 0; first < n; first += layout.lanes)
        add_pulled(packs_, weights, layout, fusion.before_pairing, n, first);
    }
    scalars_.add_scalars(StageWeights(butterfly, 1, static_cast<int>(rows)), 0);
    const std::vector<int> radices = radices_of(kernel_);
    if (radices.size() == 3) {
      const int radix = radices[1];
      const StageWeights middle(butterfly, rows, radix);
      for (Size i = 0; i < rows / radix; ++i) packs_.add_packs(middle, layout, i, rows / radix, radix);
    }
    const StageWeights last(butterfly, n / radices.back(), radices.back());
    for (Size k = 0; k < last.nodes(); k += layout.lanes) packs_.add_packs(last, layout, k, 1);
    if (fusion.after != nullptr) {
      const StageWeights weights(steps.back());
      scalars_.add_scalars(weights, 0);
      for (const Size k : pack_starts(leading_nodes(fusion.after_pairing, n), layout.lanes))
        packs_.add_packs(weights, layout, k, 1);
    }
  }

  const StraightLoop loop_;
  StraightCall call_;
  const StraightKernel& kernel_;
  WeightTable packs_, scalars_;
};

class ShortLines final : public Task {
 public:
  ShortLines(const Sweep& sweep, Lines lines, const Fusion& fusion, const Choice& choice)
      : from_{sweep.inputs.front().slot, sweep.inputs.front().offset},
        to_{sweep.outputs.front().slot, sweep.outputs.front().offset},
        lines_(std::move(lines)),
        steps_(sweep.chain.steps),
        butterfly_(butterfly_of(fusion, steps_)),
        is_one_call_(choice.packed == nullptr && lines_.runs() == 1 && lines_.count() <= block_lines) {
    const Size ahead = choice.prefetches ? divide_up(prefetch_bytes, line_bytes(butterfly_)) : 0;
    if (choice.packed != nullptr) packed_.emplace(*choice.packed, fusion, steps_, lines_.inner(), ahead);
    if (packed_lines(lines_.inner().count) < lines_.inner().count)
      single_.emplace(*choice.single, fusion, steps_, lines_.inner(), ahead);
  }

  void run(std::byte* const* slots, const Run& run) const override {
    const std::byte* const from = slots[from_.base] + from_.offset;
    std::byte* const to = slots[to_.base] + to_.offset;
    if (is_one_call_) return single_->run(from, to, lines_.inner().count, 0);
    run_blocks(from, to, run.threads);
  }

  std::vector<PassInfo> passes() const override {
    PassInfo info;
    for (const Step& step : steps_) info.steps += (info.steps.empty() ? "" : ", ") + step.name;
    set_source(info, butterfly_.policy);
    const StraightKernel& kernel = (packed_ ? packed_ : single_)->kernel();
    const int lanes = kernel.layout.lanes;
    const bool along = kernel.lanes == StraightKernel::Lanes::along;
    info.radices = radices_of(kernel);
    const std::string use = text(lanes, along ? " lanes along a line" : " lanes across lines");
    info.schedule = text(name_of(kernel.isa), ", ", lanes == 1 ? "scalars" : use, "; a straight-line kernel");
    return {info};
  }

  std::size_t workspace_bytes() const override { return 0; }
  std::size_t table_bytes() const override {
    return (packed_ ? packed_->table_bytes() : 0) + (single_ ? single_->table_bytes() : 0);
  }

 private:
  Size packed_lines(Size lines) const { return packed_ ? lines & -packed_->kernel().layout.lanes : 0; }

  [[gnu::noinline]] void run_blocks(const std::byte* from, std::byte* to, int most_threads) const {
    const Size count = lines_.inner().count;
    const Size in_run = divide_up(count, block_lines);
    const int threads = useful_threads(most_threads, lines_.count() * line_bytes(butterfly_));
    if (threads == 1 && lines_.runs() == 1) return run_lines(from, to, 0, 0, count);
    parallel_for(threads, in_run * lines_.runs(), [&](Size block, Size end, int /*share*/) {
      while (block < end) {
        const Size blocks = std::min(end - block, in_run - block % in_run);
        const Size line = block % in_run * block_lines;
        std::uintptr_t offsets[2] = {};
        const Size problem = lines_.seek(block / in_run, offsets);
        run_lines(from + static_cast<Size>(offsets[0]), to + static_cast<Size>(offsets[1]), problem, line,
                  std::min(line + blocks * block_lines, count));
        block += blocks;
      }
    });
  }

  // The lines from `begin` to before `end`, of the run that starts at these addresses and this problem.
  void run_lines(const std::byte* from, std::byte* to, Size problem, Size begin, Size end) const {
    const Lines::Axis& axis = lines_.inner();
    const auto take = [&](const ReadyKernel& kernel, Size first, Size lines) {
      kernel.run(from + first * axis.strides[0], to + first * axis.strides[1], lines,
                 problem + first * axis.problem);
    };
    const Size rest = begin + packed_lines(end - begin);
    if (begin < rest) take(*packed_, begin, rest - begin);
    if (rest < end) take(*single_, rest, end - rest);
  }

  const Address from_, to_;  // by slot
  const Lines lines_;
  const std::vector<Step> steps_;
  const Step& butterfly_;
  const bool is_one_call_;
  std::optional<ReadyKernel> single_, packed_;
};

}  // namespace

std::unique_ptr<const Task> lower_short_lines(const Sweep& sweep, Isa isa) {
  if (!is_plain(sweep)) return nullptr;
  const std::vector<Step>& steps = sweep.chain.steps;
  for (const Step& step : steps) {
    for (const Fusion* fusion : step.fusions) {
      if (!call_for(*fusion, steps)) continue;
      Lines lines(sweep, block_lines);
      const Choice choice(*fusion, steps, lines, isa);
      if (choice.single != nullptr)
        return std::make_unique<ShortLines>(sweep, std::move(lines), *fusion, choice);
    }
  }
  return nullptr;
}

}  // namespace bplg::detail::cpu
