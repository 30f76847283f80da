// From chains to stages, and from stages to passes.
#include <bplg/gpu/plan/phases.hpp>
#include <bplg/network/node.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;
using Role = Pointwise::Role;

// The nodes of a long line that make one part of a pass that needs no shared memory: a few for each thread.
constexpr Size chunk_nodes = 1024;

// Collects the stages of a chain, and hangs each pointwise function on a neighbouring stage.
class StageList {
 public:
  explicit StageList(const Sweep& sweep) : sweep_(sweep) {}

  void add(Pointwise function) {
    const bool follows = !stages_.empty() && waiting_.empty() && stages_.back().work != Work::stencil &&
                         function.role != Role::enter && function.output_length() <= function.input_length();
    (follows ? stages_.back().after : waiting_).push_back(function);
  }

  // A stencil leaves some elements as they are, so it must find them all in memory and leave them there.
  void add(StagePlan stage) {
    if (stage.work == Work::stencil && (stages_.empty() || !waiting_.empty())) {
      add(copy_stage(sweep_, stage.input, stage.input_length));
    }
    stage.sweep = &sweep_;
    stage.before.swap(waiting_);
    stages_.push_back(std::move(stage));
  }

  const std::vector<StagePlan>& stages() const { return stages_; }

  std::vector<StagePlan> finish() {
    if (stages_.empty() || !waiting_.empty() || stages_.back().work == Work::stencil) {
      const Step& last = sweep_.chain.steps.back();
      add(copy_stage(sweep_, last.output, last.output_length));
    }
    return std::move(stages_);
  }

 private:
  const Sweep& sweep_;
  std::vector<StagePlan> stages_;
  std::vector<Pointwise> waiting_;
};

StagePlan stage_of(const Step& step, Work work, Size nodes) {
  StagePlan stage;
  stage.work = work;
  stage.step = &step;
  stage.input = work == Work::route ? step.input : step.state;
  stage.output = step.state;
  stage.input_length = step.input_length;
  stage.output_length = step.output_length;
  stage.nodes = stage.chunk = nodes;
  return stage;
}

void add_butterflies(StageList& list, const Step& step, const std::vector<int>& radices) {
  std::vector<StagePlan> stages;
  Size span = 1;
  for (const int radix : radices) {
    StagePlan& stage = stages.emplace_back(stage_of(step, Work::butterfly, step.input_length / radix));
    stage.radix = radix;
    stage.span = span;
    stage.number = count_prime_factors(step.kind == Kind::merge ? span : step.segment / (span * radix));
    span *= radix;
  }
  if (step.kind == Kind::split) std::reverse(stages.begin(), stages.end());
  for (StagePlan& stage : stages) list.add(std::move(stage));
}

// radices(step, stages so far) gives those of a Merge or a Split, from the shortest span up.
template <class Radices>
std::vector<StagePlan> stages_of(const Sweep& sweep, const Radices& radices) {
  StageList list(sweep);
  for (const Step& step : sweep.chain.steps) {
    if (step.enters) list.add(Pointwise{&step, Role::enter});
    if (step.kind == Kind::map) {
      list.add(Pointwise{&step, Role::map});
    } else if (step.kind == Kind::route) {
      list.add(stage_of(step, Work::route, step.routing.nodes));
    } else if (step.kind == Kind::stencil) {
      int number = 0;
      for (const StencilStage& stencil : stencil_stages(step)) {
        StagePlan stage = stage_of(step, Work::stencil, stencil.count);
        stage.stencil = stencil;
        stage.number = number++;
        list.add(std::move(stage));
      }
    } else if (step.segment > 1) {
      add_butterflies(list, step, radices(step, list.stages()));
    }
    if (step.leaves) list.add(Pointwise{&step, Role::leave});
  }
  return list.finish();
}

// What the choice of radices depends on, beside the network itself.
struct Setting {
  Size thread_bytes;
  Size lines;  // that a block must hold; each segment of a line counts as one
  bool alone;  // whether it is the only network of its chain
};

