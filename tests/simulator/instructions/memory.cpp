// Loads, stores and atomics. The memory system checks each request and says where its bytes are; the
// handlers here only move them. An instruction's address is its first source.
#include <algorithm>
#include <cmath>

#include "instructions/decoder.hpp"
#include "machine/memory_system.hpp"

namespace sim {
namespace {

template <class Value, class Register>
void gather(Register* row, const Places& places, size_t offset, uint32_t lanes) {
  for (const uint32_t lane : Lanes(lanes)) {
    Value value;
    std::memcpy(&value, places[lane] + offset, sizeof value);
    row[lane] = static_cast<Register>(value);
  }
}

template <class Value, class Register>
void scatter(const Register* row, const Places& places, size_t offset, uint32_t lanes) {
  for (const uint32_t lane : Lanes(lanes)) {
    const auto value = static_cast<Value>(row[lane]);
    std::memcpy(places[lane] + offset, &value, sizeof value);
  }
}

template <class Value>
void load(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const Places& places = warp.memory->locate(warp, instruction, lanes, Access::read);
  for (size_t element = 0; element < instruction.destinations; ++element) {
    const Operand& to = instruction.operands[element];
    to.wide ? gather<Value>(warp.row<uint64_t>(to), places, element * sizeof(Value), lanes)
            : gather<Value>(warp.row<uint32_t>(to), places, element * sizeof(Value), lanes);
  }
}

template <class Value>
void store(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const Places& places = warp.memory->locate(warp, instruction, lanes, Access::write);
  for (size_t element = 0; element + 1 < instruction.operand_count; ++element) {
    const Operand& from = instruction.operands[element + 1];
    from.wide ? scatter<Value>(warp.row<uint64_t>(from), places, element * sizeof(Value), lanes)
              : scatter<Value>(warp.row<uint32_t>(from), places, element * sizeof(Value), lanes);
  }
}

// Picks from handlers for 1, 2, 4 and 8 bytes.
Handler by_size(Type type, const std::array<Handler, 4>& handlers) {
  return handlers[first_lane(bytes_of(type))];
}

enum class Atomic : uint8_t {
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_swap,
  increment,
  decrement
};

template <class T>
T updated(Atomic operation, T old, T b, T c) {
  if constexpr (std::is_same_v<T, float>) {
    const auto flush = [](float x) {
      return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
    };
    return flush(flush(old) + flush(b));
  } else if constexpr (std::is_same_v<T, double>) {
    return old + b;
  } else {
    const auto plus = [&](T step) { return static_cast<T>(to_bits(old) + to_bits(step)); };
    const T choices[] = {plus(b),
                         std::min(old, b),
                         std::max(old, b),
                         static_cast<T>(old & b),
                         static_cast<T>(old | b),
                         static_cast<T>(old ^ b),
                         b,
                         old == b ? c : old,
                         old >= b ? T{0} : plus(1),
                         old == 0 || old > b ? b : plus(static_cast<T>(-1))};
    return choices[static_cast<int>(operation)];
  }
}

template <class T>
void atomic(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  const Places& places = warp.memory->locate(warp, instruction, lanes, Access::update);
  for (const uint32_t lane : Lanes(lanes)) {
    T old;
    std::memcpy(&old, places[lane], sizeof old);
    const T next =
        updated(static_cast<Atomic>(instruction.mode), old, warp.get<T>(instruction.operands[2], lane),
                warp.get<T>(instruction.operands[instruction.operand_count - 1], lane));
    std::memcpy(places[lane], &next, sizeof next);
    warp.set(instruction.operands[0], lane, to_bits(old));
  }
}

Handler atomic_handler(Type type) {
  if (type == Type::f32) return atomic<float>;
  if (type == Type::f64) return atomic<double>;
  if (is_float(type)) throw Unknown();
  if (is_signed(type)) return bytes_of(type) == 8 ? atomic<int64_t> : atomic<int32_t>;
  return by_size(type, {atomic<uint8_t>, atomic<uint16_t>, atomic<uint32_t>, atomic<uint64_t>});
}

Ordering take_ordering(Decoder& d, Space space) {
  d.take("weak");
  d.take_one_of({"cta", "cluster", "gpu", "sys"});
  d.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.drop_modifiers_starting("L1::");
  d.drop_modifiers_starting("L2::");
  if (d.take("nc") || d.is("ldu")) return Ordering::noncoherent;
  // Volatile shared memory is the old way to do without a warp barrier, and is unsound since sm_70.
  if (d.take("volatile")) return space == Space::shared ? Ordering::weak : Ordering::strong;
  const bool ordered = d.take_one_of({"relaxed", "acquire", "release", "acq_rel"}) >= 0;
  return ordered || d.is("atom") || d.is("red") ? Ordering::strong : Ordering::weak;
}

Instruction& emit_access(Decoder& d, Handler run, const std::vector<Operand>& destinations, Argument address,
                         std::vector<Operand> values, size_t bytes) {
  Space space = d.take_space();
  if (space == Space::generic || address.space == Space::call_parameter) {
    space = address.space;  // A variable's name says which space it is in.
  }
  const auto offset = static_cast<int64_t>(std::exchange(address.value.bits, 0));
  values.insert(values.begin(), d.operand(address, Type::b64));
  Instruction& instruction = d.emit(run, destinations, values);
  instruction.space = space;
  instruction.ordering = take_ordering(d, space);
  instruction.immediate = offset;
  instruction.access_bytes = static_cast<uint32_t>(bytes);
  Program& program = d.program();
  if (space == Space::shared || space == Space::generic) {
    program.shared_grain = std::min(program.shared_grain, instruction.access_bytes);
  }
  if (space == Space::global || space == Space::generic) {
    program.global_grain = std::min(program.global_grain, instruction.access_bytes);
  }
  return instruction;
}

std::vector<Operand> take_elements(Decoder& d, size_t index, Type type) {
  d.take_one_of({"v2", "v4", "v8"});
  std::vector<Operand> elements;
  for (const Argument& item : d.items(index)) elements.push_back(d.operand(item, type));
  return elements;
}

void decode_atomic(Decoder& d) {
  const Type type = d.take_type();
  const int operation = d.take_one_of({"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"});
  if (operation < 0 || (is_float(type) && operation != 0)) throw Unknown();
  const size_t address = d.is("atom") ? 1 : 0;
  std::vector<Operand> values = {d.operand(address + 1, type)};
  if (static_cast<Atomic>(operation) == Atomic::compare_swap) values.push_back(d.operand(address + 2, type));
  const Operand old = d.is("atom") ? d.operand(0, type) : d.temporary(type);
  emit_access(d, atomic_handler(type), {old}, d.argument(address), values, bytes_of(type)).mode =
      static_cast<uint8_t>(operation);
}

void start_copy(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  store<uint32_t>(warp, instruction, lanes);
  warp.copying |= lanes;
}

void await_copies(Warp& warp, const Instruction& /*instruction*/, uint32_t lanes) { warp.copying &= ~lanes; }

// cp.async, of 16 bytes: a load and a store. The thread must then wait before it reads shared memory or meets
// a barrier.
void decode_async_copy(Decoder& d) {
  if (d.take("wait_all")) {
    d.emit(await_copies, {}, {});
    return;
  }
  if (!d.take("shared") || !d.take("cg") || d.argument_count() != 3 || d.argument(2).value.bits != 16)
    throw Unknown();
  std::vector<Operand> words(4);
  for (Operand& word : words) word = d.temporary(Type::b32);
  emit_access(d, load<uint32_t>, words, d.argument(1), {}, 16).ordering = Ordering::asynchronous;
  Instruction& landing = emit_access(d, start_copy, {}, d.argument(0), words, 16);
  landing.space = Space::shared;
  landing.ordering = Ordering::asynchronous;
}

}  // namespace

bool decode_memory(Decoder& d) {
  if (d.is("ld") || d.is("ldu")) {
    const Type type = d.take_type();
    const std::vector<Operand> elements = take_elements(d, 0, type);
    const Handler run = is_signed(type)
                            ? by_size(type, {load<int8_t>, load<int16_t>, load<int32_t>, load<uint64_t>})
                            : by_size(type, {load<uint8_t>, load<uint16_t>, load<uint32_t>, load<uint64_t>});
    emit_access(d, run, elements, d.argument(1), {}, elements.size() * bytes_of(type));
  } else if (d.is("st")) {
    const Type type = d.take_type();
    const std::vector<Operand> elements = take_elements(d, 1, type);
    const Handler run = by_size(type, {store<uint8_t>, store<uint16_t>, store<uint32_t>, store<uint64_t>});
    emit_access(d, run, {}, d.argument(0), elements, elements.size() * bytes_of(type));
  } else if (d.is("atom") || d.is("red")) {
    decode_atomic(d);
  } else if (d.is("cp") && d.take("async")) {
    decode_async_copy(d);
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
