// The first stage, and the transposed last stage, with a neighbour that needs no pass of its own.
//
// With M nodes of radix R, the last stage's node k gives the elements k + q M. Since
//
//   n − (k + q M) = (M − k) + (R − 1 − q) M,
//
// all that they meet come from one other node. So a turn computes a pack of nodes going up and one going
// down, and then the neighbour's nodes on both.
#pragma once

#include <bplg/cpu/kernels/fused_steps.hpp>

namespace bplg::detail::cpu {

template <class Before, class Op, int R>
struct FusedFirstStageOf {
  template <int Bytes>
  static BPLG_FN void run(const void* argument, const Frame* frame) {
    using In = typename NeighbourTypes<Before>::Out;
    using Butterfly = FusedButterfly<Op, In, Bytes>;
    using State = typename Butterfly::State;
    constexpr int W = Butterfly::W;
    using Outer = FusedNeighbour<Before, W, Bytes, Butterfly::swapped>;

    const FusedCall& call = *static_cast<const FusedCall*>(argument);
    const Size n = call.stage->length;
    const Size nodes = call.stage->blocks;
    const std::uint32_t* const rows = call.stage->order;
    const Butterfly butterfly((*frame)(call.stage->op), n);
    const auto op = frame->copy_of<typename NeighbourTypes<Before>::Op>(call.neighbour.op);
    Outer before(call.neighbour, &op);
    Lookahead* const ahead = frame->ahead;

    for (Size t = 0; t < call.tiles; ++t) {
      const Size problem = frame->problem + t * call.problem_step;
      before.seek((*frame)(call.values.moved(0, t).data), (*frame)(call.beside.moved(0, t).data), problem);
      std::byte* const states = (*frame)(call.states) + t * call.state_tile;
      const std::byte* weights = call.packs + call.turns.begin * R * Outer::pack_bytes;
      for (Size turn = call.turns.begin; turn < call.turns.end; ++turn) {
        if (__builtin_expect(ahead != nullptr, 0)) ahead->tick<ticks_of(R, Bytes)>();
        const Size node = Outer::pairing == Pairing::none ? turn : node_of_turn(turn, nodes);
        Wide<In, W> in[R];
        before.pull(in, n, nodes * W, node * W, weights);
        weights = opaque(weights + R * Outer::pack_bytes);
        State x[R];
        butterfly.first(in, x, {node * W, 1}, {problem, 0}, call.scalars);
        State* const legs = opaque(reinterpret_cast<State*>(states) + rows[node]);
        BPLG_UNROLL
        for (int i = 0; i < R; ++i) legs[i / 2 + i % 2 * (R / 2)] = x[i / 2 + i % 2 * (R / 2)];
      }
    }
  }
};

template <class Op, class In, class After, int R>
struct FusedLastStageOf {
  template <int Bytes>
  static BPLG_FN void run(const void* argument, const Frame* frame) {
    const FusedCall& call = *static_cast<const FusedCall*>(argument);
    const auto op = frame->copy_of<typename NeighbourTypes<After>::Op>(call.neighbour.op);
    Line<Bytes> line(call, (*frame)(call.stage->op), &op, frame->ahead);
    for (Size t = 0; t < call.tiles; ++t) {
      line.run((*frame)(call.states) + t * call.state_tile, (*frame)(call.values.moved(0, t).data),
               (*frame)(call.beside.moved(0, t).data), frame->problem + t * call.problem_step);
    }
  }

  template <int Bytes>
  class Line {
    using Butterfly = FusedButterfly<Op, In, Bytes>;
    using State = typename Butterfly::State;
    using Out = typename Butterfly::Out;
    using Scalar = StateOf<Op, In>;
    static constexpr int W = Butterfly::W;
    static constexpr bool swapped = Butterfly::swapped;
    using Outer = FusedNeighbour<After, W, Bytes, swapped>;
    static constexpr Pairing pairing = Outer::pairing;
    static constexpr int packs = pairing == Pairing::none ? 1 : 2;  // of nodes, in a turn
    static constexpr Size node_bytes = Butterfly::weight_bytes(R, W);
    static constexpr Size turn_bytes = packs * node_bytes + R * Outer::pack_bytes;