Setting setting_of(const Sweep& sweep, Size thread_bytes, Size lines) {
  const std::vector<Step>& steps = sweep.chain.steps;
  return {thread_bytes, lines,
          std::count_if(steps.begin(), steps.end(), std::mem_fn(&Step::is_butterfly)) == 1};
}

// Large radices where they save an exchange. A chain of several networks would take seconds to compile with
// them, and so would an operator that has to nest them; these get them only in a large block of no power of
// two, or in one so large that a thread holds that many values anyway.
std::vector<int> default_radices(const Step& step, Size length, const Setting& setting) {
  std::vector<int> usual = radices_for(step, length, usual_items(step.state.bytes, setting.thread_bytes));
  const Size in_block = length * setting.lines;
  const bool large_block = in_block > 16384 || (in_block >= 8192 && (in_block & (in_block - 1)) != 0);
  const int most = most_items(step.state.bytes, setting.thread_bytes);
  if (most > 16 && !large_block && !(setting.alone && step.radices >> 17 != 0)) return usual;
  // With too few nodes to cover a cache line, a stage would need copies to coalesce.
  std::vector<int> large = radices_for(step, length, most);
  const bool coalesces = large.size() > 1 && (large.front() <= 16 ||
                                              length / large.front() * step.state.bytes >= cache_line_bytes);
  return coalesces && large.size() < usual.size() ? large : usual;
}

std::vector<int> pass_radices(const Step& step, Size length, const Setting& setting) {
  const int asked = step.policy.policy.items_per_thread;
  std::vector<int> radices = asked != 0 ? radices_for(step, length, std::min(asked, max_radix))
                                        : default_radices(step, length, setting);
  if (radices.empty()) reject(step, text(length, " is not a product of the operator's radices"));
  if (asked != 0 && radices.front() > asked) {
    reject(step, text("radix ", radices.front(), " needs items_per_thread of at least ", radices.front()));
  }
  const int most = asked != 0 ? asked : most_items(step.state.bytes, setting.thread_bytes);
  lead_with_best(radices, setting.alone && step.state.bytes < access_bytes ? most / 2 : max_radix);
  return radices;
}

std::vector<int> whole_radices(const Step& step, const std::vector<StagePlan>& earlier,
                               const Setting& setting) {
  const Policy& policy = step.policy.policy;
  if (!policy.radices.empty()) return policy.radices;
  // Shuffles need two stages, where one would do.
  if (policy.exchange == Policy::Exchange::shuffle && step.segment == 16 && can_nest(step, 4)) return {4, 4};
  // A short line that is no power of two needs copies to coalesce anyway, so one thread may as well take it,
  // if that leaves registers for the copies' addresses.
  if ((step.segment & (step.segment - 1)) != 0 &&
      step.segment * step.state.bytes <= std::min<Size>(setting.thread_bytes, 256) * 3 / 4 &&
      can_nest(step, step.segment) && policy.items_per_thread == 0) {
    return {static_cast<int>(step.segment)};
  }
  std::vector<int> radices = pass_radices(step, step.segment, setting);
  // Start with the radix that the network before ended on, and the data can stay in registers.
  if (!earlier.empty() && step.kind == Kind::merge && earlier.back().radix == radices.back()) {
    std::reverse(radices.begin(), radices.end());
  }
  return radices;
}

bool asks_for_passes(const Sweep& sweep) {
  return std::any_of(sweep.chain.steps.begin(), sweep.chain.steps.end(),
                     [](const Step& step) { return step.policy.policy.passes.size() > 1; });
}

