/// Your operator inside your own kernel, on a line that the threads hold in registers:
///
///   using Block = bplg::BlockButterfly<RunningMax, float, 1024, 128>;
///   __shared__ Block::Storage storage;
///   float x[Block::items];                    // x[i] is element threadIdx.x + 128 i
///   Block(storage).run(RunningMax{}, x, x);
#pragma once

#include <bplg/gpu/block_exchange.hpp>
#include <bplg/gpu/kernels/block_stages.hpp>

namespace bplg {

/// Runs an operator of any network but `Tree` and `Route`, under the rules of `BlockExchange`. `V` is the
/// type of an input value, a `Tuple` for several arrays. The operator's tables must point to device memory.
template <class Op, class V, int Length, int Threads>
class BlockButterfly {
  using Kind = detail::Kind;
  using Network = detail::NetworkOf<Op>;
  using State = detail::StateOf<Op, V>;
  using Exchange = BlockExchange<State, Length, Threads>;
  using Striped = detail::gpu::Striped;
  using Weight = detail::gpu::AlignedWeight<detail::WeightOf<Op>>;
  using Memory = detail::gpu::StridedMemory<Weight>;

  static constexpr bool merges = Network::kind == Kind::merge;
  static constexpr bool has_radices = merges || Network::kind == Kind::split;
  static constexpr bool mirrors = detail::same<typename Op::Network, Mirror>;
  static constexpr bool has_weights = detail::valid<detail::DeclaredWeight, Op>;
  static constexpr int nodes = mirrors ? Length / 2 + 1 : Length;  // of a Map or a Mirror
  static_assert(Network::kind != Kind::tree,
                "bplg: BlockButterfly runs no Tree; use a pipeline, or cub::BlockScan");
  static_assert(Network::kind != Kind::route || mirrors, "bplg: for a Route, use BlockExchange::gather");

  static BPLG_ANYWHERE constexpr int weight_count() {
    if constexpr (has_weights && !has_radices) {
      return Op::weights * nodes;
    } else {
      return has_weights ? Length : 1;
    }
  }

 public:
  static constexpr int items = Exchange::items;  ///< Length / Threads
  using Storage = typename Exchange::Storage;    ///< declare it __shared__

  /// Only an operator with a weight() function needs these.
  struct Weights {
    Weight values[weight_count()];
  };

  /// Call it on the host, and copy the result to the device. It depends on `op` only through op.weight().
  static Weights weights([[maybe_unused]] const Op& op) {
    Weights table{};
    if constexpr (has_weights && has_radices) {
      constexpr auto native = detail::native_radices<Op, State>;
      for (int span = 1, radix = 0; span < Length; span *= radix) {
        radix = detail::gpu::block_radix(native, items, Length / span);
        for (int k = 0; k < span; ++k)
          detail::gpu::write_node_weights(op, native, {Length, span, radix, k}, span,
                                          &table.values[span - 1 + k]);
      }
    } else if constexpr (has_weights) {
      for (int i = 0; i < weight_count(); ++i)
        table.values[i].value = op.weight(i / nodes, Node{Length, 1, 1, i % nodes});
    }
    return table;
  }

  /// `thread` is this thread's number within its line, by default threadIdx.x.
  BPLG_DEVICE explicit BlockButterfly(Storage& storage, unsigned thread = detail::gpu::thread_index())
      : exchange_(storage, thread) {
    static_assert(!has_weights, "bplg: this operator has weights; pass a device copy of Block::weights(op)");
  }
  BPLG_DEVICE BlockButterfly(Storage& storage, const Weights& weights,
                             unsigned thread = detail::gpu::thread_index())
      : exchange_(storage, thread), weights_(weights.values) {}

