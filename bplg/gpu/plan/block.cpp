#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>

#include <algorithm>
#include <limits>

namespace bplg::detail::gpu {
namespace {

// Four warps of 32: few enough that a barrier is cheap, and enough that 16 resident blocks fill a
// multiprocessor.
constexpr Size usual_threads = 128;

// Strided lines are best read a cache line at a time, while two blocks still fit a multiprocessor.
constexpr Size strided_block_bytes = 65536;

// A smaller batch takes about as long as its launch on any grid, so it is not worth a kernel of its own.
constexpr Size least_spread_bytes = Size{2} << 20;

// Of one problem. The searches below ask often, and most passes have one axis.
Size lines_of(const PassPlan& pass, const StagePlan& stage) {
  return &pass.first_sweep() == &pass.last_sweep() ? 1 : lines_in_problem(*stage.sweep, pass.axes());
}

// What a block holds of one problem, at its fullest.
struct Footprint {
  Size values = 1;
  int value_bytes = 1;
};

Footprint footprint_of(const PassPlan& pass) {
  Size bytes = 1;
  for (const StagePlan& stage : pass.stages) {
    bytes = std::max(bytes, stage.listed() * stage.node_bytes() * lines_of(pass, stage));
  }
  return {divide_up(bytes, pass.value_bytes()), pass.value_bytes()};
}

// The time to compile goes with stages times values. Up to this many stages it stays near a second, whatever
// a thread holds.
constexpr std::size_t few_stages = 3;

int wanted_items(const PassPlan& pass) {
  if (pass.policy().items_per_thread != 0) return pass.policy().items_per_thread;
  int items = usual_items(pass.value_bytes(), pass.thread_bytes);
  int radix = 1;
  int vector_width = 1;
  int least = 1;
  for (const StagePlan& stage : pass.stages) {
    radix = std::max(radix, stage.radix);
    if (stage.radix > 1) vector_width = std::max(vector_width, stage.vector_width);
    least = std::max(least, stage.radix * stage.vector_width);
  }
  // With no butterfly to fill, values only wait in registers, and a stencil's wait there in threes.
  if (radix == 1) items = std::max(1, items / 4);
  // Each iteration is code of its own, and a long chain on a short line would have dozens.
  if (pass.stages.size() > few_stages + 1) items = std::min(items, std::max(4, 2 * radix));
  // If the ends have vector accesses, the stages between should keep as few threads busy.
  if (radix * vector_width <= most_vector_items(pass)) least = std::max(least, radix * vector_width);
  // A radix past the budget, as a prime may be, is no reason for the other stages to use as few threads.
  return std::min(std::max(items, least), most_items(pass.value_bytes(), pass.thread_bytes));
}

// Butterflies decide the size of a block, if there are any.
bool sizes_block(const PassPlan& pass, const StagePlan& stage) {
  return stage.work == StagePlan::Work::butterfly || pass.leader() == nullptr ||
         !pass.leader()->is_butterfly();
}

Size nodes_in_block(const PassPlan& pass, const StagePlan& stage, Size problems) {
  return problems * lines_of(pass, stage) * stage.chunk;
}

// The fewest threads with which none holds more than `items`.
Size threads_for(const PassPlan& pass, Size problems, int items) {
  Size threads = 1;
  for (const StagePlan& stage : pass.stages) {
    if (!sizes_block(pass, stage)) continue;
    const Size nodes = nodes_in_block(pass, stage, problems);
    const int iterations = std::max(1, items / (stage.values() * stage.vector_width));
    threads = std::max(threads, divide_up(nodes, Size{iterations} * stage.vector_width));
  }
  return round_up(threads, pass.warp_size);
}

// The most values that a thread then holds in a stage that sizes the block.
int items_held(const PassPlan& pass, Size problems, Size threads) {
  Size items = 1;
  for (const StagePlan& stage : pass.stages) {
    if (!sizes_block(pass, stage)) continue;
    const Size iterations = divide_up(nodes_in_block(pass, stage, problems), threads * stage.vector_width);
    items = std::max(items, iterations * stage.values() * stage.vector_width);
  }
  return static_cast<int>(items);
}

// The share of lanes in running warps that have a node.
double lane_utilisation(const PassPlan& pass, Size problems) {
  Size busy = 0;
  Size lanes = 0;
  for (const StagePlan& stage : pass.stages) {
    const Size nodes = problems * lines_of(pass, stage) * stage.listed();
    busy += nodes * stage.values();
    lanes += round_up(nodes, Size{pass.warp_size} * stage.vector_width) * stage.values();
  }
  return static_cast<double>(busy) / static_cast<double>(lanes);
}

constexpr int address_registers = 32;

// A warp gets registers eight a thread at a time, from one of four equal files.
int warps_with(int registers, const GpuInfo& gpu) {
  return static_cast<int>(gpu.registers_per_block / 4 /
                          (round_up(std::max(registers, 1), 8) * gpu.warp_size) * 4);
}

// What the driver keeps for itself of each block's shared memory: 1 KB on any chip that denies a block some.
Size reserved_shared(const GpuInfo& gpu) {
  return gpu.shared_per_multiprocessor > gpu.shared_per_block ? 1024 : 0;
}

// Shared memory is given out in units of at most this.
constexpr Size shared_unit = 256;

// No chip holds fewer.
constexpr Size most_blocks = 16;

// A thread's values, a quarter as many again for temporaries, and some addresses.
int least_registers_for(int items, int value_bytes) {
  return std::min(items * value_bytes / 4 * 5 / 4 + 24, 255);
}

// The fewest threads, from `threads` on, with which blocks of this many problems make the wanted warps; or 0.
// Each warp must have work in some stage, and the layout a little room to pad.
Size resident_threads(const PassPlan& pass, Size problems, Size threads, const GpuInfo& gpu) {
  const Footprint footprint = footprint_of(pass);
  const Size bytes = problems * footprint.values * footprint.value_bytes;
  const Size most = std::min<Size>(threads_for(pass, problems, 1), gpu.max_threads_per_block);
  const int registers = least_registers_for(items_held(pass, problems, threads), footprint.value_bytes);
  const Size warp_threads = gpu.warp_size;
  // Past a quarter more, another choice of radices serves better than warps that mostly wait.
  for (Size more = threads; more <= std::min(most, threads + std::max(warp_threads, threads / 4));
       more += warp_threads) {
    if (blocks_with(more, registers, bytes + bytes / 64, gpu) * more >= wanted_warps * warp_threads)
      return more;
  }
  return 0;
}

// The problems, of `bytes` each, that a block needs so that its accesses to global memory are whole.
Size coalescing_problems(const PassPlan& pass, Size bytes, Size most_bytes) {
  const bool strided_parts = pass.cut.read && (pass.cut.read->step > 1 || pass.cut.write->step > 1);
  const auto covering = [&](Size contiguous) {
    const Size element = std::min(pass.inputs.front().stored.bytes, pass.outputs.front().stored.bytes);
    const Size problems = least_problems(pass.first_sweep(), pass.last_sweep(), pass.axes(), contiguous);
    return strided_parts ? std::max(problems, contiguous / element) : problems;
  };
  Size unit = covering(sector_bytes);
  for (Size contiguous = 2 * sector_bytes;
       contiguous <= most_bytes && covering(contiguous) * bytes <= strided_block_bytes; contiguous *= 2) {
    unit = covering(contiguous);
  }
  return unit;
}

// The most problems whose exchanges fit a block's shared memory, unpadded. Throws if one does not.
Size problems_in_shared(const PassPlan& pass, const GpuInfo& gpu) {
  Size bytes = 1;
  for (std::size_t i = 0; i + 1 < pass.stages.size(); ++i)
    bytes = std::max(bytes, pass.stages[i].written_bytes() * lines_of(pass, pass.stages[i]));
  const auto limit = static_cast<Size>(gpu.shared_per_block);
  if (bytes <= limit) return pass.stages.size() > 1 ? limit / bytes : std::numeric_limits<Size>::max();
  const std::string reason =
      text("it needs ", bytes, " bytes of shared memory, but ", gpu.name, " has ", limit);
  if (pass.leader() != nullptr) reject(*pass.leader(), reason + "; give more passes");
  fail<PolicyError>("a block cannot hold one problem: ", reason);
}

}  // namespace

int most_vector_items(const PassPlan& pass) {
  if (pass.policy().items_per_thread != 0) return pass.policy().items_per_thread;
  // An operator that reads tables of its own is large already, and would read them with gaps.
  const bool light =
      pass.stages.size() <= few_stages && (pass.leader() == nullptr || pass.leader()->tables.empty());
  return (light ? most_items : usual_items)(pass.value_bytes(), pass.thread_bytes);
}

Size lines_in_block(const PassPlan& pass, const StagePlan& stage) {
  return pass.problems * lines_of(pass, stage);
}

void choose_problems(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  const Footprint footprint = footprint_of(pass);
  const Size bytes = footprint.values * footprint.value_bytes;
  const Size fitting = std::clamp<Size>(block_capacity(gpu) / bytes, 1, problems_in_shared(pass, gpu));
  if (const int asked = pass.policy().problems_per_block; asked != 0) {
    if (asked > fitting) {
      reject(*pass.leader(),
             text(asked, " problems a block need ", asked * bytes, " bytes on chip, but a block of ",
                  gpu.name, " holds ", fitting, " problems; lower problems_per_block"));
    }
    pass.problems = asked;
    return;
  }

  const Size unit = std::min(coalescing_problems(pass, bytes, cache_line_bytes), fitting);

  // Multiples of that, from what fills the usual block to twice as many; a larger one must idle fewer lanes.
  const Size least = std::max<Size>(1, usual_threads * wanted_items(pass) / footprint.values / unit) * unit;
  Size best = std::min(least, fitting);
  for (Size problems = least + unit;
       problems < std::min(2 * least + 1, fitting) && problems * bytes <= strided_block_bytes / 2;
       problems += unit) {
    if (lane_utilisation(pass, problems) > 1.04 * lane_utilisation(pass, best)) best = problems;
  }
  // An odd number of warps divides a multiprocessor badly, and a smaller block may fix that.
  Size resident = best;
  for (; resident >= unit; resident -= unit) {
    if (resident_threads(pass, resident, threads_for(pass, resident, wanted_items(pass)), gpu) != 0) break;
  }
  if (resident >= std::max(unit, least / 2)) best = resident;

  // A batch that would leave multiprocessors idle takes smaller blocks, down to a sector of floats side by
  // side.
  if (batch.problems() * bytes >= least_spread_bytes) {
    const Size narrowest = std::min({coalescing_problems(pass, bytes, sector_bytes), sector_bytes / 4, unit});
    while (best >= 2 * narrowest && divide_up(batch.problems(), best) < gpu.multiprocessors)
      best = best / 2 / narrowest * narrowest;
  }
  // A policy fixes a thread's items, so only fewer problems can make its block fit.
  const int items = pass.policy().items_per_thread;
  while (items != 0 && best > 1 && threads_for(pass, best, items) > gpu.max_threads_per_block) best /= 2;
  pass.problems = static_cast<int>(best);
}

void choose_threads(PassPlan& pass, const GpuInfo& gpu) {
  const int value_bytes = pass.value_bytes();
  int items = wanted_items(pass);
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
    threads = std::max(threads, resident_threads(pass, pass.problems, threads, gpu));
  }
  pass.threads = static_cast<int>(threads);
  pass.items = items_held(pass, pass.problems, threads);
}