// Whether `next` takes exactly the values that `sweep` gives, so that they need not reach memory.
bool feeds(const Sweep& sweep, const Sweep& next) {
  if (sweep.outputs.size() != 1 || next.inputs.size() != 1) return false;
  const Operand& out = sweep.outputs.front();
  const Operand& in = next.inputs.front();
  const Step& giver = sweep.chain.steps.back();
  const Step& taker = next.chain.steps.front();
  return out.slot == in.slot && out.offset == in.offset && out.shape == in.shape &&
         out.strides == in.strides && giver.output == taker.input && sweep.chain.skip == 0 &&
         next.chain.lead == 0 && giver.output_length == out.shape[sweep.chain.axis] &&
         taker.input_length == in.shape[next.chain.axis];
}

// A butterfly's pass covers the spans from `base` to base · length; `later` passes cover the longer ones.
struct SpanRange {
  Size base = 1, length = 1;
  std::vector<Size> later;
};

SpanRange range_of(const StagePlan& stage, const std::vector<Size>& lengths) {
  Size base = 1;
  auto length = lengths.begin();
  while (base * *length <= stage.span) base *= *length++;
  return {base, *length, {length + 1, lengths.end()}};
}

// Gives the pass its parts.
// From the first pass on, sub-results lie side by side in the order in which they will merge.
void divide(PassPlan& pass, const SpanRange& range) {
  const auto& [base, length, later] = range;
  const Step& step = *pass.stages.front().step;
  const Size whole = pass.stages.front().input_length;
  Cut& cut = pass.cut;
  cut.parts = whole / length;
  cut.base = base;
  cut.index = {{base, 1}, {cut.parts / base, 0}};
  const PartPlan merged{{{base, 1}, {cut.parts / base, base * length}}, base};
  cut.read = cut.write = merged;
  cut.group = {{base, 0}, {cut.parts / base, 1}};
  if (step.interleaved) {
    // Interleaved merges are numbered by the digits of their place, reversed.
    DigitsPlan reversed;
    Size stride = cut.parts / base;
    for (const Size extent : later) reversed.push_back({extent, stride /= extent});
    if (base > 1) {
      cut.group = {{base, 0}};
      cut.group.insert(cut.group.end(), reversed.begin(), reversed.end());
    } else {
      DigitsPlan place;
      stride = whole;
      for (auto extent = later.rbegin(); extent != later.rend(); ++extent)
        place.push_back({*extent, stride /= *extent});
      cut.read = {{{cut.parts, 1}}, cut.parts};
      cut.write = {place, 1};
      if (step.kind == Kind::split) std::swap(cut.read, cut.write);
    }
  }
  for (StagePlan& stage : pass.stages) {
    stage.input_length = stage.output_length = length;
    stage.nodes = stage.chunk = length / stage.radix;
    for (Pointwise& function : stage.before)
      function.part_length = &stage == &pass.stages.front() ? 0 : length;
    for (Pointwise& function : stage.after) function.part_length = &stage == &pass.stages.back() ? 0 : length;
  }
}

// Whether a stage of another network can join a pass over the shortest spans of halves.
bool extends(const PassPlan& pass, const SpanRange& range, const StagePlan& stage, const SpanRange& next) {
  const StagePlan& last = pass.stages.back();
  return range.base == 1 && next.base == 1 && !last.step->interleaved && !stage.step->interleaved &&
         keep_length(last.after) && keep_length(stage.before) && next.length % range.length == 0;
}

}  // namespace

