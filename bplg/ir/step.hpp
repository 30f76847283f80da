// A step is an operator at a given length with its C++ types erased, so that planning is ordinary run-time
// code. A chain is the steps that a line of an array goes through.
#pragma once

#include <bplg/core/element_type.hpp>
#include <bplg/core/error.hpp>
#include <bplg/ir/policy.hpp>
#include <bplg/network/operator_traits.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace bplg::detail {

namespace cpu {
struct Fusion;
struct Kernels;
struct LineKernels;
struct TreeKernels;
}  // namespace cpu

struct Volume;

/// A value as its bytes.
using Bytes = std::vector<std::byte>;

struct ValueType {
  std::string spelling;  // in C++
  int bytes = 0;
  std::vector<ElementType> arrays = {};  // that would hold it, a member each; none if no arrays can

  friend bool operator==(const ValueType& a, const ValueType& b) { return a.spelling == b.spelling; }
};

// One of an operator's tables: a copy, or an array that each run reads where it lies.
struct StepTable {
  std::size_t offset = 0;                 // of its TableHeader in the operator's bytes
  Size bytes = 0;                         // that may be read, with the zeros that follow a padded line's
  std::shared_ptr<const Bytes> contents;  // null unless it is a copy
  int slot = -1;                          // of the array, once Planner::bind_table has named one
  Size start = 0;                         // its offset there
};

// An operator's weights. Both functions write one Weight to their last argument.
struct WeightSource {
  ValueType type;
  int count = 0;                                           // a node, in Map and Route
  std::function<void(int q, const Node&, void*)> weight;   // empty: it has none
  std::function<void(int q, const Node&, void*)> advance;  // empty: they do not factor
};

/// What a `Route` reads at an index i outside its line of n elements.
enum class Edge {
  zero,
  wrap,  // element i mod n
};

struct PortAt {
  int direction = 1;
  int width = 1;
  Size offset = 0;

  Size first(Size node) const { return offset + node * direction * width; }
};

struct Routing {
  Size nodes = 0;
  std::vector<PortAt> from, to;
  Edge edge = Edge::zero;
};

// What a back end needs to know of a Tree's operator.
struct TreeFacts {
  // As scalars. The last two are 0 unless it iterates.
  int summary_bytes = 0, merge_bytes = 0, fold_bytes = 0, context_bytes = 0, accumulator_bytes = 0;
  int state_bytes = 0, progress_bytes = 0;
  bool reduces = false, judges = false, sequential = false, causal = false;
  bool takes_at = false, flush_to_zero = false, shares_inputs = false;
  bool has_circuit = false, dense_circuit = false;  // its largest state then stands for the fold's factors
  const cpu::TreeKernels* cpu = nullptr;

  // The caller may set these three.
  bool retries = false;  // it takes only the lines that the Tree before it left pending
  bool retried = false;  // a later Tree takes those that it leaves pending, and needs their inputs intact
  bool serial = false;   // one thread or lane takes a whole line

  bool iterates() const { return state_bytes > 0; }
  bool in_sequence() const { return sequential || serial; }
};

/// An operator at a given length, with its C++ types erased. `make_step` makes one. Three members of its
/// `tree` are also yours to set:
///
///   tree.retries    this Tree takes only the lines that the one before marked for a retry
///   tree.retried    this Tree ends its chain, and one in a later sweep retries its lines
///   tree.serial     one thread or SIMD lane takes each whole line
struct Step {
  Kind kind = Kind::map;
  bool interleaved = false;            // Merge, Split
  Active active = Active::everywhere;  // Stencil
  std::string name;                    ///< for tuning files and `explain`
  std::string spelling;                // of the operator's type
  ValueType input, state, output;      // a Map's or a Route's state is its output
  bool enters = false, leaves = false;

  /// Read only. Only a Map, a Route or a reduction changes the length. A Map runs on the shorter of the two,
  /// and pads with zeros.
  Size input_length = 0, output_length = 0;

  /// A Merge<Halves> or Split<Halves> runs on each segment of this length, which must divide the line's.
  /// At::length is then the segment's, and groups count through the whole line.
  Size segment = 0;

  unsigned long long radices = 0;  // bit R for each of the operator's own

  Routing routing;
  TreeFacts tree;
  std::shared_ptr<const Volume> volume;  // of a Window, a Gather or a Serial
  /// For each extra value of a Map, an index into the sweep's `beside`.
  std::vector<int> beside;

  std::vector<ValueType> beside_types;

  const std::type_info* type = nullptr;  // of the operator
  Bytes object;                          // the operator; its tables point to the copies below
  std::vector<StepTable> tables;
  Size bound_object = -1;  // where in the workspace a CPU's run puts the operator, if it has tables in slots
  WeightSource weights;
  const cpu::Kernels* cpu = nullptr;
  const cpu::LineKernels* line = nullptr;   // of Kind::line, in place of those
  std::vector<const cpu::Fusion*> fusions;  // with the steps next to it

  SourcedPolicy policy;      // filled in by the planner, and valid for this step
  bool takes_policy = true;  ///< if false it keeps the default heuristic, whatever the caller or a file says

  bool is_butterfly() const { return kind == Kind::merge || kind == Kind::split; }

  // The operator, for a run on a CPU.
  const std::byte* object_in(std::byte* const* slots) const {
    return bound_object < 0 ? object.data() : slots[0] + bound_object;
  }

  std::size_t table_bytes() const;  // of the copies

  /// Whether its operator has the type Op.
  template <class Op>
  bool is() const {
    return type != nullptr && *type == typeid(Op);
  }
};

/// The steps that each line goes through. Each step takes the type and the length that the one before gives.
struct Chain {
  int axis = 0;             ///< along which the lines lie, counted from 0
  std::vector<Step> steps;  ///< at least one
  /// The first step sees `lead` elements of `fill`, then the input, then `fill` up to its own length. The
  /// output starts `skip` elements into the last step's result, and must end within it.
  Size lead = 0, skip = 0;
  Bytes fill;  ///< bytes_of(a value of the first step's input type); empty for zero
};

// One stage of a Stencil: it updates `count` elements, first + j · step.
struct StencilStage {
  Size stride, first, step, count;
};
std::vector<StencilStage> stencil_stages(const Step& step);

// Whether a node of this radix can be nested from the operator's own.
bool can_nest(const Step& step, Size radix);

// A circuit's stages are all of radix 2, and its blocks are powers of two. It takes the nearest such policy.
Policy fitted_to_circuit(Policy policy);

// The one check of a policy against a step, whoever chose it. A back end adds the limits of its device.
void validate_policy(const Step& step);

// A PolicyError that says whose policy cannot run.
struct RejectedPolicy : PolicyError {
  RejectedPolicy(const std::string& message, int blamed) : PolicyError(message), network(blamed) {}

  int network;  // as in SourcedPolicy
};

[[noreturn]] void reject(const SourcedPolicy& policy, const std::string& name, Size length,
                         const std::string& reason);
[[noreturn]] void reject(const Step& step, const std::string& reason);

}  // namespace bplg::detail
