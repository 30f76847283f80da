// The scheduler. Blocks run one after another; in a block, each warp runs until it exits or reaches a block
// barrier. A warp's lanes form groups, one for each program counter. The group of lowest rank runs, and
// stops when it passes another, so lanes that diverged meet again as early as they can.
#include "machine/launch.hpp"

#include <algorithm>
#include <cfenv>

#include "machine/memory_system.hpp"
#include "machine/unset.hpp"

namespace sim {
namespace {

constexpr uint32_t kNoRank = ~0U;

// A sample is so many neighbouring blocks from the middle of the grid, after a few that fill the cache.
// Blocks that share a sector or a line of memory repeat their pattern within sixteen.
constexpr uint64_t kWarmingBlocks = 2;
constexpr uint64_t kSampledBlocks = 16;

struct Group {
  uint32_t pc;
  uint32_t lanes;
  bool waiting;  // At the barrier or collective at `pc`, which has been counted.
};

struct WarpState : Warp {
  std::vector<uint64_t> registers;
  std::vector<Group> groups;
};

// The host's own rounding mode and flush-to-zero flag must not reach a kernel, nor the reverse.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

std::array<uint32_t, 3> coordinates(uint64_t index, const std::array<uint32_t, 3>& extent) {
  return {static_cast<uint32_t>(index % extent[0]), static_cast<uint32_t>(index / extent[0] % extent[1]),
          static_cast<uint32_t>(index / extent[0] / extent[1])};
}

std::string show(const std::array<uint32_t, 3>& point) {
  return text("(", point[0], ", ", point[1], ", ", point[2], ")");
}

std::string_view line_of(std::string_view ptx, uint32_t line) {
  for (; line > 1; --line) ptx.remove_prefix(ptx.find('\n') + 1);
  return ptx.substr(0, ptx.find('\n'));
}

void join(WarpState& warp, uint32_t pc, uint32_t lanes, bool waiting = false) {
  if (lanes == 0) return;
  for (Group& group : warp.groups) {
    if (group.pc != pc || group.waiting != waiting) continue;
    group.lanes |= lanes;
    return;
  }
  warp.groups.push_back({pc, lanes, waiting});
}

class Scheduler {
 public:
  Scheduler(const Launch& launch, const Heap& heap, Counts& counts)
      : launch_(launch),
        program_(*launch.program),
        code_(program_.code.data()),
        counts_(counts),
        memory_(launch, heap, counts),
        warps_(launch.warps()),
        step_limit_(environment("BPLG_SIM_MAX_STEPS", uint64_t{1} << 28)) {
    for (uint32_t index = 0; index < warps_.size(); ++index) prepare(warps_[index], index);
  }

  void run_blocks(uint64_t first, uint64_t count) {
    try {
      for (block_ = first; block_ < first + count; ++block_) run_block();
    } catch (const ThreadFault& fault) {
      const uint32_t line = code_[pc_].line;
      fail(fault.result(), fault.what(), "\n  in kernel ", program_.name, ", block ",
           show(coordinates(block_, launch_.grid)), ", thread ",
           show(coordinates(warp_->index * kLanes + fault.lane(), launch_.block)), "\n  at PTX line ", line,
           ": ", line_of(program_.ptx, line));
    }
  }

  [[nodiscard]] Footprint footprint() const { return memory_.footprint(); }

 private:
  static uint32_t* special(const Warp& warp, uint32_t number) {
    return warp.row<uint32_t>({number * kNarrowRow, Bank::registers});
  }

  void prepare(WarpState& warp, uint32_t index) {
    warp.index = index;
    warp.memory = &memory_;
    warp.counts = &counts_;
    warp.unset.resize(program_.register_count);
    warp.registers.assign(program_.register_bytes / sizeof(uint64_t), ~uint64_t{0});
    // No instruction has a constant as its destination.
    warp.banks = {warp.registers.data(), const_cast<uint64_t*>(program_.constants.data()), scratch_.data()};
    const auto& [grid, block] = std::tie(launch_.grid, launch_.block);
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const auto thread = coordinates(index * kLanes + lane, block);
      const uint32_t self = 1U << lane;
      const uint32_t below = self - 1;
      const uint32_t values[kSpecialCount] = {thread[0],
                                              thread[1],
                                              thread[2],
                                              block[0],
                                              block[1],
                                              block[2],
                                              0,
                                              0,
                                              0,
                                              grid[0],
                                              grid[1],
                                              grid[2],
                                              lane,
                                              index,
                                              self,
                                              below,
                                              below | self,
                                              ~(below | self),
                                              ~below,
                                              launch_.dynamic_shared_bytes};
      for (uint32_t number = 0; number < kSpecialCount; ++number)
        special(warp, number)[lane] = values[number];
    }
  }

