// Instructions in which threads meet: barriers, shuffles, votes and reductions. The scheduler does the
// waiting, so when a handler runs, every live lane that its mask names is there.
#include <algorithm>

#include "instructions/decoder.hpp"
#include "machine/unset.hpp"

namespace sim {
namespace {

const Operand& source(const Instruction& instruction, int index) {
  return instruction.operands[instruction.destinations + index];
}

uint32_t members(const Warp& warp, const Instruction& instruction, uint32_t lane) {
  return warp.get<uint32_t>(instruction.operands[instruction.operand_count - 1], lane) & warp.live;
}

enum class Shuffle : uint8_t { up, down, butterfly, index };

// Destinations: the value, and whether its lane was in range. Sources: value, lane, clamp and segment, mask.
void shuffle(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const auto kind = static_cast<Shuffle>(instruction.mode);
  const uint32_t* values = warp.row<uint32_t>(source(instruction, 0));
  uint32_t results[kLanes] = {};
  uint32_t in_range[kLanes] = {};
  const uint32_t unset_values = unset_lanes(warp, source(instruction, 0));
  uint32_t unset = 0;
  for (const uint32_t lane : Lanes(lanes)) {
    const uint32_t amount = warp.get<uint32_t>(source(instruction, 1), lane) % kLanes;
    const auto control = warp.get<uint32_t>(source(instruction, 2), lane);
    const uint32_t segment = (control >> 8) % kLanes;
    const auto limit = static_cast<int>((lane & segment) | (control % kLanes & ~segment));
    const uint32_t choices[] = {lane - amount, lane + amount, lane ^ amount,
                                (lane & segment) | (amount & ~segment)};
    const auto wanted = static_cast<int>(choices[instruction.mode]);
    in_range[lane] = (kind == Shuffle::up ? wanted >= limit : wanted <= limit) ? 1 : 0;
    const uint32_t from = in_range[lane] != 0 ? wanted : lane;
    if (!has_lane(members(warp, instruction, lane), from)) {
      throw ThreadFault(
          CUDA_ERROR_ILLEGAL_INSTRUCTION, lane,
          text("shuffle from an absent lane: lane ", from, " has exited or is not in the mask"));
    }
    results[lane] = values[from];
    unset |= (unset_values >> from & 1) << lane;
  }
  warp.write(instruction.operands[0], results, lanes);
  warp.write(instruction.operands[1], in_range, lanes);
  mark_unset(warp, instruction.operands[0], lanes, unset);
  mark_unset(warp, instruction.operands[1], lanes, 0);
  ++warp.counts->shuffles;
}

enum class Vote : uint8_t { all, any, uniform, ballot };

void vote(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const uint32_t ayes = warp.where(source(instruction, 0));
  for (const uint32_t lane : Lanes(lanes)) {
    const uint32_t voters = members(warp, instruction, lane);
    const uint32_t ballot = ayes & voters;
    const bool outcomes[] = {ballot == voters, ballot != 0, ballot == voters || ballot == 0};
    const bool is_ballot = static_cast<Vote>(instruction.mode) == Vote::ballot;
    warp.set(instruction.operands[0], lane,
             is_ballot ? ballot : static_cast<uint32_t>(outcomes[instruction.mode]));
  }
}

void reduce(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const Operand& values = source(instruction, 0);
  const auto value = [&](uint32_t lane) -> int64_t {
    return is_signed(values.type) ? int64_t{warp.get<int32_t>(values, lane)}
                                  : warp.get<uint32_t>(values, lane);
  };
  uint32_t results[kLanes] = {};
  for (const uint32_t lane : Lanes(lanes)) {
    int64_t total = value(lane);
    for (const uint32_t other : Lanes(members(warp, instruction, lane) & ~(1U << lane))) {
      const int64_t next = value(other);
      const int64_t choices[] = {total + next, std::min(total, next), std::max(total, next),
                                 total & next, total | next,          total ^ next};
      total = choices[instruction.mode];
    }
    results[lane] = static_cast<uint32_t>(total);
  }
  warp.write(instruction.operands[0], results, lanes);
}

void match_any(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  uint32_t results[kLanes] = {};
  for (const uint32_t lane : Lanes(lanes)) {
    for (const uint32_t other : Lanes(members(warp, instruction, lane))) {
      if (warp.get(source(instruction, 0), other) == warp.get(source(instruction, 0), lane)) {
        results[lane] |= 1U << other;
      }
    }
  }
  warp.write(instruction.operands[0], results, lanes);
}

void active_mask(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  for (const uint32_t lane : Lanes(lanes)) warp.set(instruction.operands[0], lane, lanes);
}

void nothing(Warp& /*warp*/, const Instruction& /*instruction*/, uint32_t /*lanes*/) {}

void decode_barrier(Decoder& d) {
  if (d.take("warp") && d.take("sync")) {
    d.emit(nullptr, {}, {d.operand(0, Type::b32)}).flow = Flow::warp_barrier;
    return;
  }
  d.take("cta");
  d.take("aligned");
  if (d.take("sync")) {
    if (d.argument_count() != 1) throw Unknown();  // With a count, it is for a part of the block.
    d.emit(nullptr, {}, {}).flow = Flow::block_barrier;
    return;
  }
  const int reduction = d.take_one_of({"popc", "and", "or"});
  if (!d.take("red") || reduction < 0 || d.argument_count() != 3) throw Unknown();
  Instruction& barrier = d.emit(nullptr, {d.operand(0, d.take_type())}, {d.operand(2, Type::pred)});
  barrier.flow = Flow::block_barrier;
  barrier.mode = static_cast<uint8_t>(reduction);
}

Instruction& emit_collective(Decoder& d, Handler run, int mode, const std::vector<Operand>& destinations,
                             Type type) {
  if (mode < 0 || !d.take("sync")) throw Unknown();
  std::vector<Operand> sources = {d.operand(1, type)};
  for (size_t index = 2; index < d.argument_count(); ++index) sources.push_back(d.operand(index, Type::b32));
  Instruction& instruction = d.emit(run, destinations, sources);
  instruction.flow = Flow::warp_collective;
  instruction.mode = static_cast<uint8_t>(mode);
  return instruction;
}

}  // namespace

bool decode_collective(Decoder& d) {
  if (d.is("bar") || d.is("barrier")) {
    decode_barrier(d);
  } else if (d.is("shfl")) {
    const std::vector<Argument> results = d.items(0);
    const Operand in_range = results.size() > 1 ? d.operand(results[1], Type::pred) : d.temporary(Type::pred);
    emit_collective(d, shuffle, d.take_one_of({"up", "down", "bfly", "idx"}),
                    {d.operand(results[0], Type::b32), in_range}, d.take_type())
        .dependence = Dependence::on_other_lane;
  } else if (d.is("vote")) {
    emit_collective(d, vote, d.take_one_of({"all", "any", "uni", "ballot"}), {d.operand(0, d.take_type())},
                    Type::pred);
  } else if (d.is("redux") && !d.has_float_type()) {
    emit_collective(d, reduce, d.take_one_of({"add", "min", "max", "and", "or", "xor"}),
                    {d.operand(0, Type::b32)}, d.take_type());
  } else if (d.is("match")) {
    emit_collective(d, match_any, d.take_one_of({"any"}), {d.operand(0, Type::b32)}, d.take_type());
  } else if (d.is("activemask")) {
    d.emit(active_mask, {d.operand(0, d.take_type())}, {});
  } else if (d.is("membar") || d.is("fence") || d.is("nanosleep") || d.is("prefetch") ||
             d.is("griddepcontrol")) {
    // Memory here is sequentially consistent and has no caches, and kernels never overlap.
    d.drop_modifiers_starting("");
    d.emit(nothing, {}, {});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
