// The two analyses of a program's control flow: the order that makes diverged lanes meet again, and the
// packing of thousands of PTX registers into a file small enough to stay in cache.
#include <algorithm>
#include <limits>
#include <utility>

#include "ptx/program.hpp"

namespace sim {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

std::vector<uint32_t> branch_targets(const Program& program, const Instruction& instruction) {
  if (instruction.flow == Flow::branch) return {static_cast<uint32_t>(instruction.immediate)};
  if (instruction.flow == Flow::indexed_branch) return program.branch_tables[instruction.immediate];
  return {};
}

bool ends_block(const Instruction& instruction) {
  return instruction.flow == Flow::branch || instruction.flow == Flow::indexed_branch ||
         instruction.flow == Flow::exit;
}

struct FlowGraph {
  std::vector<uint32_t> block_of;  // By instruction.
  std::vector<uint32_t> starts;    // By block, and one more for the end.
  std::vector<std::vector<uint32_t>> successors;

  explicit FlowGraph(const Program& program) {
    const auto size = static_cast<uint32_t>(program.code.size());
    std::vector<bool> leads(size + 1);
    leads[0] = true;
    for (uint32_t pc = 0; pc < size; ++pc) {
      if (ends_block(program.code[pc])) leads[pc + 1] = true;
      for (const uint32_t target : branch_targets(program, program.code[pc])) leads[target] = true;
    }
    for (uint32_t pc = 0; pc < size; ++pc) {
      if (leads[pc]) starts.push_back(pc);
      block_of.push_back(static_cast<uint32_t>(starts.size() - 1));
    }
    starts.push_back(size);
    for (uint32_t block = 0; block + 1 < starts.size(); ++block) {
      const Instruction& last = program.code[starts[block + 1] - 1];
      std::vector<uint32_t>& next = successors.emplace_back();
      for (const uint32_t target : branch_targets(program, last)) next.push_back(block_of[target]);
      if (!ends_block(last) || last.guard != Guard::none) next.push_back(block + 1);
    }
  }
};

// Tarjan's algorithm yields strongly connected components last first. Each that is a loop is searched again
// from its header, without the edges back to it, which orders the loops inside it in the same way.
class LoopOrder {
 public:
  explicit LoopOrder(const FlowGraph& graph) : graph_(graph), number_(graph.successors.size(), 0) {
    visit(0);
  }
  [[nodiscard]] const std::vector<uint32_t>& last_first() const { return order_; }

 private:
  uint32_t visit(uint32_t block) {
    stack_.push_back(block);
    const uint32_t own = number_[block] = ++visits_;
    uint32_t lowest = own;
    for (const uint32_t next : graph_.successors[block]) {
      lowest = std::min(lowest, number_[next] == 0 ? visit(next) : number_[next]);
    }
    if (lowest < own) return lowest;
    for (; stack_.back() != block; stack_.pop_back()) number_[stack_.back()] = 0;
    stack_.pop_back();
    number_[block] = kNone;
    for (const uint32_t next : graph_.successors[block]) {
      if (number_[next] == 0) visit(next);
    }
    order_.push_back(block);
    return kNone;
  }

  const FlowGraph& graph_;
  std::vector<uint32_t> number_;  // 0 before a block's visit, kNone once it is placed.
  std::vector<uint32_t> stack_, order_;
  uint32_t visits_ = 0;
};

struct Lifetime {
  uint32_t first = kNone;
  uint32_t last = 0;
  bool wide = false;
  bool starts_written = false;
};

// Visits an instruction's registers, those that it reads first.
template <class Visit>
void for_each_register(Instruction& instruction, Visit visit) {
  if (instruction.guard != Guard::none) visit(instruction.predicate, false);
  for (int index = instruction.operand_count - 1; index >= 0; --index) {
    Operand& operand = instruction.operands[index];
    if (operand.bank == Bank::registers) visit(operand, index < instruction.destinations);
  }
}

// The spans of backward branches, merged where they overlap.
std::vector<std::pair<uint32_t, uint32_t>> loop_spans(const Program& program) {
  std::vector<std::pair<uint32_t, uint32_t>> spans;
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    for (uint32_t first : branch_targets(program, program.code[pc])) {
      if (first > pc) continue;
      for (; !spans.empty() && spans.back().second >= first; spans.pop_back()) {
        first = std::min(first, spans.back().first);
      }
      spans.emplace_back(first, pc);
    }
  }
  return spans;
}

std::vector<Lifetime> find_lifetimes(Program& program, uint32_t register_count) {
  std::vector<Lifetime> lifetimes(register_count);
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    const bool certain = program.code[pc].guard == Guard::none;
    for_each_register(program.code[pc], [&](const Operand& operand, bool written) {
      Lifetime& lifetime = lifetimes[operand.offset];
      if (lifetime.first == kNone) lifetime = {pc, pc, operand.wide, written && certain};
      lifetime.last = pc;
    });
  }
  // Unless a value is born and dies in one block, it may be needed on a loop's next turn.
  const FlowGraph graph(program);
  const auto spans = loop_spans(program);
  for (Lifetime& lifetime : lifetimes) {
    if (lifetime.first == kNone) continue;
    if (lifetime.starts_written && graph.block_of[lifetime.first] == graph.block_of[lifetime.last]) continue;
    for (const auto& [first, last] : spans) {
      if (first > lifetime.last || last < lifetime.first) continue;
      lifetime.first = std::min(lifetime.first, first);
      lifetime.last = std::max(lifetime.last, last);
    }
  }
  return lifetimes;
}

}  // namespace

std::vector<uint32_t> basic_blocks(const Program& program) { return FlowGraph(program).block_of; }

void rank_instructions(Program& program) {
  const FlowGraph graph(program);
  const LoopOrder order(graph);
  auto rank = static_cast<uint32_t>(program.code.size());
  for (const uint32_t block : order.last_first()) {
    for (uint32_t pc = graph.starts[block + 1]; pc > graph.starts[block]; --pc)
      program.code[pc - 1].rank = --rank;
  }
}

void assign_registers(Program& program, uint32_t register_count) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(program, register_count);
  std::vector<std::vector<uint32_t>> born(program.code.size());
  std::vector<std::vector<uint32_t>> dead(program.code.size());
  std::vector<uint32_t> offsets(register_count);
  for (uint32_t number = 0; number < register_count; ++number) {
    if (number < kSpecialCount) {
      offsets[number] = number * kNarrowRow;
    } else if (lifetimes[number].first != kNone) {
      born[lifetimes[number].first].push_back(number);
      dead[lifetimes[number].last].push_back(number);
    }
  }
  // Rows never change width: diverged lanes hold different registers in one row at the same time.
  std::vector<uint32_t> free_narrow;
  std::vector<uint32_t> free_wide;
  program.register_count = register_count;
  program.register_bytes = kSpecialCount * kNarrowRow;
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    for (const uint32_t number : born[pc]) {
      std::vector<uint32_t>& rows = lifetimes[number].wide ? free_wide : free_narrow;
      if (rows.empty()) {
        rows.push_back(program.register_bytes);
        program.register_bytes += lifetimes[number].wide ? kWideRow : kNarrowRow;
      }
      offsets[number] = rows.back();
      rows.pop_back();
    }
    for (const uint32_t number : dead[pc]) {
      (lifetimes[number].wide ? free_wide : free_narrow).push_back(offsets[number]);
    }
    for_each_register(program.code[pc], [&](Operand& operand, bool) {
      operand.number = std::exchange(operand.offset, offsets[operand.offset]);
    });
  }
}

}  // namespace sim