  void run_block() {
    constexpr uint32_t kBlockIndex = 6;
    static_assert(kSpecialRegisters[kBlockIndex] == "%ctaid.x");
    memory_.start_block();
    tracker_.start_block();
    steps_ = 0;
    const auto block = coordinates(block_, launch_.grid);
    for (WarpState& warp : warps_) {
      for (uint32_t axis = 0; axis < 3; ++axis)
        std::fill_n(special(warp, kBlockIndex + axis), kLanes, block[axis]);
      std::fill(warp.unset.begin() + kSpecialCount, warp.unset.end(), kAllLanes);
      warp.live = existing_lanes(warp);
      warp.groups = {{0, warp.live, false}};
      warp.copying = 0;
      warp.awaits_dram = false;
      warp.load_rounds = 0;
    }
    do {
      for (WarpState& warp : warps_) run_warp(warp);
    } while (pass_block_barrier());
    // Even a block that finds its first load in the cache waits, for whoever asked first.
    uint64_t rounds = 1;
    for (const Warp& warp : warps_) rounds = std::max(rounds, warp.load_rounds);
    counts_.load_rounds += rounds;
  }

  [[nodiscard]] uint32_t existing_lanes(const Warp& warp) const {
    const uint64_t threads = launch_.threads() - uint64_t{warp.index} * kLanes;
    return threads >= kLanes ? kAllLanes : (1U << threads) - 1;
  }

  void run_warp(WarpState& warp) {
    warp_ = &warp;
    const auto rank = [&](const Group& group) { return group.waiting ? kNoRank : code_[group.pc].rank; };
    const auto lower = [&](const Group& a, const Group& b) { return rank(a) < rank(b); };
    while (!warp.groups.empty()) {
      const auto next = std::min_element(warp.groups.begin(), warp.groups.end(), lower);
      if (next->waiting) break;
      const Group group = *next;
      warp.groups.erase(next);
      const auto rival = std::min_element(warp.groups.begin(), warp.groups.end(), lower);
      run_group(warp, group, rival == warp.groups.end() ? kNoRank : rank(*rival));
      release_lanes(warp);
    }
    for (const Group& group : warp.groups) {
      if (code_[group.pc].flow == Flow::block_barrier) continue;
      pc_ = group.pc;
      throw ThreadFault(CUDA_ERROR_ILLEGAL_INSTRUCTION, first_lane(group.lanes),
                        "divergent warp barrier: lanes that the mask names never arrive with the same mask");
    }
  }

  // Runs until the group splits, waits, exits or reaches `rival_rank`.
  void run_group(WarpState& warp, Group group, uint32_t rival_rank) {
    for (pc_ = group.pc; code_[pc_].rank < rival_rank;) {
      const Instruction& instruction = code_[pc_];
      counts_.warp_instructions += instruction.counted ? 1 : 0;
      counts_.issue_slots += instruction.cost.issue_slots;
      counts_.fp64_instructions += instruction.cost.fp64;
      ++steps_;
      uint32_t lanes = group.lanes;
      if (instruction.guard != Guard::none) {
        require_set(warp, instruction.predicate, lanes, "decides a branch");
        lanes &= warp.where(instruction.predicate) ^ (instruction.guard == Guard::if_true ? 0 : kAllLanes);
      }
      if (instruction.flow == Flow::branch && instruction.guard != Guard::none && warp.has_stored)
        warp.awaits_dram = false;
      if (instruction.flow == Flow::next || lanes == 0) {
        if (lanes != 0) tracker_.run(warp, instruction, lanes);
        ++pc_;
        continue;
      }
      if (steps_ > step_limit_) {
        throw ThreadFault(CUDA_ERROR_LAUNCH_TIMEOUT, first_lane(lanes),
                          text("endless loop: the block has run over ", step_limit_,
                               " warp instructions (BPLG_SIM_MAX_STEPS)"));
      }
      if (instruction.flow != Flow::branch || code_[instruction.immediate].rank <= instruction.rank)
        warp.awaits_dram = false;
      if (instruction.flow != Flow::branch || lanes != group.lanes) {
        join(warp, pc_ + 1, group.lanes & ~lanes);
        return divert(warp, instruction, lanes);
      }
      pc_ = static_cast<uint32_t>(instruction.immediate);
    }
    join(warp, pc_, group.lanes);
  }

