// The loops of a step besides its stages and nodes: transposing states, a Stencil, and composing weights.
#pragma once

#include <bplg/cpu/kernels/position.hpp>

#include <utility>

namespace bplg::detail::cpu {

// See Transposes. It depends on sizes alone, so operators share it.
template <class T, int Fields, int W, bool Swapped, bool ToNodes>
struct TransposesOf {
  using P = Pack<T, W>;
  static constexpr Size row = Fields * sizeof(P);

  template <int Bytes>
  static BPLG_FN void run(const Transposes* given) {
    const Transposes all = *given;
    for (Size s = 0; s < all.part_count; ++s) {
      for (Size t = 0; t < all.node_count; ++t) {
        std::byte* const parts = all.parts + s * all.part_tile + t * W * row;
        std::byte* const nodes = all.nodes + t * all.node_tile;
        for (int f = 0; f < Fields; ++f)
          swap(parts + f * sizeof(P), nodes + f * sizeof(P), all.places + s * W);
      }
    }
  }

  static BPLG_FN void swap(std::byte* parts, std::byte* nodes, const std::uint32_t* places) {
    P field[W];
    if constexpr (ToNodes) {
      load_transposed<Swapped>(field, parts, row);
      BPLG_UNROLL
      for (int l = 0; l < W; ++l) field[l].store(nodes + places[lane_order(l, W, Swapped)] * row);
    } else {
      BPLG_UNROLL
      for (int l = 0; l < W; ++l) field[l] = P::load(nodes + places[lane_order(l, W, Swapped)] * row);
      store_transposed<Swapped>(field, parts, row);
    }
  }
};

template <class Op, class In>
struct StencilOf {
  template <int Bytes>
  static BPLG_FN void run(const Call* given, const Frame* frame, const SlidingStage* stages, int count) {
    using Types = StepTypes<Op, In, Bytes>;
    using State = typename Types::State;
    const Call call = *given;
    const Op op = frame->copy_of<Op>(call.op);
    const Size n = call.step->input_length;
    const State boundary = op.template boundary<State>();

    for (Size t = 0; t < call.tiles; ++t) {
      auto* x = reinterpret_cast<State*>((*frame)(call.states) + t * call.state_tile);
      const auto problem = in_lanes<Types::lanes, Types::swapped>(call.problem, call, t, frame->problem);
      for (int number = 0; number < count; x += stages[number++].slide) {
        const SlidingStage stage = stages[number];
        for (Size j = 0, i = stage.first; j < stage.count; ++j, i += stage.step) {
          const State& left = i >= stage.stride ? x[i - stage.stride] : boundary;
          const State& right = i + stage.stride < n ? x[i + stage.stride] : boundary;
          x[i + stage.slide] =
              op(left, std::as_const(x[i]), right,
                 element_at(n, i, problem, typename Types::template Reader<false>{}, stage.stride, number));
        }
      }
    }
  }
};

template <class Op, int W>
struct CompositionOf {
  template <int Bytes>
  static BPLG_FN void run(const void* given_op, const Composition* given) {
    using Weight = typename Op::Weight;
    using Packs = Wide<Weight, W>;
    const Op op = *static_cast<const Op*>(given_op);
    const Composition c = *given;
    const auto* fine = reinterpret_cast<const Packs*>(c.fine);
    auto* out = reinterpret_cast<Packs*>(c.out);
    for (Size i = 0; i < c.fine_count; ++i, fine += c.slots) {
      Memory<Weight, W, Bytes, false> coarse{c.coarse};
      for (Size j = 0; j < c.coarse_count; ++j, coarse.weights += c.slots * sizeof(Weight)) {
        for (int slot = 0; slot < c.slots; ++slot) *out++ = op.compose(fine[slot], coarse.weight(slot));
      }
    }
  }
};

}  // namespace bplg::detail::cpu