  /// y may be x. `problem` is what the operator sees as at.problem.
  template <class Out>
  BPLG_DEVICE void run(const Op& op, const V (&x)[items], Out (&y)[items], Size problem = 0) const {
    if constexpr (Network::kind == Kind::map) {
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) y[i] = detail::apply_map(op, x[i], at(exchange_.element(i), problem));
    } else if constexpr (mirrors) {
      exchange_.gather(x, y, [&](unsigned i, const Storage& line) {
        const unsigned k = i < nodes ? i : Length - i;
        V pair[2] = {line[k], line[k == 0 ? 0 : Length - k]};
        op(pair, at(k, problem));
        return i == k ? V(pair[0]) : V(pair[1]);
      });
    } else {
      State states[items];
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) states[i] = detail::enter(op, x[i], at(exchange_.element(i), problem));
      if constexpr (has_radices) {
        stages<0, 1, Striped>(op, states, problem);
      } else {
        stencil(op, states, problem);
      }
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) y[i] = detail::leave(op, states[i], at(exchange_.element(i), problem));
    }
  }

 private:
  BPLG_DEVICE auto at(unsigned index, Size problem, Size span = 1, int stage = 0) const {
    return detail::element_at(Length, Size{index}, problem,
                              Memory{has_weights ? weights_ + index : nullptr, nodes}, span, stage);
  }

  template <class From, class To>
  BPLG_DEVICE void rearrange([[maybe_unused]] State (&x)[items]) const {
    if constexpr (!detail::same<From, To>) {
      const unsigned thread = exchange_.element(0);
      exchange_.move(
          x, x, [&](int i) { return From::template element<Length, Threads>(thread, i); },
          [&](int i, const Storage& line) { return line[To::template element<Length, Threads>(thread, i)]; });
    }
  }

  // `Done` is the product of the radices that have run, and `Held` the order that they left the items in.
  template <int Stage, int Done, class Held>
  BPLG_DEVICE void stages(const Op& op, State (&x)[items], Size problem) const {
    constexpr auto native = detail::native_radices<Op, State>;
    if constexpr (Done == Length) {
      rearrange<Held, Striped>(x);
    } else if constexpr (detail::gpu::block_radix(native, items, Length) == 0) {
      static_assert(detail::never<Held>,
                    "bplg: the length must be a product of the operator's radices, each of which divides "
                    "Length / Threads");
    } else {
      constexpr int span = merges ? Done : detail::gpu::span_below(native, items, Length, Length / Done);
      constexpr int radix = detail::gpu::block_radix(native, items, Length / span);
      using Merged = detail::Conditional<span * radix == Length, Striped, detail::gpu::ByNodes<span, radix>>;
      using Divided = detail::Conditional<Network::interleaved, Striped, Merged>;
      rearrange<Held, detail::Conditional<merges, Divided, Merged>>(x);
      stage<Stage, span, radix>(op, x, problem);
      stages<Stage + detail::count_prime_factors(radix), Done * radix,
             detail::Conditional<merges, Merged, Divided>>(op, x, problem);
    }
  }

  template <int Stage, int Span, int R>
  BPLG_DEVICE void stage(const Op& op, State (&x)[items], Size problem) const {
    BPLG_UNROLL
    for (int j = 0; j < items / R; ++j) {
      const Size k = exchange_.element(j) % Span;
      const Size group = exchange_.element(j) / Span;
      const Memory memory{has_weights ? weights_ + (Span - 1) + k : nullptr, Span};
      State node[R];
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) node[q] = x[j + q * (items / R)];
      detail::apply_node(op, node, detail::node_at<Span == 1>(Length, Span, Stage, k, group, problem, memory),
                         Length / (Span * R));
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) x[j + q * (items / R)] = node[q];
    }
  }

  BPLG_DEVICE void stencil(const Op& op, State (&x)[items], Size problem) const {
    constexpr bool everywhere = Network::active == detail::Active::everywhere;
    constexpr bool filling = Network::active == detail::Active::filling;
    constexpr int most = everywhere ? Length - 1 : filling ? Length : Length / 2;  // the stride's bound
    int count = 0;
    while (1 << count <= most) ++count;
    for (int stage = 0; stage < count; ++stage) {
      const unsigned s = 1U << (filling ? count - 1 - stage : stage);
      exchange_.gather(x, x, [&](unsigned i, const Storage& line) -> State {
        if (!everywhere && ((i + 1) & (2 * s - 1)) != (filling ? s : 0)) return line[i];
        const State beyond = op.template boundary<State>();
        return op(i >= s ? line[i - s] : beyond, line[i], i + s < Length ? line[i + s] : beyond,
                  at(i, problem, s, stage));
      });
    }
  }

  Exchange exchange_;
  const Weight* weights_ = nullptr;
};

}  // namespace bplg