  void divert(WarpState& warp, const Instruction& instruction, uint32_t lanes) const {
    const int moved = instruction.dependence == Dependence::on_other_lane ? 1 : 0;
    for (int index = instruction.destinations + moved; index < instruction.operand_count; ++index)
      require_set(warp, instruction.operands[index], lanes, "decides what threads do");
    if (instruction.flow == Flow::branch) {
      join(warp, static_cast<uint32_t>(instruction.immediate), lanes);
    } else if (instruction.flow == Flow::indexed_branch) {
      const std::vector<uint32_t>& table = program_.branch_tables[instruction.immediate];
      for (const uint32_t lane : Lanes(lanes)) {
        const uint64_t index = warp.get(instruction.operands[0], lane);
        if (index >= table.size())
          throw ThreadFault(CUDA_ERROR_INVALID_PC, lane, "out of bounds: branch index");
        join(warp, table[index], 1U << lane);
      }
    } else if (instruction.flow == Flow::exit) {
      warp.live &= ~lanes;
    } else {
      warp.require_copies_awaited(lanes);
      join(warp, pc_, lanes, true);
    }
  }

  // Lets go the lanes at warp barriers and collectives whose partners have all arrived or exited.
  void release_lanes(WarpState& warp) {
    for (size_t index = 0; index < warp.groups.size(); ++index) {
      const Group group = warp.groups[index];
      const Instruction& instruction = code_[group.pc];
      if (!group.waiting || instruction.flow == Flow::block_barrier) continue;
      pc_ = group.pc;
      uint32_t ready = 0;
      for (uint32_t rest = group.lanes; rest != 0;) {
        const uint32_t lane = first_lane(rest);
        const uint32_t mask = masks_of(warp, group)[lane];
        if (!has_lane(mask, lane)) {
          throw ThreadFault(CUDA_ERROR_ILLEGAL_INSTRUCTION, lane,
                            text("absent lane: the mask ", hex(mask), " leaves out its own lane"));
        }
        const uint32_t arrived = arrivals(warp, group, mask);
        rest &= ~arrived;
        if (arrived != (mask & warp.live)) continue;
        ready |= arrived;
        if (instruction.flow == Flow::warp_barrier) memory_.clock().pass_warp_barrier(warp, mask);
      }
      if (ready == 0) continue;
      if (instruction.flow == Flow::warp_collective) tracker_.run(warp, instruction, ready);
      advance(warp, ready);
    }
    const auto empty = [](const Group& group) { return group.lanes == 0; };
    warp.groups.erase(std::remove_if(warp.groups.begin(), warp.groups.end(), empty), warp.groups.end());
  }

  [[nodiscard]] const uint32_t* masks_of(const Warp& warp, const Group& group) const {
    return warp.row<uint32_t>(code_[group.pc].operands[code_[group.pc].operand_count - 1]);
  }

  // The lanes that wait with `mask` at this group's collective or, if it is at a warp barrier, at any.
  [[nodiscard]] uint32_t arrivals(const WarpState& warp, const Group& group, uint32_t mask) const {
    uint32_t arrived = 0;
    for (const Group& other : warp.groups) {
      const bool both_barriers =
          code_[group.pc].flow == Flow::warp_barrier && code_[other.pc].flow == Flow::warp_barrier;
      if (!other.waiting || (other.pc != group.pc && !both_barriers)) continue;
      const uint32_t* masks = masks_of(warp, other);
      for (const uint32_t lane : Lanes(other.lanes & mask)) arrived |= masks[lane] == mask ? 1U << lane : 0;
    }
    return arrived;
  }

