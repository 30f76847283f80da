// The loops of Merge, Split and Stencil. A node loads its R states, calls the operator and stores them; the
// roles differ only in where the states come from and go to.
#pragma once

#include <bplg/cpu/position.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::cpu {

// W rows of states, transposed.
template <class Scalar, bool Swapped, class State, int W>
BPLG_FN void load_turned(State (&x)[W], const State* rows) {
  using P = Pack<Bits<Scalar>, W>;
  BPLG_UNROLL
  for (int f = 0; f < field_count<Scalar>; ++f) {
    P field[W];
    load_transposed<Swapped>(field, bytes_at(*rows) + f * sizeof(P), sizeof(State));
    BPLG_UNROLL
    for (int q = 0; q < W; ++q) field[q].store(bytes_at(x[lane_order(q, W, Swapped)]) + f * sizeof(P));
  }
}

template <class Scalar, bool Swapped, class State, int W>
BPLG_FN void store_turned(const State (&x)[W], State* rows) {
  using P = Pack<Bits<Scalar>, W>;
  BPLG_UNROLL
  for (int f = 0; f < field_count<Scalar>; ++f) {
    P field[W];
    BPLG_UNROLL
    for (int q = 0; q < W; ++q) field[q] = P::load(bytes_at(x[lane_order(q, W, Swapped)]) + f * sizeof(P));
    store_transposed<Swapped>(field, bytes_at(*rows) + f * sizeof(P), sizeof(State));
  }
}

template <class Op, class In, Role Where, int R>
struct StageOf {
  static constexpr bool interleaved = NetworkOf<Op>::interleaved;
  static constexpr bool is_short = Where == Role::short_end;
  static constexpr bool is_end = Where != Role::middle && Where != Role::skewed_middle;
  static constexpr bool turns = Where == Role::turn;
  static constexpr bool skewed = turns || Where == Role::skewed_middle || Where == Role::skewed_long_end;
  static constexpr bool enters = is_end && is_short == (NetworkOf<Op>::kind != Kind::split);
  static constexpr bool leaves = is_end && !enters;

  template <int Bytes>
  static BPLG_FN void run(const Stage* given_stage, const Tiles* given_tiles, Range blocks, Range nodes) {
    using Types = StepTypes<Op, In, Bytes>;
    using Out = typename Types::Out;
    using State = typename Types::State;
    using Reader = typename Types::template Reader<skewed>;
    using Index = typename Types::Index;
    constexpr int W = Types::lanes;
    constexpr bool swapped = Types::swapped;
    constexpr int order = swapped ? swapped_order : 1;

    // Copies, which stores cannot change.
    const Stage stage = *given_stage;
    const Tiles tiles = *given_tiles;
    const Op op = *static_cast<const Op*>(stage.op);

    const Size state_leg = is_short ? 1 : stage.padding(stage.rows);
    const Size value_leg = !is_short ? stage.rows : interleaved ? stage.blocks : 1;
    if (is_short) nodes = {0, 1};
    if (turns) blocks = {0, 1};

    for (Size t = 0; t < tiles.count; ++t) {
      State* const states = reinterpret_cast<State*>(tiles.states + t * tiles.state_tile);
      const auto all_values = rows_of<Out, W>(tiles, t);
      const Index problem = in_lanes<W, swapped>(tiles.problem, tiles, t);
      const Index element = in_lanes<W, swapped>(tiles.element, tiles, t);
      const Index part = in_lanes<W, swapped>(tiles.part, tiles, t);
      const auto element_in = [&](Size row) BPLG_INLINE {
        return
            typename Types::ElementAt{stage.length, 1, 0, element + row * tiles.element_row, 0, problem, {}};
      };

      for (Size i = blocks.begin; i < blocks.end; ++i) {
        const Size other = interleaved && R > 1 && !turns ? stage.order[i] : i;
        const Size first_state = (is_short ? other : i * stage.rows) * R;
        const Size first_value = is_short && interleaved ? i : first_state;
        const Index group = part * stage.part_groups + (is_short ? i : other) * stage.block_groups;
        Reader memory{tiles.weights + t * tiles.weight_tile};

        for (Size next = nodes.begin; next < nodes.end; next += turns ? W : 1) {
          const Size k = turns && next > nodes.end - W ? nodes.end - W : next;
          State* const legs = states + stage.padding(first_state + k);
          [[maybe_unused]] auto values = all_values;
          if constexpr (is_end) {
            values.keep(first_value + k, value_leg);
            if (const Size ahead = enters ? tiles.from_ahead : tiles.to_ahead; ahead != 0) {
              for (int q = 0; q < R; ++q) values.prefetch(q, ahead);
            }
          }
          State x[R];

          if constexpr (enters) {
            BPLG_UNROLL
            for (int q = 0; q < R; ++q) {
              Wide<In, W> value;
              values.template load<order>(&value, q);
              x[q] = detail::enter(op, value, element_in(first_value + k + q * value_leg));
            }
          } else if constexpr (turns) {
            load_turned<typename Types::Scalar, swapped>(x, legs);
          } else {
            BPLG_UNROLL
            for (int q = 0; q < R; ++q) x[q] = legs[q * state_leg];
          }

          if constexpr (R > 1) {
            apply_node(op, x,
                       node_at<is_short>(stage.length, is_short ? 1 : stage.span, stage.number,
                                         index_of<Index>(tiles, t, k), group, problem, memory),
                       stage.groups);
            memory.weights += (R - 1) * Reader::weight_bytes;
          }

          if constexpr (leaves) {
            BPLG_UNROLL
            for (int q = 0; q < R; ++q) {
              const Size row = first_value + k + q * value_leg;
              const auto value = spread<Wide<Out, W>>(detail::leave(op, x[q], element_in(row)));
              values.template store<order>(&value, q);
            }
          } else if constexpr (turns) {
            store_turned<typename Types::Scalar, swapped>(x, legs);
          } else {
            BPLG_UNROLL
            for (int q = 0; q < R; ++q) legs[q * state_leg] = x[q];
          }
        }
      }
    }
  }

