// The rules are those that the machine code of ptxas 13.0 shows. It fuses a product if every use of it is a
// sum or a difference in its own basic block. Of two such products in one sum, it fuses the left.
#include "ptx/peephole.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "instructions/decoder.hpp"

namespace sim {
namespace {

void copy_elements(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  for (int element = 0; element < instruction.destinations; ++element) {
    const Operand& from = instruction.operands[instruction.destinations + element];
    for (const uint32_t lane : Lanes(lanes))
      warp.set(instruction.operands[element], lane, warp.get(from, lane));
  }
}

class Peephole {
 public:
  Peephole(Program& program, uint32_t register_count)
      : code_(program.code), block_of_(basic_blocks(program)), writer_(register_count, kNone) {
    for (uint32_t pc = 0; pc < code_.size(); ++pc) {
      for (int index = 0; index < code_[pc].destinations; ++index) {
        uint32_t& writer = writer_[code_[pc].operands[index].offset];
        writer = writer == kNone ? pc : kSeveral;
      }
    }
  }

  void reuse_loads() {
    std::map<std::tuple<uint32_t, uint32_t, int64_t, Type, uint8_t>, uint32_t> first_loads;
    for (uint32_t pc = 0; pc < code_.size(); ++pc) {
      Instruction& load = code_[pc];
      if (load.ordering != Ordering::noncoherent || load.guard != Guard::none) continue;
      const uint8_t count = load.destinations;
      const Operand& address = load.operands[count];
      if (address.bank != Bank::registers || 2 * count > Instruction::kMaxOperands) continue;
      const uint32_t first =
          first_loads
              .try_emplace({block_of_[pc], address.offset, load.immediate, load.operands[0].type, count}, pc)
              .first->second;
      if (first == pc || !keeps_operands(first, pc)) continue;
      Instruction copy;
      copy.run = copy_elements;
      copy.line = load.line;
      copy.destinations = count;
      copy.operand_count = 2 * count;
      std::copy_n(load.operands.begin(), count, copy.operands.begin());
      std::copy_n(code_[first].operands.begin(), count, copy.operands.begin() + count);
      load = copy;
    }
  }

  void fuse_products(bool fuse) {
    std::vector<bool> fused(code_.size(), true);  // By product.
    for_each_use([&](uint32_t product, uint32_t pc, int /*index*/) {
      const bool sums = code_[pc].term == Term::sum || code_[pc].term == Term::difference;
      if (!sums || !keeps_operands(product, pc)) fused[product] = false;
    });
    for_each_use([&](uint32_t product, uint32_t pc, int index) {
      const uint32_t left = product_in(code_[pc].operands[1]);
      if (index == 2 && left != kNone && fused[left]) fused[product] = false;
    });
    for_each_use([&](uint32_t product, uint32_t pc, int index) {
      if (!fused[product]) return;
      code_[product].cost = {};
      if (fuse) fuse_product(code_[pc], index, code_[product]);
    });
  }

 private:
  static constexpr uint32_t kNone = ~0U;
  static constexpr uint32_t kSeveral = kNone - 1;

  // The product that alone writes an operand, or kNone.
  [[nodiscard]] uint32_t product_in(const Operand& operand) const {
    const uint32_t writer = operand.bank == Bank::registers ? writer_[operand.offset] : kNone;
    return writer < code_.size() && code_[writer].term == Term::product ? writer : kNone;
  }

  // Calls visit(product, pc, index) for each source that is a product.
  template <class Visit>
  void for_each_use(Visit visit) {
    for (uint32_t pc = 0; pc < code_.size(); ++pc) {
      const Instruction user = code_[pc];  // The visit may rewrite it.
      for (int index = user.destinations; index < user.operand_count; ++index) {
        if (const uint32_t product = product_in(user.operands[index]); product != kNone)
          visit(product, pc, index);
      }
    }
  }

  // Whether `later` follows `earlier` in its block, and finds all its operands as that read or wrote them.
  [[nodiscard]] bool keeps_operands(uint32_t earlier, uint32_t later) const {
    const Instruction& instruction = code_[earlier];
    if (earlier >= later || block_of_[earlier] != block_of_[later] || instruction.guard != Guard::none)
      return false;
    for (int index = 0; index < instruction.operand_count; ++index) {
      const Operand& operand = instruction.operands[index];
      if (operand.bank != Bank::registers) continue;
      const uint32_t from = index < instruction.destinations ? earlier + 1 : earlier;
      if (is_written(operand.offset, from, later)) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_written(uint32_t number, uint32_t from, uint32_t to) const {
    if (writer_[number] != kSeveral) return writer_[number] >= from && writer_[number] < to;
    for (uint32_t pc = from; pc < to; ++pc) {
      for (int index = 0; index < code_[pc].destinations; ++index) {
        if (code_[pc].operands[index].offset == number) return true;
      }
    }
    return false;
  }

  std::vector<Instruction>& code_;
  std::vector<uint32_t> block_of_;
  std::vector<uint32_t> writer_;  // By register: the instruction that writes it, kNone or kSeveral.
};

}  // namespace

void imitate_ptxas(Program& program, uint32_t register_count, bool fuse) {
  Peephole peephole(program, register_count);
  peephole.reuse_loads();
  peephole.fuse_products(fuse);
}

}  // namespace sim