std::optional<PassPlan> whole_pass(const Sweep* sweeps, std::size_t count, const GpuInfo& gpu,
                                   Size thread_bytes) {
  PassPlan pass;
  pass.thread_bytes = thread_bytes;
  std::vector<int> axes;
  for (std::size_t i = 0; i < count; ++i) {
    if (asks_for_passes(sweeps[i]) || (i > 0 && !feeds(sweeps[i - 1], sweeps[i]))) return std::nullopt;
    if (std::count(axes.begin(), axes.end(), sweeps[i].chain.axis) != 0) return std::nullopt;
    axes.push_back(sweeps[i].chain.axis);
  }
  const Size problems = neighbouring_problems(sweeps[0], sweeps[count - 1], axes);
  for (std::size_t i = 0; i < count; ++i) {
    const Size lines = problems * lines_in_problem(sweeps[i], axes);
    const auto choose = [&](const Step& step, const std::vector<StagePlan>& earlier) {
      const Size segments = lines * step.input_length / step.segment;
      return whole_radices(step, earlier, setting_of(sweeps[i], thread_bytes, segments));
    };
    const std::vector<StagePlan> stages = stages_of(sweeps[i], choose);
    for (const StagePlan& stage : stages) {
      const Size bytes = std::max({stage.nodes * stage.node_bytes(), stage.input_length * stage.input.bytes,
                                   stage.output_length * stage.output.bytes, stage.written_bytes()});
      const bool forced = stage.step != nullptr && stage.step->policy.policy.passes.size() == 1;
      if (forced && count == 1 && bytes > block_capacity(gpu)) {
        reject(*stage.step, text("one pass needs ", bytes, " bytes on chip, but a block holds ",
                                 block_capacity(gpu), "; give more passes"));
      }
      if (bytes > block_capacity(gpu) / (forced && count == 1 ? 1 : lines)) return std::nullopt;
      if (count == 1 && stages.size() == 1 && stage.work == Work::copy && stage.nodes > chunk_nodes)
        return std::nullopt;
    }
    pass.stages.insert(pass.stages.end(), stages.begin(), stages.end());
  }
  return pass;
}

std::vector<PassPlan> cut_passes(const Sweep& sweep, const GpuInfo& gpu, Size thread_bytes) {
  // The parts of a long line are strided, so a block needs enough of them to cover a sector.
  const auto lines = [&](const Step& step) {
    return std::max(
        least_problems(sweep, sweep, {sweep.chain.axis}),
        divide_up(sector_bytes, std::min({step.input.bytes, step.state.bytes, step.output.bytes})));
  };
  const auto lengths = [&](const Step& step) {
    return passes_for(step, block_capacity(gpu) / (step.state.bytes * lines(step)));
  };
  const auto radices = [&](const Step& step, const std::vector<StagePlan>& /*earlier*/) {
    std::vector<int> all = step.policy.policy.radices;
    if (!all.empty()) return all;
    for (const Size length : lengths(step)) {
      for (const int radix : pass_radices(step, length, setting_of(sweep, thread_bytes, lines(step))))
        all.push_back(radix);
    }
    return all;
  };

  std::vector<PassPlan> passes;
  std::vector<SpanRange> ranges;
  for (StagePlan& stage : stages_of(sweep, radices)) {
    const SpanRange range =
        stage.work == Work::butterfly ? range_of(stage, lengths(*stage.step)) : SpanRange{};
    const StagePlan* const last = passes.empty() ? nullptr : &passes.back().stages.back();
    const bool continues = last != nullptr && last->work == Work::butterfly &&
                           stage.work == Work::butterfly &&
                           ((last->step == stage.step && ranges.back().base == range.base) ||
                            extends(passes.back(), ranges.back(), stage, range));
    if (!continues) {
      passes.emplace_back();
      ranges.emplace_back();
    }
    passes.back().stages.push_back(std::move(stage));
    ranges.back() = range;
  }

  for (std::size_t i = 0; i < passes.size(); ++i) {
    PassPlan& pass = passes[i];
    StagePlan& first = pass.stages.front();
    pass.thread_bytes = thread_bytes;
    pass.reads_input = i == 0;
    pass.writes_output = i + 1 == passes.size();
    if (first.work == Work::butterfly) {
      divide(pass, ranges[i]);
    } else {
      first.chunk = std::clamp<Size>(
          chunk_nodes / least_problems(sweep, sweep, {sweep.chain.axis}) / first.values(), 1, first.nodes);
      pass.cut.parts = divide_up(first.nodes, first.chunk);
    }
  }
  return passes;
}

}  // namespace bplg::detail::gpu
