// The decoder's own machinery, and the instructions that only move bits: mov, selp and cvta.
#include "instructions/decoder.hpp"

#include <algorithm>

#include "fault.hpp"
#include "instructions/cost.hpp"

namespace sim {
namespace {

template <class T>
T copy(T a) {
  return a;
}

template <class T>
T select(T a, T b, uint32_t first) {
  const T mask = T{0} - first;
  return (a & mask) | (b & ~mask);
}

uint32_t negate(uint32_t predicate) { return predicate ^ 1; }
uint64_t enter_window(uint64_t address, uint64_t window) { return address + window; }
uint64_t leave_window(uint64_t address, uint64_t window) { return address - window; }
uint32_t in_window(uint64_t address, uint64_t window) {
  return (address ^ window) >> kWindowShift == 0 ? 1 : 0;
}

// For both, `mode` is the width of a part in bits.
void pack(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const uint64_t part_mask = (uint64_t{1} << instruction.mode) - 1;
  for (const uint32_t lane : Lanes(lanes)) {
    uint64_t whole = 0;
    for (int part = instruction.operand_count - 1; part > 0; --part) {
      whole = whole << instruction.mode | (warp.get(instruction.operands[part], lane) & part_mask);
    }
    warp.set(instruction.operands[0], lane, whole);
  }
}

void unpack(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const uint64_t part_mask = (uint64_t{1} << instruction.mode) - 1;
  for (const uint32_t lane : Lanes(lanes)) {
    uint64_t whole = warp.get(instruction.operands[instruction.destinations], lane);
    for (int part = 0; part < instruction.destinations; ++part, whole >>= instruction.mode) {
      warp.set(instruction.operands[part], lane, whole & part_mask);
    }
  }
}

void refuse(Warp& /*warp*/, const Instruction& /*instruction*/, uint32_t lanes) {
  throw ThreadFault(CUDA_ERROR_ILLEGAL_INSTRUCTION, first_lane(lanes),
                    "unknown instruction: the simulator does not implement it");
}

void decode_mov(Decoder& decoder) {
  const Type type = decoder.take_type();
  const bool unpacks = decoder.argument(0).kind == Argument::Kind::list;
  if (!unpacks && decoder.argument(1).kind != Argument::Kind::list) {
    const Operand to = decoder.operand(0, type);
    const Operand from = decoder.operand(1, type);
    to.wide ? decoder.compute<copy<uint64_t>>(to, {from}) : decoder.compute<copy<uint32_t>>(to, {from});
    return;
  }
  std::vector<Operand> parts;
  for (const Argument& item : decoder.items(unpacks ? 0 : 1))
    parts.push_back(decoder.operand(item, Type::b32));
  if (parts.size() < 2) throw Unknown();
  const Operand whole = decoder.operand(unpacks ? 1 : 0, type);
  Instruction& instruction =
      unpacks ? decoder.emit(unpack, parts, {whole}) : decoder.emit(pack, {whole}, parts);
  instruction.mode = static_cast<uint8_t>(bits_of(type) / parts.size());
  if (!unpacks) instruction.dependence = Dependence::in_parts;
}

}  // namespace

bool decode_move(Decoder& decoder) {
  if (decoder.is("mov")) {
    decode_mov(decoder);
  } else if (decoder.is("selp")) {
    const bool wide = bytes_of(decoder.take_type()) == 8;
    (wide ? decoder.map<select<uint64_t>>() : decoder.map<select<uint32_t>>()).dependence =
        Dependence::on_chosen;
  } else if (decoder.is("cvta")) {
    const Operand window = decoder.constant(window_of(decoder.take_space()), decoder.take_type());
    decoder.take("to") ? decoder.map<leave_window>({window}) : decoder.map<enter_window>({window});
  } else if (decoder.is("isspacep")) {
    decoder.map<in_window>({decoder.constant(window_of(decoder.take_space()), Type::b64)});
  } else {
    return false;
  }
  return true;
}

void Decoder::begin(Statement statement) {
  statement_ = std::move(statement);
  statement_start_ = program_.code.size();
  cost_ = cost_of(statement_);
}

void Decoder::decode(Statement statement) {
  begin(std::move(statement));
  const bool known = decode_move(*this) || decode_memory(*this) || decode_collective(*this) ||
                     decode_conversion(*this) || decode_comparison(*this) ||
                     (has_float_type() ? decode_float(*this) : decode_integer(*this));
  if (!known || has_modifiers()) throw Unknown();
}

void Decoder::emit_unknown() {
  program_.code.resize(statement_start_);
  emit(refuse, {}, {});
}

bool Decoder::take(std::string_view modifier) {
  auto& modifiers = statement_.modifiers;
  const auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
  if (found == modifiers.end()) return false;
  modifiers.erase(found);
  return true;
}

int Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  int position = 0;
  for (const std::string_view choice : choices) {
    if (take(choice)) return position;
    ++position;
  }
  return -1;
}

