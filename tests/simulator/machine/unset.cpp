// The long way: an instruction with an unset source, or an access while memory holds an unset value.
#include "machine/unset.hpp"

#include "machine/memory_system.hpp"

namespace sim {
namespace {

// The lanes in which an operand is set, and holds `value`.
uint32_t known_to_be(const Warp& warp, const Operand& operand, uint64_t value) {
  uint32_t lanes = 0;
  for (const uint32_t lane : Lanes(~unset_lanes(warp, operand)))
    lanes |= warp.get(operand, lane) == value ? 1U << lane : 0;
  return lanes;
}

// `any` has the lanes in which some source is unset.
uint32_t unset_results(const Warp& warp, const Instruction& instruction, uint32_t any) {
  const Operand* sources = &instruction.operands[instruction.destinations];
  switch (instruction.dependence) {
    case Dependence::on_chosen:
      return any & ~(known_to_be(warp, sources[2], 1) & ~unset_lanes(warp, sources[0])) &
             ~(known_to_be(warp, sources[2], 0) & ~unset_lanes(warp, sources[1]));
    case Dependence::unless_zero:
      return any & ~known_to_be(warp, sources[0], 0) & ~known_to_be(warp, sources[1], 0);
    case Dependence::unless_true:
      return any & ~known_to_be(warp, sources[0], 1) & ~known_to_be(warp, sources[1], 1);
    case Dependence::in_parts:
      for (int index = 0; index < instruction.operand_count - instruction.destinations; ++index) {
        // A constant after the first two sources says where the parts go.
        if (index < 2 || sources[index].bank == Bank::registers) any &= unset_lanes(warp, sources[index]);
      }
      return any;
    default:
      return any;
  }
}

uint32_t global_lanes(const Warp& warp, const Instruction& instruction, uint32_t lanes) {
  if (instruction.space != Space::generic) return instruction.space == Space::global ? lanes : 0;
  uint32_t global = 0;
  for (const uint32_t lane : Lanes(lanes))
    global |= warp.get(instruction.operands[0], lane) >> kWindowShift == 0 ? 1U << lane : 0;
  return global;
}

}  // namespace

void refuse_unset(uint32_t lanes, const char* use) {
  throw ThreadFault(CUDA_ERROR_LAUNCH_FAILED, first_lane(lanes),
                    text("unset register: a value that comes from a register which nothing wrote ", use));
}

void UnsetTracker::run_on_unset(Warp& warp, const Instruction& instruction, uint32_t lanes, uint32_t unset) {
  if (instruction.dependence == Dependence::on_other_lane) return instruction.run(warp, instruction, lanes);
  unset = unset_results(warp, instruction, unset);
  instruction.run(warp, instruction, lanes);
  for (int index = 0; index < instruction.destinations; ++index)
    mark_unset(warp, instruction.operands[index], lanes, unset);
}

void UnsetTracker::run_access(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const int address = instruction.destinations;
  require_set(warp, instruction.operands[address], lanes, "decides an address");
  if (address == 0) return run_store(warp, instruction, lanes);
  if (address + 1 == instruction.operand_count) return run_load(warp, instruction, lanes);

  for (int index = address + 1; index < instruction.operand_count; ++index)
    require_set(warp, instruction.operands[index], lanes, "is an atomic's operand");
  run_load(warp, instruction, lanes);
  for (const uint32_t lane : Lanes(lanes)) {
    for (uint32_t byte = 0; byte < instruction.access_bytes; ++byte)
      bytes_.erase(warp.memory->places()[lane] + byte);
  }
}

void UnsetTracker::run_load(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  instruction.run(warp, instruction, lanes);
  const uint32_t size = instruction.access_bytes / instruction.destinations;
  for (uint32_t element = 0; element < instruction.destinations; ++element) {
    uint32_t unset = 0;
    for (const uint32_t lane : Lanes(lanes)) {
      const std::byte* first = warp.memory->places()[lane] + size_t{element} * size;
      uint32_t count = 0;
      while (count < size && bytes_.count(first + count) != 0) ++count;
      unset |= count == size ? 1U << lane : 0;
    }
    mark_unset(warp, instruction.operands[element], lanes, unset);
  }
}

void UnsetTracker::run_store(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const Operand* values = &instruction.operands[1];
  const uint32_t elements = instruction.operand_count - 1;
  const uint32_t global = global_lanes(warp, instruction, lanes);
  uint32_t wholly_unset = global;
  for (uint32_t element = 0; element < elements; ++element)
    wholly_unset &= unset_lanes(warp, values[element]);
  if (wholly_unset != 0) refuse_unset(wholly_unset, "is stored to global memory");

  instruction.run(warp, instruction, lanes);
  const uint32_t size = instruction.access_bytes / elements;
  for (const uint32_t lane : Lanes(lanes)) {
    for (uint32_t byte = 0; byte < instruction.access_bytes; ++byte) {
      std::byte* place = warp.memory->places()[lane] + byte;
      if (!has_lane(unset_lanes(warp, values[byte / size]), lane)) {
        bytes_.erase(place);
      } else if (has_lane(global, lane)) {
        *place = std::byte{0xff};  // It may be padding. If it is a result, a test finds a NaN.
      } else {
        bytes_.insert(place);
      }
    }
  }
}

}  // namespace sim
