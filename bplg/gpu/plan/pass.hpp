// The host's picture of a kernel. Lowering fills it in by degrees:
//
//   cut.cpp            which stages, in which passes    arrays.cpp          the memory that each pass uses
//   block.cpp          lines and threads a block        access.cpp          thread maps, and coalescing
//   vector_access.cpp  accesses of 16 bytes             banks.cpp           layouts of shared memory
//   chunks.cpp         parts of a very large batch      kernel_source.cpp   the instantiation
//   join.cpp           stages with no exchange          lower.cpp           all of these in turn
#pragma once

#include <bplg/ir/sweep.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <algorithm>
#include <optional>

namespace bplg::detail::gpu {

// As Digits in the kernel: least digit first.
struct DigitPlan {
  Size extent, stride;
};
using DigitsPlan = std::vector<DigitPlan>;

inline Size value_of(const DigitsPlan& digits, Size x) {
  Size sum = 0;
  for (std::size_t d = 0; d < digits.size(); x /= digits[d++].extent) {
    sum += (d + 1 == digits.size() ? x : x % digits[d].extent) * digits[d].stride;
  }
  return sum;
}

// A function of one element, which costs no stage of its own. At an end of a pass it may be a Route that
// makes each element from a run of the array's, or the reverse.
struct Pointwise {
  enum class Role { map, enter, leave, route };
  const Step* step;
  Role role;
  Size part_length = 0;  // between two stages of a pass in parts, where it sees only a part of the line

  const ValueType& input() const { return role == Role::leave ? step->state : step->input; }
  const ValueType& output() const { return role == Role::enter ? step->state : step->output; }
  Size input_length() const { return part_length != 0 ? part_length : step->input_length; }
  Size output_length() const { return part_length != 0 ? part_length : step->output_length; }
};

// How many values one access moves: one from each of a thread's neighbouring nodes, or else consecutive
// elements within nodes.
struct VectorPlan {
  int width = 1;
  bool within_nodes = false;
};

// One side of a shared exchange, in words.
struct SharedPlan {
  DigitsPlan line, element;
  Size plane = 0;
  VectorPlan vector;
};

inline bool keep_length(const std::vector<Pointwise>& functions) {
  return std::all_of(functions.begin(), functions.end(), [](const Pointwise& function) {
    return function.input_length() == function.output_length();
  });
}

enum class Side { read, write };

struct StagePlan {
  enum class Work { copy, butterfly, route, stencil };
  Work work = Work::copy;
  const Step* step = nullptr;  // none for a copy
  const Sweep* sweep = nullptr;
  ValueType input, output;
  Size input_length = 0, output_length = 0;  // of the line that its nodes address
  Size nodes = 0;                            // of that line
  Size chunk = 0;                            // of them, how many make one part
  int number = 0;                            // At::stage
  int radix = 1;
  Size span = 1;  // in the whole network
  StencilStage stencil{};
  std::vector<Pointwise> before, after;

  // Butterflies of smaller radices that run first, within its nodes. Each is followed by its own `after`.
  std::vector<StagePlan> preceding;

  // A second butterfly that follows in registers, after `between`, or by shuffles.
  std::vector<StagePlan> joined;
  std::vector<Pointwise> between;
  bool shuffles = false;

  // The thread map.
  bool across = false;   // neighbouring threads take neighbouring lines, not nodes
  int vector_width = 1;  // neighbours that one thread takes, which make one vector of global memory

  std::optional<SharedPlan> source, destination;  // none: global memory

  const StagePlan& last() const { return joined.empty() ? *this : joined.front(); }
  const ValueType& read_type() const { return before.empty() ? input : before.front().input(); }
  const ValueType& written_type() const { return after.empty() ? last().output : after.back().output(); }
  Size read_length() const { return before.empty() ? input_length : before.front().input_length(); }
  Size written_length() const { return after.empty() ? output_length : after.back().output_length(); }
  Size written_bytes() const { return written_length() * written_type().bytes; }

  const std::vector<Pointwise>& functions(Side side) const { return side == Side::read ? before : after; }
  const ValueType& stored_type(Side side) const { return side == Side::read ? read_type() : written_type(); }
  const std::optional<SharedPlan>& shared(Side side) const {
    return side == Side::read ? source : destination;
  }
  Size length(Side side) const { return side == Side::read ? input_length : output_length; }
  const std::vector<PortAt>& ports(Side side) const {
    return side == Side::read ? step->routing.from : step->routing.to;
  }

  // How many of the array's elements stand for one of the stage's.
  int run_length(Side side) const;

  // How many values a node holds, how large the largest is, and how large they are together.
  int values() const;
  int value_bytes() const { return std::max({input.bytes, output.bytes, last().output.bytes}); }
  Size node_bytes() const;
  // The nodes of a line that the thread map lists; one more may have an iteration of its own.
  Size listed() const;
  // Whether each node writes only what no other reads, if both sides are one array.
  bool works_in_place() const;
};

// How a pass of butterflies divides a long line: element i of part p is element start(p) + i · step.
struct PartPlan {
  DigitsPlan start;
  Size step = 1;
};

struct Cut {
  Size parts = 1;
  Size base = 1;  // the span of the whole network at which the pass begins
  std::optional<PartPlan> read, write;
  DigitsPlan index, group;  // of a part

  const std::optional<PartPlan>& part(Side side) const { return side == Side::read ? read : write; }
};

// Lines in global memory. The strides of `operand` are right, but its type and its length along the axis may
// not be: values of any type lie in the workspace.
struct ArrayPlan {
  Operand operand;
  ValueType stored;
  int alignment = 0;  // that the pointer is sure to have
  Size length = 0;
  DigitsPlan order = {};    // the place of each element; empty for its index
  bool is_scratch = false;  // between two passes, in the sweep's own part of the workspace
};

struct PassPlan {
  std::vector<StagePlan> stages;
  Cut cut;
  std::vector<ArrayPlan> inputs, outputs;
  bool reads_input = true, writes_output = true;  // of its sweep, where lead and skip apply
  bool reads_reordered = false;                   // each part finds its elements where it will write them

  Size thread_bytes = 0;  // the most bytes of values that the default heuristic gives a thread
  int warp_size = 0;      // the device's
  int problems = 1, threads = 0, items = 0;
  std::size_t shared_bytes = 0;

  // At one end of the pass.
  const StagePlan& end_stage(Side side) const { return side == Side::read ? stages.front() : stages.back(); }
  const std::vector<ArrayPlan>& arrays(Side side) const { return side == Side::read ? inputs : outputs; }

  const Sweep& first_sweep() const { return *stages.front().sweep; }
  const Sweep& last_sweep() const { return *stages.back().sweep; }
  // The step whose policy shapes the block, if any has one.
  const Step* leader() const;
  const Policy& policy() const;
  // The bytes of its largest value.
  int value_bytes() const;
  // The axes of its sweeps.
  std::vector<int> axes() const;
  bool works_in_place() const;
};

// How far apart a butterfly's elements are on one side, in the line that the block holds.
Size step_of(const StagePlan& stage, const Cut& cut, Side side);

StagePlan copy_stage(const Sweep& sweep, const ValueType& type, Size length);

// Adds a copy between global memory and the stage at one end of a pass.
void add_copy(PassPlan& pass, Side side);

}  // namespace bplg::detail::gpu