  static void advance(WarpState& warp, uint32_t lanes) {
    for (size_t index = 0, count = warp.groups.size(); index < count; ++index) {
      const Group group = warp.groups[index];
      if (!group.waiting) continue;
      warp.groups[index].lanes &= ~lanes;
      join(warp, group.pc + 1, group.lanes & lanes);
    }
  }

  // Returns false once every thread has exited.
  bool pass_block_barrier() {
    const auto first =
        std::find_if(warps_.begin(), warps_.end(), [](const Warp& warp) { return warp.live != 0; });
    if (first == warps_.end()) return false;
    pc_ = first->groups[0].pc;
    const Instruction& barrier = code_[pc_];
    uint64_t ayes = 0;
    for (WarpState& warp : warps_) {
      uint32_t missing = existing_lanes(warp);
      for (const Group& group : warp.groups) missing &= group.pc == pc_ ? ~group.lanes : kAllLanes;
      if (missing != 0) {
        warp_ = &warp;
        throw ThreadFault(CUDA_ERROR_ILLEGAL_INSTRUCTION, first_lane(missing),
                          has_lane(warp.live, first_lane(missing))
                              ? "divergent barrier: this thread waits at another barrier than the rest"
                              : "divergent barrier: this thread exited, and others wait for it");
      }
      if (barrier.destinations != 0) ayes += count_lanes(warp.where(barrier.operands[1]) & warp.live);
    }
    // bar.red's modes: .popc, .and, .or.
    const uint64_t reductions[] = {ayes, ayes == launch_.threads() ? 1U : 0U, ayes != 0 ? 1U : 0U};
    for (WarpState& warp : warps_) {
      for (const uint32_t lane : Lanes(barrier.destinations != 0 ? warp.live : 0)) {
        warp.set(barrier.operands[0], lane, reductions[barrier.mode]);
        mark_unset(warp, barrier.operands[0], 1U << lane, 0);
      }
      warp.groups = {{pc_ + 1, warp.live, false}};
    }
    memory_.clock().pass_block_barrier();
    return true;
  }

  const Launch& launch_;
  const Program& program_;
  const Instruction* code_;
  Counts& counts_;
  MemorySystem memory_;
  UnsetTracker tracker_;
  std::vector<WarpState> warps_;
  std::array<uint32_t, size_t{Instruction::kMaxOperands} * kLanes> scratch_{};
  uint64_t step_limit_;
  uint64_t steps_ = 0;
  // Where the launch is, for a fault's explanation.
  uint64_t block_ = 0;
  const Warp* warp_ = nullptr;
  uint32_t pc_ = 0;
};

void extrapolate(Counts& counts, const Launch& launch) {
  const auto scale = [&](uint64_t& count) { count = count * launch.blocks() / kSampledBlocks; };
  for (const auto& [name, count] : kCounts) scale(counts.*count);
  for (auto& [address, traffic] : counts.allocations) {
    for (uint64_t* bytes : {&traffic.read_bytes, &traffic.written_bytes, &traffic.dram_bytes}) scale(*bytes);
    // Blocks far apart share a table, which a sample cannot see.
    if (traffic.written_bytes == 0 && traffic.size <= launch.l2_bytes / 2)
      traffic.dram_bytes = std::min(traffic.dram_bytes, round_up(traffic.size, kSectorBytes));
  }
}

}  // namespace

Counts run_launch(const Launch& launch, const Heap& heap, Footprint* footprint) {
  const DefaultFloatEnvironment float_environment;
  Counts counts;
  Scheduler scheduler(launch, heap, counts);
  const uint64_t blocks = launch.blocks();
  if (launch.most_blocks == 0 ||
      blocks <= std::max(launch.most_blocks, 2 * kSampledBlocks + kWarmingBlocks)) {
    scheduler.run_blocks(0, blocks);
  } else {
    scheduler.run_blocks(blocks / 2 - kWarmingBlocks, kWarmingBlocks);
    counts = {};
    scheduler.run_blocks(blocks / 2, kSampledBlocks);
    extrapolate(counts, launch);
  }
  if (footprint != nullptr) *footprint = scheduler.footprint();
  return counts;
}

}  // namespace sim
