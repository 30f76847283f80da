// A kernel, decoded for running a warp at a time.
//
// An operand is a row: one value for each of the 32 lanes, 64 bits wide for the 64-bit types and 32 for all
// others, predicates (0 or 1) included. Immediates are rows too, so a handler never asks what it was given.
// Calls are inlined, so a program counter is all the control state that a thread has.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sim {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kAllLanes = 0xffffffff;
constexpr uint32_t kNarrowRow = kLanes * 4;
constexpr uint32_t kWideRow = kLanes * 8;

enum class Type : uint8_t {
  pred,
  b8,
  b16,
  b32,
  b64,
  u8,
  u16,
  u32,
  u64,
  s8,
  s16,
  s32,
  s64,
  f16,
  bf16,
  f32,
  f64
};

constexpr uint32_t bytes_of(Type type) {
  constexpr uint8_t kBytes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  return kBytes[static_cast<int>(type)];
}
constexpr uint32_t bits_of(Type type) { return 8 * bytes_of(type); }
constexpr bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }
constexpr bool is_float(Type type) { return type >= Type::f16; }

template <class T>
using Cell = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto cell = static_cast<Cell<T>>(bits);
    T value;
    std::memcpy(&value, &cell, sizeof value);
    return value;
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
Cell<T> to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    Cell<T> cell;
    std::memcpy(&cell, &value, sizeof cell);
    return cell;
  } else {
    return static_cast<Cell<T>>(value);
  }
}

// `call_parameter` is a device function's argument. It lives in local memory and may hold unwritten padding.
enum class Space : uint8_t { generic, global, constant, shared, local, parameter, call_parameter };

// A generic address names its space in the top byte, or is global.
constexpr int kWindowShift = 56;
constexpr uint64_t window_of(Space space) {
  return space >= Space::shared ? uint64_t{static_cast<uint8_t>(space)} << kWindowShift : 0;
}

// The two kinds of shared memory lie apart, so that running off one does not land in the other.
constexpr uint32_t kStaticSharedBase = 0x400;
constexpr uint32_t kDynamicSharedBase = 0x100000;

// These take the first rows of the register file, in this order.
constexpr std::string_view kSpecialRegisters[] = {
    "%tid.x",       "%tid.y",       "%tid.z",       "%ntid.x",      "%ntid.y",
    "%ntid.z",      "%ctaid.x",     "%ctaid.y",     "%ctaid.z",     "%nctaid.x",
    "%nctaid.y",    "%nctaid.z",    "%laneid",      "%warpid",      "%lanemask_eq",
    "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size"};
constexpr uint32_t kSpecialCount = std::size(kSpecialRegisters);

enum class Bank : uint8_t { registers, constants, scratch };

struct Operand {
  uint32_t offset = 0;  // In bytes; until registers are assigned, a register's number.
  Bank bank = Bank::scratch;
  Type type = Type::b32;
  bool wide = false;    // A register may be wider than the type that is loaded, stored or converted.
  uint32_t number = 0;  // A register's, once they are assigned. A constant shares that of a special register.
};

enum class Flow : uint8_t {
  next,
  branch,
  indexed_branch,
  exit,
  block_barrier,    // All the block's threads must come to the very same instruction.
  warp_barrier,     // Waits for the lanes of its last source, a mask.
  warp_collective,  // So does this, and they must come to the very same instruction.
};

enum class Guard : uint8_t { none, if_true, if_false };

// How an access takes part in races: strong ones (atomic, relaxed, acquire, release) do not race each other.
// The halves of a cp.async are weak, but pass L1 by and make no thread wait.
enum class Ordering : uint8_t { weak, strong, noncoherent, asynchronous };

// When a result is unset, given which sources are.
enum class Dependence : uint8_t {
  on_all,         // If any is.
  on_chosen,      // selp: if its predicate is, or the source that it picks.
  unless_zero,    // and: if either is, unless the other is 0.
  unless_true,    // or, of predicates: if either is, unless the other holds.
  in_parts,       // Each source may give some of the bits: if all are.
  on_other_lane,  // shfl, whose handler passes on the state with the value.
};

// A floating-point mul, add or sub with no modifier, which ptxas is free to fuse.
enum class Term : uint8_t { none, product, sum, difference };

// In a warp's machine instructions: all of them, and those that need the unit for doubles.
struct Cost {
  uint8_t issue_slots = 0;
  uint8_t fp64 = 0;
};

struct Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, uint32_t lanes);

struct Instruction {
  static constexpr int kMaxOperands = 9;

  Handler run = nullptr;
  Handler inner = nullptr;  // What `run` wraps, if it is a wrapper.
  uint32_t rank = 0;        // Of diverged lanes, those at the lowest rank run first.
  Flow flow = Flow::next;
  Guard guard = Guard::none;
  bool counted = true;  // False for the later steps of a PTX instruction that takes several.
  Cost cost;            // All of a statement's is on its first step.
  uint8_t mode = 0;     // The handler's own.
  uint8_t destinations = 0;
  uint8_t operand_count = 0;  // Destinations first, then sources.
  Space space = Space::generic;
  Ordering ordering = Ordering::weak;
  Dependence dependence = Dependence::on_all;
  Term term = Term::none;
  uint32_t access_bytes = 0;
  uint32_t line = 0;
  int64_t immediate = 0;  // An address's offset, a branch's target or an index into `branch_tables`.
  Operand predicate;
  std::array<Operand, kMaxOperands> operands;
};

struct Program {
  std::string_view name;
  std::string_view ptx;
  std::vector<Instruction> code;  // Ends with an exit.
  std::vector<std::vector<uint32_t>> branch_tables;
  std::vector<uint64_t> constants;
  uint32_t register_count = 0;
  uint32_t register_bytes = 0;  // A warp's.
  uint32_t local_bytes = 0;     // A thread's.
  uint32_t static_shared_bytes = 0;
  // The narrowest access to each space, and so the grain at which races need tracking.
  uint32_t shared_grain = 16;
  uint32_t global_grain = 16;
};

// The number of each instruction's basic block.
std::vector<uint32_t> basic_blocks(const Program& program);

// Gives each instruction its rank: a topological order in which a loop comes whole before what follows it.
void rank_instructions(Program& program);

// Replaces register numbers by offsets. Registers that are never live together share a row.
void assign_registers(Program& program, uint32_t register_count);

}  // namespace sim
