// Follows unset values: those of registers that nothing has written, and whatever is computed from them.
//
// Compilers move, select, pack and store such values freely, as padding or as results that this path does not
// use. So one is a fault only where it decides an address, a branch or what lanes do together, or is all that
// a thread stores to global memory. A word counts as set if any part of it is.
#pragma once

#include <unordered_set>

#include "machine/warp.hpp"

namespace sim {

inline uint32_t unset_lanes(const Warp& warp, const Operand& operand) { return warp.unset[operand.number]; }

// Gives `lanes` of an operand the state that they have in `unset`.
inline void mark_unset(Warp& warp, const Operand& operand, uint32_t lanes, uint32_t unset) {
  warp.unset[operand.number] = (warp.unset[operand.number] & ~lanes) | (unset & lanes);
}

// `use` completes "an unset register ...".
[[noreturn]] void refuse_unset(uint32_t lanes, const char* use);

inline void require_set(const Warp& warp, const Operand& operand, uint32_t lanes, const char* use) {
  if (const uint32_t unset = unset_lanes(warp, operand) & lanes; unset != 0) refuse_unset(unset, use);
}

// Runs instructions, for one block at a time.
class UnsetTracker {
 public:
  void start_block() { bytes_.clear(); }

  // Nearly every instruction has only set sources, and takes the short way.
  void run(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    uint32_t unset = 0;
    for (int index = instruction.destinations; index < instruction.operand_count; ++index)
      unset |= unset_lanes(warp, instruction.operands[index]);
    if (instruction.access_bytes != 0 && ((unset & lanes) != 0 || !bytes_.empty()))
      return run_access(warp, instruction, lanes);
    if ((unset & lanes) != 0) return run_on_unset(warp, instruction, lanes, unset);
    instruction.run(warp, instruction, lanes);
    for (int index = 0; index < instruction.destinations; ++index)
      mark_unset(warp, instruction.operands[index], lanes, 0);
  }

 private:
  static void run_on_unset(Warp& warp, const Instruction& instruction, uint32_t lanes, uint32_t unset);
  void run_access(Warp& warp, const Instruction& instruction, uint32_t lanes);
  void run_load(Warp& warp, const Instruction& instruction, uint32_t lanes);
  void run_store(Warp& warp, const Instruction& instruction, uint32_t lanes);

  std::unordered_set<const std::byte*> bytes_;  // Of shared and local memory, those that hold unset values.
};

}  // namespace sim
