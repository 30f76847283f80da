// Turns one PTX statement into instructions. A family's decoder takes the modifiers that it understands; if
// any is left over, the statement is unknown, so nothing is ever run with part of its meaning ignored.
#pragma once

#include <exception>
#include <initializer_list>
#include <map>
#include <utility>

#include "machine/warp.hpp"
#include "ptx/syntax.hpp"

namespace sim {

// Thrown for a statement that the simulator cannot run. It becomes a fault if a thread gets there.
struct Unknown : std::exception {};

// An operand as written, with its names resolved. In an address, a register and a value add up.
struct Argument {
  enum class Kind : uint8_t { value, reg, sink, list };
  Kind kind = Kind::value;
  bool wide = false;
  bool negated = false;
  uint32_t number = 0;
  Literal value;
  Space space = Space::generic;  // Of the variable whose address the value is.
  std::vector<Argument> items;   // {a, b} or a|b.
};

struct Statement {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<Argument> arguments;
  Guard guard = Guard::none;
  Operand predicate;
  uint32_t line = 0;
};

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 8 ? Type::f64 : Type::f32;
  return sizeof(T) == 8 ? Type::b64 : Type::b32;
}

// The handler that applies a pure function to each lane. It computes idle lanes too, which lets the loop
// vectorise, so the function must be defined for all inputs.
template <auto Function>
struct Lanewise;

template <class Result, class... Sources, Result (*Function)(Sources...)>
struct Lanewise<Function> {
  static constexpr Type kResult = type_of<Result>();
  static constexpr std::array<Type, sizeof...(Sources)> kSources = {type_of<Sources>()...};

  template <size_t... Index>
  [[gnu::always_inline]] static void apply(Warp& warp, const Instruction& instruction, uint32_t lanes,
                                           std::index_sequence<Index...> /*positions*/) {
    const void* const rows[] = {warp.row<Cell<Sources>>(instruction.operands[Index + 1])...};
    Cell<Result> results[kLanes];
#pragma GCC unroll 4
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      results[lane] =
          to_bits(Function(from_bits<Sources>(static_cast<const Cell<Sources>*>(rows[Index])[lane])...));
    }
    warp.write(instruction.operands[0], results, lanes);
  }

  static void run(Warp& warp, const Instruction& instruction, uint32_t lanes) {
    apply(warp, instruction, lanes, std::index_sequence_for<Sources...>{});
  }
};

class Decoder {
 public:
  explicit Decoder(Program& program) : program_(program) {}

  // Appends the statement's instructions to the program.
  void decode(Statement statement);
  // Makes a statement current, for a caller that emits its instructions itself.
  void begin(Statement statement);
  void emit_unknown();

  // Returns the first of `count` new register numbers.
  uint32_t declare_registers(uint32_t count) { return std::exchange(registers_, registers_ + count); }
  [[nodiscard]] uint32_t register_count() const { return registers_; }
  Program& program() { return program_; }

  [[nodiscard]] bool is(std::string_view opcode) const { return statement_.opcode == opcode; }
  bool take(std::string_view modifier);
  // The position in `choices` of the one that is present, or -1.
  int take_one_of(std::initializer_list<std::string_view> choices);
  Type take_type();
  Space take_space();
  void drop_modifiers_starting(std::string_view prefix);
  [[nodiscard]] bool has_modifiers() const { return !statement_.modifiers.empty(); }
  [[nodiscard]] bool has_float_type() const;

  [[nodiscard]] size_t argument_count() const { return statement_.arguments.size(); }
  [[nodiscard]] const Argument& argument(size_t index) const;
  // The items of a list, or else the argument alone.
  [[nodiscard]] std::vector<Argument> items(size_t index) const;

  Operand operand(const Argument& argument, Type type);
  Operand operand(size_t index, Type type) { return operand(argument(index), type); }
  Operand constant(uint64_t bits, Type type = Type::b32);
  Operand temporary(Type type) { return {declare_registers(1), Bank::registers, type, bytes_of(type) == 8}; }
  static Operand carry() { return {kSpecialCount, Bank::registers, Type::b32, false}; }

  Instruction& emit(Handler run, const std::vector<Operand>& destinations,
                    const std::vector<Operand>& sources);

  // Emits result = Function(sources...).
  template <auto Function>
  Instruction& compute(Operand result, std::initializer_list<Operand> sources) {
    using Op = Lanewise<Function>;
    return emit_checked(Op::run, result, Op::kResult, sources, Op::kSources.data(), Op::kSources.size());
  }

  // The same on the statement's own arguments, followed by any `extras`.
  template <auto Function>
  Instruction& map(std::initializer_list<Operand> extras = {}) {
    using Op = Lanewise<Function>;
    return emit_arguments(Op::run, Op::kResult, Op::kSources.data(), Op::kSources.size(), extras);
  }

 private:
  Instruction& emit_checked(Handler run, Operand result, Type result_type,
                            const std::vector<Operand>& sources, const Type* source_types, size_t arity);
  Instruction& emit_arguments(Handler run, Type result_type, const Type* source_types, size_t arity,
                              std::initializer_list<Operand> extras);

  Program& program_;
  Statement statement_;
  size_t statement_start_ = 0;
  Cost cost_;                               // Of the statement, taken before its modifiers are.
  uint32_t registers_ = kSpecialCount + 1;  // The carry flag follows the special registers.
  std::map<std::pair<uint64_t, bool>, uint32_t> constant_offsets_;
};

// The families. Each returns whether the opcode was its own.
bool decode_move(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_comparison(Decoder& decoder);
bool decode_conversion(Decoder& decoder);
bool decode_memory(Decoder& decoder);
bool decode_collective(Decoder& decoder);

// Takes .ftz, .sat and a rounding mode, and wraps the instruction's handler if they change anything.
void apply_float_modifiers(Decoder& decoder, Instruction& instruction);

// Makes a sum or a difference, whose operand `index` is `product`'s result, a fused multiply-add.
void fuse_product(Instruction& sum, int index, const Instruction& product);

}  // namespace sim