Type Decoder::take_type() {
  for (const std::string_view modifier : statement_.modifiers) {
    if (const auto type = type_named(modifier); type && take(modifier)) return *type;
  }
  throw Unknown();
}

Space Decoder::take_space() {
  for (const std::string_view modifier : statement_.modifiers) {
    if (const auto space = space_named(modifier); space && take(modifier)) return *space;
  }
  return Space::generic;
}

void Decoder::drop_modifiers_starting(std::string_view prefix) {
  auto& modifiers = statement_.modifiers;
  const auto matches = [&](std::string_view modifier) { return modifier.substr(0, prefix.size()) == prefix; };
  modifiers.erase(std::remove_if(modifiers.begin(), modifiers.end(), matches), modifiers.end());
}

bool Decoder::has_float_type() const {
  return std::any_of(statement_.modifiers.begin(), statement_.modifiers.end(), [](std::string_view modifier) {
    return is_float(type_named(modifier).value_or(Type::b8));
  });
}

const Argument& Decoder::argument(size_t index) const {
  if (index >= argument_count()) throw Unknown();
  return statement_.arguments[index];
}

std::vector<Argument> Decoder::items(size_t index) const {
  const Argument& whole = argument(index);
  return whole.kind == Argument::Kind::list ? whole.items : std::vector<Argument>{whole};
}

Operand Decoder::operand(const Argument& argument, Type type) {
  if (argument.kind == Argument::Kind::value) return constant(argument.value.as(type), type);
  if (argument.kind == Argument::Kind::sink) return temporary(type);
  if (argument.kind == Argument::Kind::list || argument.value.bits != 0) throw Unknown();
  const Operand named{argument.number, Bank::registers, type, argument.wide};
  if (!argument.negated) return named;
  const Operand opposite = temporary(Type::pred);
  compute<negate>(opposite, {named});
  return opposite;
}

Operand Decoder::constant(uint64_t bits, Type type) {
  const bool wide = bytes_of(type) == 8;
  const uint64_t word = wide ? bits : (bits & 0xffffffff) * 0x100000001;
  const auto [entry, added] = constant_offsets_.try_emplace({word, wide}, program_.constants.size() * 8);
  if (added) program_.constants.insert(program_.constants.end(), wide ? kLanes : kLanes / 2, word);
  return {entry->second, Bank::constants, type, wide};
}

Instruction& Decoder::emit(Handler run, const std::vector<Operand>& destinations,
                           const std::vector<Operand>& sources) {
  if (destinations.size() + sources.size() > Instruction::kMaxOperands) throw Unknown();
  Instruction instruction;
  instruction.run = run;
  instruction.guard = statement_.guard;
  instruction.predicate = statement_.predicate;
  instruction.line = statement_.line;
  instruction.counted = program_.code.size() == statement_start_;
  if (instruction.counted) instruction.cost = cost_;
  instruction.destinations = static_cast<uint8_t>(destinations.size());
  for (const Operand& destination : destinations) {
    if (destination.bank != Bank::registers) throw Unknown();
    instruction.operands[instruction.operand_count++] = destination;
  }
  for (const Operand& source : sources) instruction.operands[instruction.operand_count++] = source;
  return program_.code.emplace_back(instruction);
}

Instruction& Decoder::emit_checked(Handler run, Operand result, Type result_type,
                                   const std::vector<Operand>& sources, const Type* source_types,
                                   size_t arity) {
  if (sources.size() != arity || result.wide != (bytes_of(result_type) == 8)) throw Unknown();
  for (size_t index = 0; index < arity; ++index) {
    if (sources[index].wide != (bytes_of(source_types[index]) == 8)) throw Unknown();
  }
  return emit(run, {result}, sources);
}

Instruction& Decoder::emit_arguments(Handler run, Type result_type, const Type* source_types, size_t arity,
                                     std::initializer_list<Operand> extras) {
  if (argument_count() + extras.size() != arity + 1) throw Unknown();
  std::vector<Operand> sources;
  for (size_t index = 1; index < argument_count(); ++index) {
    sources.push_back(operand(index, source_types[index - 1]));
  }
  sources.insert(sources.end(), extras);
  return emit_checked(run, operand(0, result_type), result_type, sources, source_types, arity);
}

}  // namespace sim
