// The loops of Map and Route.
#pragma once

#include <bplg/cpu/ports.hpp>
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

// Calls node(rows, k, at) for each node of each tile. rows_of(t, k) gives the rows of a tile's node k, and
// advance(rows, n) moves them n nodes on. No range is empty.
template <class Op, int W, int Bytes, bool Along, bool Swapped, class RowsOf, class Advance, class Node>
BPLG_FN void for_nodes(const Call& call, const Frame& frame, const RowsOf& rows_of, const Advance& advance,
                       const Node& node) {
  using Reader = Memory<WeightOf<Op>, W, Bytes, Along>;
  constexpr int step = Along ? W : 1;
  const Size length = call.step->input_length;
  const Size last = call.nodes.end - step;
  Lookahead* const ahead = frame.ahead;
  Size t = 0;
  do {
    Size k = call.nodes.begin;
    auto rows = rows_of(t, k);
    const auto problem = in_lanes<(Along ? 0 : W), Swapped>(call.problem, call, t, frame.problem);
    for (Reader memory{frame(call.weights)};;
         memory.weights += weights_of_node<Op>() * Reader::weight_bytes) {
      if (W != 0 && __builtin_expect(ahead != nullptr, 0)) ahead->tick<1>();
      if constexpr (Along) {
        node(rows, k, element_at(length, Ramp<W, Swapped>{k, 1}, problem, memory));
      } else {
        node(rows, k, element_at(length, k, problem, memory));
      }
      k += step;
      advance(rows, step);
      if (__builtin_expect(k > last, 0)) {
        if (!Along || k == last + step) break;
        advance(rows, last - k);
        k = last;
      }
    }
  } while (++t < call.tiles);
}

template <class Op, class In, int W, Form Lanes, class... Beside>
struct MapOf {
  using Out = decltype(apply_map(some<const Op&>(), some<In>(), some<ScalarAt<Op>>(), some<Beside>()...));
  static constexpr bool along = Lanes == Form::along;
  static constexpr bool swapped = swaps_lanes<W, In, Out, Beside...>;
  using Way = Walk<1, swapped>;

  template <int Bytes>
  static BPLG_FN void run(const void* call, const Frame* frame) {
    run<Bytes>(*static_cast<const Call*>(call), *frame, IndicesTo<sizeof...(Beside)>{});
  }

  template <int Bytes, int... I>
  static BPLG_FN void run(const Call& call, const Frame& frame, Indices<I...> /*beside*/) {
    const Op op = *reinterpret_cast<const Op*>(call.step->object.data());
    const auto rows_of = [&](Size t, Size /*k*/) BPLG_INLINE {
      return bplg::tuple(Rows<In, W, along>(frame, call.from, t), Rows<Out, W, along>(frame, call.to, t),
                         Rows<Beside, W, along>(frame, call.beside + I, t)...);
    };
    const auto stay = [](auto& /*rows*/, Size /*nodes*/) BPLG_INLINE {};
    for_nodes<Op, W, Bytes, along, swapped>(
        call, frame, rows_of, stay, [&](auto& rows, Size k, auto at) BPLG_INLINE {
          const auto y = spread<Wide<Out, W>>(
              apply_map(op, value_in(element<0>(rows), k), at, value_in(element<I + 2>(rows), k)...));
          element<1>(rows).template store<Way>(&y, k);
        });
  }

  template <class T>
  static BPLG_FN Wide<T, W> value_in(const Rows<T, W, along>& rows, Size row) {
    Wide<T, W> x;
    rows.template load<Way>(&x, row);
    return x;
  }
};

template <class Op, class In, int W, Form Lanes, class From = typename NetworkOf<Op>::From,
          class To = typename NetworkOf<Op>::To>
struct RouteOf;

template <class Op, class In, int W, Form Lanes, class... From, class... To>
struct RouteOf<Op, In, W, Lanes, Ports<From...>, Ports<To...>> {
  using Out = Routed<Op, In>;
  static constexpr bool along = Lanes == Form::along;

  // Swapped lanes spare pairs a shuffle, and cost a port of single numbers one.
  template <class T, class... Each>
  static constexpr bool suits_swap =
      !is_tuple<T> && alignof(T) * W == 32 && ((field_count<T> * (along ? Each::width : 1) > 1) && ...);
  static constexpr bool swapped = suits_swap<In, From...> && suits_swap<Out, To...>;

  template <int Bytes>
  static BPLG_FN void run(const void* argument, const Frame* frame) {
    const Call& call = *static_cast<const Call*>(argument);
    const Step& step = *call.step;
    const Op op = *reinterpret_cast<const Op*>(step.object.data());
    const auto rows_of = [&](Size t, Size k) BPLG_INLINE {
      const Routing& routing = step.routing;
      return bplg::tuple(PortRows<In, W, Lanes, swapped, From...>({*frame, call.from, t}, routing.from.data(),
                                                                  k, step.input_length, routing.edge),
                         PortRows<Out, W, Lanes, swapped, To...>({*frame, call.to, t}, routing.to.data(), k,
                                                                 step.output_length, routing.edge));
    };
    const auto advance = [](auto& rows, Size nodes) BPLG_INLINE {
      element<0>(rows).advance(nodes);
      element<1>(rows).advance(nodes);
    };
    for_nodes<Op, W, Bytes, along, swapped>(call, *frame, rows_of, advance,
                                            [&](auto& rows, Size /*k*/, auto at) BPLG_INLINE {
                                              Wide<In, W> x[Ports<From...>::values];
                                              Wide<Out, W> y[Ports<To...>::values];
                                              element<0>(rows).read(x);
                                              apply_route(op, x, y, at);
                                              element<1>(rows).write(y);
                                            });
  }
};

}  // namespace bplg::detail::cpu