int wanted_blocks(const PassPlan& pass) {
  return static_cast<int>(divide_up(Size{wanted_warps} * pass.warp_size, pass.threads));
}

Size resident_shared_bytes(const PassPlan& pass, const GpuInfo& gpu) {
  const Size each = static_cast<Size>(gpu.shared_per_multiprocessor) / wanted_blocks(pass);
  return std::min(each / shared_unit * shared_unit - reserved_shared(gpu),
                  static_cast<Size>(gpu.shared_per_block));
}

Size blocks_with(Size threads, int registers, Size shared_bytes, const GpuInfo& gpu) {
  const Size shared = std::max<Size>(round_up(shared_bytes + reserved_shared(gpu), shared_unit), 1);
  return std::min({most_blocks, Size{warps_with(registers, gpu)} * gpu.warp_size / threads,
                   static_cast<Size>(gpu.shared_per_multiprocessor) / shared,
                   gpu.max_threads_per_multiprocessor / threads});
}

int resident_blocks(const PassPlan& pass, int registers, const GpuInfo& gpu) {
  return static_cast<int>(blocks_with(pass.threads, registers, static_cast<Size>(pass.shared_bytes), gpu));
}

int least_registers(const PassPlan& pass) { return least_registers_for(pass.items, pass.value_bytes()); }

int ample_registers(const PassPlan& pass) {
  // A thread's values, half as many again for a node's temporaries, and its addresses. A copy has an address
  // in flight for each access.
  int addresses = 0;
  for (const StagePlan& stage : pass.stages) {
    if (stage.work == StagePlan::Work::copy)
      addresses = std::max(addresses, 2 * pass.items / stage.vector_width);
  }
  // Runs that may straddle an end of the array have a predicate in flight for each element.
  if (pass.stages.front().run_length(Side::read) > 1 && needs_bounds_check(pass, Side::read))
    addresses += pass.items / 2;
  return std::clamp((pass.items * pass.value_bytes() / 4 + addresses) * 3 / 2 + address_registers, 64, 128);
}

}  // namespace bplg::detail::gpu
