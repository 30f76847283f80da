// From a typed operator to a Step. This is the one way into the engine, for built-in operators as for a
// user's. `In` is the type of the values that the step takes, a Tuple for zipped arrays.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/cpu/kernels/kernels.hpp>
#include <bplg/cpu/kernels/tree_loops.hpp>
#include <bplg/ir/step.hpp>
#include <bplg/plan/operator_checks.hpp>

#include <cstring>
#include <type_traits>
#include <typeinfo>

namespace bplg::detail {

std::string demangle(const std::type_info& type);

// Demangling is slow, and would be much of the time to plan a short transform.
template <class T>
const std::string& spelling_of() {
  struct Spelling {
    std::string text = demangle(typeid(T));
  };
  return immortal<Spelling>().text;
}

// "a::b::Name<float>" gives "Name".
std::string unqualified(const std::string& spelling);

// Lists the tables of the step's operator, and copies those that are not views. Each is followed by zeros to
// `room` times its size.
void adopt_tables(Step& step, Size room = 1);

template <class... T>
std::vector<ElementType> arrays_for(List<T...> /*members*/) {
  if constexpr (((position_in<T>(ElementTypes{}) >= 0) && ...))
    return {element_type_of<T>...};
  else
    return {};
}

template <class T>
ValueType value_type() {
  static_assert(std::is_trivially_copyable_v<T>, "bplg: states and values must be trivially copyable");
  return {spelling_of<T>(), static_cast<int>(sizeof(T)), arrays_for(typename Members<T>::Types{})};
}

/// The bytes of a value, for `Chain::fill`.
template <class T>
Bytes bytes_of(const T& value) {
  Bytes bytes(sizeof(T));
  if constexpr (!std::is_empty_v<T>) std::memcpy(bytes.data(), &value, sizeof(T));
  return bytes;
}

template <class Op>
using DeclaredName = decltype(Op::name);

template <class Op>
std::string name_of_operator() {
  if constexpr (valid<DeclaredName, Op>)
    return Op::name;
  else
    return unqualified(spelling_of<Op>());
}

template <class Op>
WeightSource weights_of([[maybe_unused]] Op op, [[maybe_unused]] const Step& step) {
  WeightSource source;
  if constexpr (valid<DeclaredWeight, Op>) {
    std::memcpy(static_cast<void*>(&op), step.object.data(), sizeof(Op));  // to read the step's own tables
    source.type = value_type<typename Op::Weight>();
    source.weight = [op](int q, const Node& node, void* out) {
      const typename Op::Weight weight = op.weight(q, node);
      std::memcpy(out, &weight, sizeof weight);
    };
    if constexpr (valid<DeclaredAdvance, Op>) {
      source.advance = [op](int q, const Node& node, void* out) {
        const typename Op::Weight weight = op.advance(q, node);
        std::memcpy(out, &weight, sizeof weight);
      };
    }
    if constexpr (NetworkOf<Op>::kind == Kind::map || NetworkOf<Op>::kind == Kind::route)
      source.count = Op::weights;
  }
  return source;
}

template <class... Each>
std::vector<PortAt> ports_at(Ports<Each...> /*ports*/, const std::vector<Size>& offsets) {
  std::size_t i = 0;
  return {PortAt{Each::direction, Each::width, i < offsets.size() ? offsets[i++] : 0}...};
}

template <class Op>
using DeclaredCausal = decltype(Op::causal);
template <class Op>
using DeclaredFlush = decltype(Op::flush_to_zero);

template <class Op, class... Values>
constexpr bool enters_without_at(List<Values...> /*members*/) {
  return !has_enter<Op> || valid<CallResult, Entering<Op>, Values...>;
}

template <class Op, class In>
TreeFacts tree_facts() {
  using R = Rounds<Op, TreeItem<In, ScalarAt<Op>>>;
  using T = TreeOf<Op, typename R::RoundItem>;
  TreeFacts facts;
  facts.summary_bytes = sizeof(typename T::Summary);
  facts.merge_bytes = sizeof(typename T::MergeFactors);
  facts.fold_bytes = sizeof(typename T::FoldFactors);
  facts.context_bytes = sizeof(typename T::Context);
  facts.accumulator_bytes = sizeof(typename T::Accumulator);
  if constexpr (R::iterates) {
    facts.state_bytes = sizeof(typename R::State);
    facts.progress_bytes = sizeof(typename R::Progress);
  }
  if constexpr (has_circuit<Op>) {
    static_assert(!R::iterates, "bplg: a Tree that iterates cannot have a Circuit");
    facts.has_circuit = true;
    facts.dense_circuit = CircuitOf<Op, T>::dense;
    facts.fold_bytes = CircuitOf<Op, T>::state_bytes;
  }
  facts.reduces = T::reduces;
  facts.judges = T::judges;
  facts.sequential = is_sequential<Op>;
  facts.shares_inputs = valid<DeclaredSharedInputs, Op>;
  facts.takes_at = true;
  if constexpr (!is_hooked<Op>) {
    facts.takes_at =
        !enters_without_at<Op>(typename Members<decltype(R::RoundItem::values)>::Types{}) ||
        (!T::reduces && !valid<CallResult, Leaving<Op>, typename T::Element, typename T::Context>);
  }
  if constexpr (valid<DeclaredCausal, Op>) facts.causal = Op::causal;
  if constexpr (valid<DeclaredFlush, Op>) facts.flush_to_zero = Op::flush_to_zero;
  facts.cpu = cpu::tree_kernels_for<Op, In>();
  return facts;
}

// What every step has.
template <class In, class Out, class Op>
Step erased(const Op& op) {
  Step step;
  step.kind = NetworkOf<Op>::kind;
  step.spelling = spelling_of<Op>();
  step.name = name_of_operator<Op>();
  step.input = value_type<In>();
  step.state = step.output = value_type<Out>();
  step.type = &typeid(Op);
  step.object = bytes_of(op);
  adopt_tables(step);
  return step;
}

/// A step of any network on lines but a `Route`. `In` is the type of its input values: `float` for 16-bit
/// floats, `bplg::Complex<T>` for complex numbers, and a `Tuple` for several arrays. `Beside` are the types
/// of a `Map`'s extra values.
template <class In, class... Beside, class Op>
Step make_step(const Op& op, Size length) {
  using Out = ResultOf<Op, In, Beside...>;
  using Network = NetworkOf<Op>;

  Step step = erased<In, Out>(op);
  step.interleaved = Network::interleaved;
  step.active = Network::active;
  step.input_length = step.output_length = step.segment = length;
  step.beside_types = {value_type<Beside>()...};
  step.weights = weights_of(op, step);

  if constexpr (same<typename Op::Network, Mirror>) {
    const std::vector<PortAt> ports = ports_at(typename Network::From{}, {0, length});
    step.routing = {length / 2 + 1, ports, ports, Edge::wrap};
  } else if constexpr (Network::kind == Kind::tree) {
    if constexpr (is_sound<Op, In>) step.tree = tree_facts<Op, In>();
    if (step.tree.reduces) step.output_length = 1;
  } else if constexpr (Network::kind != Kind::map && Network::kind != Kind::route) {
    using State = StateOf<Op, In>;
    step.state = value_type<State>();
    step.enters = has_enter<Op>;
    step.leaves = has_leave<Op>;
    if constexpr (Network::kind != Kind::stencil) step.radices = native_radices<Op, State>;
  }
  if constexpr (Network::kind != Kind::tree && is_sound<Op, In, Beside...>)
    step.cpu = cpu::kernels_for<Op, In, Beside...>();
  return step;
}

/// Where a `Route`'s ports start, and what lies beyond its input.
struct RouteShape {
  /// `from` and `to` have an offset for each port. Those left out are 0.
  Size input_length, output_length, nodes;
  std::vector<Size> from, to;
  Edge edge = Edge::zero;
};

/// A step of a `Route`.
template <class In, class Op>
Step make_route(const Op& op, const RouteShape& shape) {
  static_assert(NetworkOf<Op>::kind == Kind::route,
                "bplg: make_route needs a Route; give others to make_step");
  Step step = make_step<In>(op, shape.input_length);
  step.output_length = shape.output_length;
  step.routing = {shape.nodes, ports_at(typename NetworkOf<Op>::From{}, shape.from),
                  ports_at(typename NetworkOf<Op>::To{}, shape.to), shape.edge};
  return step;
}

/// A step of a `Map` that also pads with zeros, or truncates.
template <class In, class... Beside, class Op>
Step make_map(const Op& op, Size input_length, Size output_length) {
  Step step = make_step<In, Beside...>(op, input_length);
  step.output_length = output_length;
  return step;
}

}  // namespace bplg::detail
