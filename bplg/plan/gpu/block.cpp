#include <bplg/plan/gpu/batch.hpp>
#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/rule.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

constexpr Size warp = 32;

// Four warps: few enough that a barrier is cheap, and enough that 16 resident blocks fill a multiprocessor.
constexpr Size usual_threads = 128;

// Strided lines are best read a cache line at a time, while two blocks still fit a multiprocessor.
constexpr Size cache_line_bytes = 128;
constexpr Size strided_block_bytes = 65536;

// What a block holds of one problem, at its fullest.
struct Load {
  Size values = 1;
  int value_bytes = 1;
};

Load load_of(const PassPlan& pass) {
  Load load;
  Size bytes = 1;
  for (const StagePlan& stage : pass.stages) {
    bytes =
        std::max(bytes, stage.listed() * stage.node_bytes() * lines_in_problem(*stage.sweep, pass.axes()));
    load.value_bytes = std::max(load.value_bytes, stage.value_bytes());
  }
  load.values = divide_up(bytes, load.value_bytes);
  return load;
}

int wanted_items(const PassPlan& pass, Size problems) {
  if (pass.policy().items_per_thread != 0) return pass.policy().items_per_thread;
  const Load load = load_of(pass);
  int items = items_for(load.value_bytes, load.values * problems);
  int radix = 1;
  for (const StagePlan& stage : pass.stages) radix = std::max(radix, stage.radix);
  // With no butterfly to fill, values only wait in registers, and a stencil's wait there in threes.
  if (radix == 1) items = std::max(1, items / 4);
  // A large block takes more than 16 only for a radix that needs them.
  return std::max(radix, radix <= 16 ? std::min(items, 16) : items);
}

// The fewest threads with which none holds more than `items`. Butterflies decide, if there are any.
Size threads_for(const PassPlan& pass, Size problems, int items) {
  const bool butterflies = pass.leader() != nullptr && pass.leader()->is_butterfly();
  Size threads = 1;
  for (const StagePlan& stage : pass.stages) {
    if (butterflies && stage.work != StagePlan::Work::butterfly) continue;
    const Size nodes = problems * lines_in_problem(*stage.sweep, pass.axes()) * stage.chunk;
    threads = std::max(threads, divide_up(nodes, std::max(1, items / stage.values())));
  }
  return divide_up(threads, warp) * warp;
}

// The share of lanes in running warps that have a node.
double occupancy(const PassPlan& pass, Size problems) {
  Size busy = 0;
  Size lanes = 0;
  for (const StagePlan& stage : pass.stages) {
    const Size nodes = problems * lines_in_problem(*stage.sweep, pass.axes()) * stage.listed();
    busy += nodes * stage.values();
    lanes += divide_up(nodes, warp) * warp * stage.values();
  }
  return static_cast<double>(busy) / static_cast<double>(lanes);
}

constexpr int address_registers = 32;

// A thread's values, half as many again for a node's temporaries, and its addresses.
int registers_for(int items, int value_bytes) {
  return std::clamp(items * value_bytes / 4 * 3 / 2 + address_registers, 64, 128);
}

}  // namespace

Size lines_in_block(const PassPlan& pass, const StagePlan& stage) {
  return pass.problems * lines_in_problem(*stage.sweep, pass.axes());
}

void choose_problems(PassPlan& pass, const GpuInfo& gpu) {
  const Load load = load_of(pass);
  const Size bytes = load.values * load.value_bytes;
  const Size fitting = std::max<Size>(1, block_capacity(gpu) / bytes);
  if (const int asked = pass.policy().problems_per_block; asked != 0) {
    if (asked > fitting) {
      reject(*pass.leader(),
             text(asked, " problems a block need ", asked * bytes, " bytes of shared memory, but ", gpu.name,
                  " holds ", fitting, " of them; lower problems_per_block"));
    }
    pass.problems = asked;
    return;
  }

  const bool strided_parts = pass.cut.read && (pass.cut.read->step > 1 || pass.cut.write->step > 1);
  const auto covering = [&](Size run) {
    const Size element = std::min(pass.inputs.front().stored.bytes, pass.outputs.front().stored.bytes);
    const Size problems = least_problems(pass.first_sweep(), pass.last_sweep(), pass.axes(), run);
    return strided_parts ? std::max(problems, run / element) : problems;
  };
  Size unit = covering(sector_bytes);
  for (Size run = 2 * sector_bytes; run <= cache_line_bytes && covering(run) * bytes <= strided_block_bytes;
       run *= 2) {
    unit = covering(run);
  }
  unit = std::min(unit, fitting);

  // Multiples of that, from what fills the usual block to twice as many; a larger one must idle fewer lanes.
  const Size least = std::max<Size>(1, usual_threads * wanted_items(pass, unit) / load.values / unit) * unit;
  Size best = std::min(least, fitting);
  for (Size problems = least + unit;
       problems < std::min(2 * least + 1, fitting) && problems * bytes <= strided_block_bytes / 2;
       problems += unit) {
    if (occupancy(pass, problems) > 1.04 * occupancy(pass, best)) best = problems;
  }
  pass.problems = static_cast<int>(best);
}

void choose_threads(PassPlan& pass, const GpuInfo& gpu) {
  const int value_bytes = load_of(pass).value_bytes;
  int items = wanted_items(pass, pass.problems);
  Size threads = threads_for(pass, pass.problems, items);
  if (pass.policy().items_per_thread != 0) {
    if (threads > gpu.max_threads_per_block) {
      reject(*pass.leader(),
             text("it needs ", threads, " threads a block, but ", gpu.name, " allows ",
                  gpu.max_threads_per_block, "; raise items_per_thread or lower problems_per_block"));
    }
  } else {
    // Fewer threads leave each more registers, and spend fewer in all on addresses.
    while (threads > gpu.max_threads_per_block ||
           threads * (items * value_bytes / 4 + address_registers) > gpu.registers_per_block) {
      threads = threads_for(pass, pass.problems, ++items);
    }
  }
  pass.threads = static_cast<int>(threads);
  pass.items = 1;
  for (const StagePlan& stage : pass.stages) {
    if (stage.work != StagePlan::Work::butterfly && pass.leader() != nullptr && pass.leader()->is_butterfly())
      continue;
    const Size turns = divide_up(lines_in_block(pass, stage) * stage.chunk, threads);
    pass.items = std::max(pass.items, static_cast<int>(turns) * stage.values());
  }
}

int resident_blocks(const PassPlan& pass, const GpuInfo& gpu) {
  // A copy has an address in flight for each value.
  const bool copies = std::any_of(pass.stages.begin(), pass.stages.end(),
                                  [](const StagePlan& stage) { return stage.work == StagePlan::Work::copy; });
  const int registers = registers_for(pass.items, load_of(pass).value_bytes + (copies ? 8 : 0));
  const int by_registers = gpu.registers_per_block / (pass.threads * registers);
  // The driver keeps 1 KB of shared memory for each block, and no chip holds fewer than 16 blocks.
  const auto by_shared = static_cast<int>(gpu.shared_per_multiprocessor / (pass.shared_bytes + 1024));
  return std::clamp(std::min({by_registers, by_shared, gpu.max_threads_per_multiprocessor / pass.threads}), 1,
                    16);
}

}  // namespace bplg::detail::gpu
