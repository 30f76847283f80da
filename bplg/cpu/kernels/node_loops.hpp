// The loops of Map and Route.
#pragma once

#include <bplg/cpu/kernels/ports.hpp>
#include <bplg/cpu/kernels/position.hpp>

namespace bplg::detail::cpu {

template <class Op>
constexpr int weights_of_node() {
  if constexpr (valid<DeclaredWeight, Op>) {
    return Op::weights;
  } else {
    return 0;
  }
}

template <class Each, class Action>
BPLG_FN void for_members(Each& tuple, const Action& action) {
  static_for<Members<Each>::count>([&](auto i) BPLG_INLINE { action(element<decltype(i)::value>(tuple)); });
}

// Calls node(rows, at) for each node of each tile. `first` is a Tuple of the rows of the first node of the
// first tile. No range is empty.
template <class Op, int W, int Bytes, bool Along, bool Swapped, class AllRows, class Node>
BPLG_FN void for_nodes(const Call& call, const Frame& frame, AllRows first, const Node& node) {
  using Reader = Memory<WeightOf<Op>, W, Bytes, Along>;
  constexpr int step = Along ? W : 1;
  const Size length = call.step->input_length;
  const Size last = call.nodes.end - step;
  const std::byte* const weights = frame(call.weights);
  Lookahead* const ahead = frame.ahead;
  for (Size t = 0;; for_members(first, [](auto& each) BPLG_INLINE { each.next_tile(); })) {
    Size k = call.nodes.begin;
    AllRows rows = first;
    const auto advance = [&](Size nodes) BPLG_INLINE {
      k += nodes;
      for_members(rows, [&](auto& each) BPLG_INLINE { each.advance(nodes); });
    };
    const auto problem = in_lanes<(Along ? 0 : W), Swapped>(call.problem, call, t, frame.problem);
    for (Reader memory{weights};; memory.weights += weights_of_node<Op>() * Reader::weight_bytes) {
      if (W != 0 && __builtin_expect(ahead != nullptr, 0)) ahead->tick<1>();
      if constexpr (Along) {
        node(rows, element_at(length, Ramp<W, Swapped>{k, 1}, problem, memory));
      } else {
        node(rows, element_at(length, k, problem, memory));
      }
      advance(step);
      if (__builtin_expect(k > last, 0)) {
        if (!Along || k == last + step) break;
        advance(last - k);
      }
    }
    if (++t == call.tiles) return;
  }
}

// The same with the tiles innermost, for rows that are slow to advance. Lanes hold problems.
template <class Op, int W, int Bytes, bool Swapped, class AllRows, class Node>
BPLG_FN void for_tiles(const Call& call, const Frame& frame, AllRows first, const Node& node) {
  using Reader = Memory<WeightOf<Op>, W, Bytes, false>;
  Reader memory{frame(call.weights)};
  for (Size k = call.nodes.begin;; memory.weights += weights_of_node<Op>() * Reader::weight_bytes) {
    AllRows rows = first;
    Size t = 0;
    do {
      const auto problem = in_lanes<W, Swapped>(call.problem, call, t, frame.problem);
      node(rows, element_at(call.step->input_length, k, problem, memory));
      for_members(rows, [](auto& each) BPLG_INLINE { each.next_tile(); });
    } while (++t < call.tiles);
    if (++k == call.nodes.end) return;
    for_members(first, [](auto& each) BPLG_INLINE { each.advance(1); });
  }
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
    const Op op = frame.copy_of<Op>(call.op);
    auto first = bplg::tuple(Rows<In, W, along>(frame, call.from), Rows<Out, W, along>(frame, call.to),
                             Rows<Beside, W, along>(frame, call.beside + I)...);
    for_members(first, [&](auto& each) BPLG_INLINE { each.advance(call.nodes.begin); });
    for_nodes<Op, W, Bytes, along, swapped>(call, frame, first, [&](auto& rows, auto at) BPLG_INLINE {
      const auto y = spread<Wide<Out, W>>(
          apply_map(op, value_in(element<0>(rows)), at, value_in(element<I + 2>(rows))...));
      element<1>(rows).template store<Way>(&y, 0);
    });
  }

  template <class T>
  static BPLG_FN Wide<T, W> value_in(const Rows<T, W, along>& rows) {
    Wide<T, W> x;
    rows.template load<Way>(&x, 0);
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
    const Op op = frame->copy_of<Op>(call.op);
    const Routing& routing = step.routing;
    const Size k = call.nodes.begin;
    const PortRows<In, W, Lanes, swapped, From...> from({*frame, call.from}, routing.from.data(), k,
                                                        step.input_length, routing.edge);
    const PortRows<Out, W, Lanes, swapped, To...> to({*frame, call.to}, routing.to.data(), k,
                                                     step.output_length, Edge::zero);
    const auto node = [&](auto& rows, auto at) BPLG_INLINE {
      Wide<In, W> x[Ports<From...>::values];
      Wide<Out, W> y[Ports<To...>::values];
      element<0>(rows).read(x);
      apply_route(op, x, y, at);
      element<1>(rows).write(y);
    };
    if constexpr (Lanes == Form::checked) {
      for_tiles<Op, W, Bytes, swapped>(call, *frame, bplg::tuple(from, to), node);
    } else {
      for_nodes<Op, W, Bytes, along, swapped>(call, *frame, bplg::tuple(from, to), node);
    }
  }
};

}  // namespace bplg::detail::cpu