  template <class Out, int W>
  static BPLG_FN auto rows_of(const Tiles& tiles, Size tile) {
    if constexpr (enters) {
      return Rows<In, W>(tiles.from, tile);
    } else if constexpr (leaves) {
      return Rows<Out, W>(tiles.to, tile);
    } else {
      return nullptr;
    }
  }

  // In a skewed stage rows lie as many nodes apart as their values do.
  template <class Index>
  static BPLG_FN auto index_of(const Tiles& tiles, Size tile, Size row) {
    if constexpr (skewed) {
      return Index{tiles.node.base + tile * tiles.node.tile + row * tiles.element_row, 1};
    } else {
      return row;
    }
  }
};

// See Squares. It depends on sizes alone, so operators share it.
template <class T, int Fields, int W, bool Swapped, bool ToNodes>
struct SquaresOf {
  using P = Pack<T, W>;
  static constexpr Size row = Fields * sizeof(P);

  template <int Bytes>
  static BPLG_FN void run(const Squares* given) {
    const Squares squares = *given;
    for (Size s = 0; s < squares.part_count; ++s) {
      for (Size t = 0; t < squares.node_count; ++t) {
        std::byte* const parts = squares.parts + s * squares.part_tile + t * W * row;
        std::byte* const nodes = squares.nodes + t * squares.node_tile;
        for (int f = 0; f < Fields; ++f)
          swap(parts + f * sizeof(P), nodes + f * sizeof(P), squares.places + s * W);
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
  static BPLG_FN void run(const Step* step, const Tiles* given_tiles, const StencilStage* given_stage,
                          int number, std::byte* to) {
    using Types = StepTypes<Op, In, Bytes>;
    using State = typename Types::State;
    const StencilStage stage = *given_stage;
    const Tiles tiles = *given_tiles;
    const Op op = *reinterpret_cast<const Op*>(step->object.data());
    const Size n = step->input_length;
    const State boundary = op.template boundary<State>();

    for (Size t = 0; t < tiles.count; ++t) {
      const auto* const before = reinterpret_cast<const State*>(tiles.states + t * tiles.state_tile);
      auto* const after = reinterpret_cast<State*>(to + t * tiles.state_tile);
      const auto problem = in_lanes<Types::lanes, Types::swapped>(tiles.problem, tiles, t);
      for (Size j = 0, i = stage.first; j < stage.count; ++j, i += stage.step) {
        const State& left = i >= stage.stride ? before[i - stage.stride] : boundary;
        const State& right = i + stage.stride < n ? before[i + stage.stride] : boundary;
        after[i] =
            op(left, before[i], right,
               element_at(n, i, problem, typename Types::template Reader<false>{}, stage.stride, number));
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
