// Neighbouring stages that need no shared memory between them become one.
#include <bplg/gpu/kernels/thread.hpp>
#include <bplg/gpu/plan/phases.hpp>

#include <utility>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;

// The functions between two stages, in the order in which they run.
std::vector<Pointwise> functions_between(const StagePlan& first, const StagePlan& second) {
  std::vector<Pointwise> between = first.after;
  between.insert(between.end(), second.before.begin(), second.before.end());
  return between;
}

// Whether each node of `second` holds several whole nodes of `first`, as at the first levels of a sort.
bool nests_in(const StagePlan& first, const StagePlan& second) {
  const auto is_consecutive = [](const StagePlan& stage) {
    return stage.work == Work::butterfly && !stage.step->interleaved && stage.span == 1;
  };
  return is_consecutive(first) && is_consecutive(second) && first.sweep == second.sweep &&
         first.input == second.input && first.radix < second.radix && second.radix % first.radix == 0 &&
         keep_length(functions_between(first, second));
}

void nest_stages(std::vector<StagePlan>& stages) {
  for (auto first = stages.begin(); first + 1 != stages.end();) {
    StagePlan& second = first[1];
    if (!nests_in(*first, second)) {
      ++first;
      continue;
    }
    first->after = functions_between(*first, second);
    second.before = std::exchange(first->before, {});
    second.preceding = std::exchange(first->preceding, {});
    second.preceding.push_back(std::move(*first));
    first = stages.erase(first);
  }
}

// The width of the one port that covers this side of a Route from end to end, or 0.
int covering_width(const StagePlan& route, Side side) {
  const std::vector<PortAt>& ports = route.ports(side);
  const PortAt& port = ports.front();
  const bool covers = ports.size() == 1 && port.direction == 1 && port.offset == 0 &&
                      route.nodes * port.width == route.length(side);
  return covers ? port.width : 0;
}

// Whether each node of the stage at this end turns a run, which one access could move, into one element of
// a butterfly, or the reverse.
bool can_fuse(const PassPlan& pass, Side side) {
  // A lone stage would have to know what it may overwrite.
  if (pass.stages.size() < 3) return false;
  const Side inner = side == Side::read ? Side::write : Side::read;
  const StagePlan& route = pass.end_stage(side);
  const StagePlan& neighbour = side == Side::read ? pass.stages[1] : pass.stages[pass.stages.size() - 2];
  if (route.work != Work::route || neighbour.work != Work::butterfly || route.sweep != neighbour.sweep)
    return false;
  const int run = covering_width(route, side);
  return run > 1 && run * route.stored_type(side).bytes <= access_bytes &&
         covering_width(route, inner) == 1 && route.functions(side).empty() &&
         keep_length(route.functions(inner)) && keep_length(neighbour.functions(side));
}

}  // namespace

void join_stages(PassPlan& pass, const GpuInfo& gpu) {
  const Policy::Exchange exchange = pass.policy().exchange;
  if (exchange == Policy::Exchange::shuffle && !gpu.shuffles)
    reject(*pass.leader(), text(gpu.name, " has no shuffles through OpenCL; exchange through shared memory"));
  if (exchange == Policy::Exchange::shuffle && gpu.warp_size != static_cast<int>(warp_size)) {
    reject(*pass.leader(), text("shuffles need warps of ", warp_size, " threads, but those of ", gpu.name,
                                " have ", gpu.warp_size, "; exchange through shared memory"));
  }
  if (exchange != Policy::Exchange::shared) nest_stages(pass.stages);
  bool shuffled = false;
  for (std::size_t i = 0; i + 1 < pass.stages.size() && exchange != Policy::Exchange::shared; ++i) {
    StagePlan& first = pass.stages[i];
    StagePlan& second = pass.stages[i + 1];
    if (first.work != Work::butterfly || second.work != Work::butterfly || first.sweep != second.sweep ||
        first.radix != second.radix || first.input_length != second.input_length) {
      continue;
    }
    const Size radix = first.radix;
    const bool shuffles = exchange == Policy::Exchange::shuffle && first.step == second.step &&
                          first.input_length == radix * radix && (radix & (radix - 1)) == 0 &&
                          first.output.bytes % 4 == 0;
    const std::vector<Pointwise> between = functions_between(first, second);
    const bool aligned = step_of(first, pass.cut, Side::write) == step_of(second, pass.cut, Side::read);
    if (!shuffles && !(aligned && keep_length(between))) continue;

    shuffled = shuffled || shuffles;
    first.shuffles = shuffles;
    first.between = between;
    first.after = second.after;
    first.joined = {second};
    pass.stages.erase(pass.stages.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  if (exchange == Policy::Exchange::shuffle && !shuffled) {
    reject(*pass.leader(), "shuffles need a pass of two stages with one radix, a power of two");
  }
}

void fuse_routes(PassPlan& pass) {
  std::vector<StagePlan>& stages = pass.stages;
  if (can_fuse(pass, Side::read)) {
    std::vector<Pointwise>& before = stages[1].before;
    before.insert(before.begin(), stages[0].after.begin(), stages[0].after.end());
    before.insert(before.begin(), Pointwise{stages[0].step, Pointwise::Role::route});
    stages.erase(stages.begin());
  }
  if (can_fuse(pass, Side::write)) {
    std::vector<Pointwise>& after = stages[stages.size() - 2].after;
    after.insert(after.end(), stages.back().before.begin(), stages.back().before.end());
    after.push_back({stages.back().step, Pointwise::Role::route});
    stages.pop_back();
  }
}

}  // namespace bplg::detail::gpu
