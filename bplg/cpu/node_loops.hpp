// The loops of Map and Route. Each has three forms: lanes across problems, lanes along the line, and scalars
// (W = 0) for the nodes at the ends of a line.
#pragma once

#include <bplg/cpu/position.hpp>

namespace bplg::detail::cpu {

template <class Op>
constexpr int weights_of_node() {
  if constexpr (valid<DeclaredWeight, Op>) {
    return Op::weights;
  } else {
    return 0;
  }
}

// Calls node(tile's rows, k, at) for each node of each tile. rows(t) gives the rows. No range is empty.
template <class Op, int W, int Bytes, bool Along, bool Swapped, class MakeRows, class Node>
BPLG_FN void for_nodes(const Call& call, const Frame& frame, const MakeRows& rows, const Node& node) {
  using Reader = Memory<WeightOf<Op>, W, Bytes, Along>;
  constexpr int step = Along ? W : 1;
  const Size length = call.step->input_length;
  const Size last = call.nodes.end - step;
  Lookahead* const ahead = frame.ahead;
  Size t = 0;
  do {
    const auto values = rows(t);
    const auto problem = in_lanes<(Along ? 0 : W), Swapped>(call.problem, call, t, frame.problem);
    Reader memory{frame(call.weights)};
    for (Size k = call.nodes.begin;; k += step) {
      if (W != 0 && __builtin_expect(ahead != nullptr, 0)) ahead->tick<1>();
      if constexpr (Along) {
        k = k < last ? k : last;
        node(values, k, element_at(length, Ramp<W, Swapped>{k, 1}, problem, memory));
      } else {
        node(values, k, element_at(length, k, problem, memory));
      }
      if (k == last) break;
      memory.weights += weights_of_node<Op>() * Reader::weight_bytes;
    }
  } while (++t < call.tiles);
}

template <class Op, class In, int W, bool Along, class... Beside>
struct MapOf {
  using Out = decltype(apply_map(some<const Op&>(), some<In>(), some<ScalarAt<Op>>(), some<Beside>()...));
  static constexpr bool swapped = swaps_lanes<W, In, Out, Beside...>;
  static constexpr int order = swapped ? swapped_order : 1;

  template <int Bytes>
  static BPLG_FN void run(const void* call, const Frame* frame) {
    run<Bytes>(*static_cast<const Call*>(call), *frame, IndicesTo<sizeof...(Beside)>{});
  }

  template <int Bytes, int... I>
  static BPLG_FN void run(const Call& call, const Frame& frame, Indices<I...> /*beside*/) {
    const Op op = *reinterpret_cast<const Op*>(call.step->object.data());
    const auto rows = [&](Size t) BPLG_INLINE {
      return bplg::tuple(Rows<In, W, Along>(frame, call.from, t), Rows<Out, W, Along>(frame, call.to, t),
                         Rows<Beside, W, Along>(frame, call.beside + I, t)...);
    };
    for_nodes<Op, W, Bytes, Along, swapped>(
        call, frame, rows, [&](auto& values, Size k, auto at) BPLG_INLINE {
          const auto y = spread<Wide<Out, W>>(
              apply_map(op, value_in(element<0>(values), k), at, value_in(element<I + 2>(values), k)...));
          element<1>(values).template store<order>(&y, k);
        });
  }

  template <class T>
  static BPLG_FN Wide<T, W> value_in(const Rows<T, W, Along>& rows, Size row) {
    Wide<T, W> x;
    rows.template load<order>(&x, row);
    return x;
  }
};

template <class Op, class In, int W, bool Along, class From = typename NetworkOf<Op>::From,
          class To = typename NetworkOf<Op>::To>
struct RouteOf;

template <class Op, class In, int W, bool Along, class... From, class... To>
struct RouteOf<Op, In, W, Along, Ports<From...>, Ports<To...>> {
  using Out = Routed<Op, In>;
  static constexpr int reads = Ports<From...>::values;
  static constexpr int writes = Ports<To...>::values;

  struct Shape {
    Size inputs, outputs;
    Edge edge;
    Size from[sizeof...(From)], to[sizeof...(To)];
  };

  template <int Bytes>
  static BPLG_FN void run(const void* argument, const Frame* frame) {
    const Call& call = *static_cast<const Call*>(argument);
    const Step* const step = call.step;
    const Op op = *reinterpret_cast<const Op*>(step->object.data());
    Shape shape{step->input_length, step->output_length, step->routing.edge, {}, {}};
    BPLG_UNROLL
    for (unsigned port = 0; port < sizeof...(From); ++port)
      shape.from[port] = step->routing.from[port].offset;
    BPLG_UNROLL
    for (unsigned port = 0; port < sizeof...(To); ++port) shape.to[port] = step->routing.to[port].offset;

    const auto rows = [&](Size t) BPLG_INLINE {
      return bplg::tuple(Rows<In, W, Along>(*frame, call.from, t), Rows<Out, W, Along>(*frame, call.to, t));
    };
    for_nodes<Op, W, Bytes, Along, false>(call, *frame, rows,
                                          [&](auto& values, Size k, auto at) BPLG_INLINE {
                                            Wide<In, W> x[reads];
                                            Wide<Out, W> y[writes];
                                            read<0, From...>(element<0>(values), shape, k, x);
                                            apply_route(op, x, y, at);
                                            write<0, To...>(element<1>(values), shape, k, y);
                                          });
  }

  template <int Number, class Port, class... Later>
  static BPLG_FN void read(const Rows<In, W, Along>& rows, const Shape& shape, Size k, Wide<In, W>* x) {
    const Size first = shape.from[Number] + k * Port::direction * Port::width;
    if constexpr (Along) {
      rows.template load<Port::direction, Port::width>(x, first);
    } else {
      BPLG_UNROLL
      for (int j = 0; j < Port::width; ++j) {
        Size i = first + j;
        if (__builtin_expect(is_outside(i, shape.inputs), 0)) {
          if (i > 0 && shape.edge == Edge::wrap) i -= shape.inputs;
          if (is_outside(i, shape.inputs)) {
            x[j] = Wide<In, W>{};
            continue;
          }
        }
        rows.load(x + j, i);
      }
    }
    if constexpr (sizeof...(Later) != 0) read<Number + 1, Later...>(rows, shape, k, x + Port::width);
  }

  // Later ports go first, so that an earlier one wins.
  template <int Number, class Port, class... Later>
  static BPLG_FN void write(const Rows<Out, W, Along>& rows, const Shape& shape, Size k, const Wide<Out, W>* y) {
    if constexpr (sizeof...(Later) != 0) write<Number + 1, Later...>(rows, shape, k, y + Port::width);
    const Size first = shape.to[Number] + k * Port::direction * Port::width;
    if constexpr (Along) {
      rows.template store<Port::direction, Port::width>(y, first);
    } else {
      BPLG_UNROLL
      for (int j = 0; j < Port::width; ++j) {
        if (__builtin_expect(!is_outside(first + j, shape.outputs), 1)) rows.store(y + j, first + j);
      }
    }
  }

  static BPLG_FN bool is_outside(Size i, Size n) {
    return static_cast<std::uint64_t>(i) >= static_cast<std::uint64_t>(n);
  }
};

}  // namespace bplg::detail::cpu