   public:
    BPLG_FN Line(const FusedCall& call, const void* op, const void* after, Lookahead* ahead)
        : call_(call),
          op_(op),
          butterfly_(op, call.stage->length),
          after_(call.neighbour, after),
          ahead_(ahead),
          padding_(call.stage->padding),
          nodes_(call.stage->rows) {}

    BPLG_FN void run(const std::byte* states, std::byte* values, const std::byte* beside, Size problem) {
      after_.seek(values, beside, problem);
      if constexpr (pairing == Pairing::mirror) {
        if (call_.turns.begin == 0) take_node_zero(states, problem);
      }
      const Range leading = leading_nodes(pairing, nodes_);
      const std::byte* weights = call_.packs + call_.turns.begin * turn_bytes;
      for (Size turn = call_.turns.begin; turn < call_.turns.end; ++turn) {
        if (__builtin_expect(ahead_ != nullptr, 0)) ahead_->tick<packs * ticks_of(R, Bytes)>();
        const Size k = leading.begin + turn * W;
        take(states, k < leading.end - W ? k : leading.end - W, problem, weights);
        weights = opaque(weights + turn_bytes);
      }
    }

   private:
    BPLG_FN void take(const std::byte* states, Size k, Size problem, const std::byte* weights) const {
      Wide<Out, W> up[R];
      compute<1>(up, states, k, problem, weights);
      if constexpr (pairing == Pairing::none) {
        BPLG_UNROLL
        for (int q = 0; q < R; ++q, k = opaque(k + nodes_))
          after_.template push<1>(k, weights + node_bytes + q * Outer::pack_bytes, up[q]);
      } else {
        Size met = nodes_ - shortfall(pairing) - k;
        Wide<Out, W> down[R];
        compute<-1>(down, states, met, problem, weights + node_bytes);
        weights += 2 * node_bytes;
        BPLG_UNROLL
        for (int q = 0; q < R / 2; ++q, k = opaque(k + nodes_), met = opaque(met + nodes_)) {
          after_.template push<1>(k, weights + 2 * q * Outer::pack_bytes, up[q], down[R - 1 - q]);
          after_.template push<-1>(met, weights + (2 * q + 1) * Outer::pack_bytes, down[q], up[R - 1 - q]);
        }
        if constexpr (R % 2 == 1)
          after_.template push<1>(k, weights + (R - 1) * Outer::pack_bytes, up[R / 2], down[R / 2]);
      }
    }

    // Only a mirror's packs that go up, from one past a multiple of W, can meet a gap: before their last row.
    template <int Sign>
    BPLG_FN void compute(Wide<Out, W> (&out)[R], const std::byte* states, Size k, Size problem,
                         const std::byte* weights) const {
      constexpr Size bytes = sizeof(State);
      const std::byte* const first = opaque(states + padding_(k) * bytes);
      const std::byte* const last = Sign > 0 && pairing == Pairing::mirror
                                        ? states + padding_(k + W - 1) * bytes
                                        : first + (W - 1) * Sign * bytes;
      State x[R];
      load_transposed_states<Scalar, W, swapped>(
          x, [&](int l) BPLG_INLINE { return l == W - 1 ? last : first + l * Sign * bytes; });
      butterfly_.last(x, {k, Sign}, call_.stage->number, {problem, 0}, weights);
      butterfly_.leave(x, out, {k, Sign}, {problem, 0});
    }

    // Its elements, the multiples of M, meet each other.
    BPLG_FN void take_node_zero(const std::byte* states, Size problem) const {
      const FusedButterfly<Op, In, 0> scalars(op_, call_.stage->length);
      Scalar x[R];
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) x[q] = lane_of<Scalar>(states, W, lane_order(q, W, swapped));
      scalars.last(x, 0, call_.stage->number, problem, call_.scalars);
      Out z[R];
      scalars.leave(x, z, 0, problem);
      const std::byte* const weights = call_.scalars + Butterfly::weight_bytes(R);
      BPLG_UNROLL
      for (int q = 0; q <= R / 2; ++q)
        after_.push_one(q * nodes_, weights + q * Outer::scalar_bytes, z[q], z[(R - q) % R]);
    }

    const FusedCall& call_;
    const void* op_;
    const Butterfly butterfly_;
    Outer after_;
    Lookahead* const ahead_;
    const Padding padding_;
    const Size nodes_;
  };
};

}  // namespace bplg::detail::cpu
