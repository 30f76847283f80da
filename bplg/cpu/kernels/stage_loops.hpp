// The loops of Merge and Split. A node loads its R states, calls the operator and stores them; the
// roles differ only in where the states come from and go to.
#pragma once

#include <bplg/cpu/kernels/position.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::cpu {

// The rows of states at row(0) … row(W − 1), transposed, as far as their first R lanes.
template <class Scalar, int W, bool Swapped, class State, int R, class Where>
BPLG_FN void load_transposed_states(State (&x)[R], const Where& row) {
  using P = Pack<Bits<Scalar>, W>;
  BPLG_UNROLL
  for (int f = 0; f < field_count<Scalar>; ++f) {
    P field[W];
    load_transposed<Swapped>(field, [&](int l) BPLG_INLINE { return row(l) + f * sizeof(P); });
    BPLG_UNROLL
    for (int q = 0; q < R; ++q) field[lane_order(q, W, Swapped)].store(bytes_at(x[q]) + f * sizeof(P));
  }
}

template <class Scalar, bool Swapped, class State, int W>
BPLG_FN void store_transposed_states(const State (&x)[W], std::byte* rows) {
  using P = Pack<Bits<Scalar>, W>;
  BPLG_UNROLL
  for (int f = 0; f < field_count<Scalar>; ++f) {
    P field[W];
    BPLG_UNROLL
    for (int q = 0; q < W; ++q) field[q] = P::load(bytes_at(x[lane_order(q, W, Swapped)]) + f * sizeof(P));
    store_transposed<Swapped>(field, rows + f * sizeof(P), sizeof(State));
  }
}

// An operator whose enter and leave keep the type may say when they do nothing at all.
template <class Op>
using DeclaredPlain = decltype(some<const Op&>().has_plain_ends());

// Whether a line may have fewer sub-problems than lanes.
template <class Op, class In>
inline constexpr bool may_leave_lanes_idle = same<typename Op::Network, Merge<Interleaved>> && !is_tuple<In>;

template <class Op, class In, Role Where, int R>
struct StageOf {
  static constexpr bool interleaved = NetworkOf<Op>::interleaved;
  static constexpr bool is_whole = Where == Role::whole_line || Where == Role::scalar_line;
  static constexpr bool transposes_values = Where == Role::whole_line;
  static constexpr bool is_first = Where == Role::first || is_whole;
  static constexpr bool moves_values = Where != Role::middle && Where != Role::lanewise_middle;
  static constexpr bool transposes_states = Where == Role::transposed_last;
  static constexpr bool lanewise =
      transposes_states || Where == Role::lanewise_middle || Where == Role::lanewise_last;
  static constexpr bool enters =
      is_whole || (moves_values && is_first == (NetworkOf<Op>::kind != Kind::split));
  static constexpr bool leaves = is_whole || (moves_values && !enters);

  template <int Bytes>
  static BPLG_FN void run(const void* argument, const Frame* frame) {
    const Call& call = *static_cast<const Call*>(argument);
    const Op op = frame->copy_of<Op>(call.stage->op);
    // A second copy of the loop is worth compiling where most time goes.
    if constexpr (moves_values && Bytes > 16 && R > 2 && (R & (R - 1)) == 0 && valid<DeclaredPlain, Op>) {
      if (op.has_plain_ends()) return Tile<Bytes, true>(op, call, *frame).run_all();
    }
    Tile<Bytes, false>(op, call, *frame).run_all();
  }

  // Its loops do nothing from node to node but add: a node is only 50 to 200 instructions. No range is empty.
  template <int Bytes, bool Plain>
  class Tile {
    using Types = StepTypes<Op, In, Where == Role::scalar_line ? 0 : Bytes>;
    using Out = typename Types::Out;
    using State = typename Types::State;
    using Reader = typename Types::template Reader<lanewise>;
    using Index = typename Types::Index;
    static constexpr int W = Types::lanes;
    static constexpr bool swapped = Types::swapped;
    using Way = Walk<1, swapped>;
    static constexpr bool dense = transposes_states || Where == Role::scalar_line;

    static constexpr bool may_idle = Where == Role::first && R > 1 && W != 0 && may_leave_lanes_idle<Op, In>;

    // The values of a node: element `row` + q · `value_leg_` is in row q.
    struct Values {
      Conditional<enters, Rows<In, W, dense>, NoRows> from;
      Conditional<leaves, Rows<Out, W, dense>, NoRows> to;
      Size row;
      const std::byte* last_leg = nullptr;  // if lanes may be idle

      BPLG_FN void advance(Size rows) {
        from.advance(rows);
        to.advance(rows);
        row += rows;
      }
    };

   public:
    BPLG_FN Tile(const Op& op, const Call& call, const Frame& frame)
        : op_(op),
          call_(call),
          stage_(*call.stage),
          frame_(frame),
          ahead_(frame.ahead),
          states_(frame(call.states)),
          weights_(frame(call.weights)),
          values_{{frame, call.from}, {frame, call.to}, 0},
          state_leg_((is_first ? 1 : stage_.padding(stage_.rows)) * state_bytes),
          value_leg_(!is_first                  ? stage_.rows
                     : interleaved && !is_whole ? stage_.blocks
                                                : 1) {
      values_.from.keep_every(value_leg_);
      values_.to.keep_every(value_leg_);
      if constexpr (is_first || transposes_states) {
        const Size first = transposes_states ? call.nodes.begin : call.blocks.begin * (interleaved ? 1 : R);
        if constexpr (!is_whole) values_.advance(first);
        if constexpr (transposes_states) states_ += stage_.padding(first) * state_bytes;
      }
    }

    BPLG_FN void run_all() {
      for (Size t = 0;;) {
        first_node_ = call_.node.base + t * call_.node.tile;
        problem_ = in_lanes<W, swapped>(call_.problem, call_, t, frame_.problem);
        element_ = in_lanes<W, swapped>(call_.element, call_, t);
        part_ = in_lanes<W, swapped>(call_.part, call_, t);
        run();
        if (++t == call_.tiles) return;
        states_ += call_.state_tile;
        if constexpr (lanewise && !transposes_states) weights_ += call_.weight_tile;
        values_.from.next_tile();
        values_.to.next_tile();
      }
    }

   private:
    static constexpr Size state_bytes = sizeof(State);
    static constexpr Size node_weight_bytes = valid<DeclaredWeight, Op> ? (R - 1) * Reader::weight_bytes : 0;

    BPLG_FN void run() const {
      if constexpr (is_whole) {
        node(nullptr, values_, 0, 0, weights_);
      } else if constexpr (is_first) {
        run_first();
      } else if constexpr (transposes_states) {
        run_transposed_last();
      } else {
        Size block = call_.blocks.begin;
        do {
          run_block(block);
        } while (++block < call_.blocks.end);
      }
    }

    BPLG_FN void run_first() const {
      constexpr int step = interleaved ? 1 : R;
      const std::uint32_t* const rows = stage_.order;
      Size group = call_.blocks.begin;
      Values values = values_;
      // With idle lanes, a load of the line's last row would pass its end. That row is copied instead.
      [[maybe_unused]] In last_row[may_idle ? W : 1];
      Size short_group = -1;
      if constexpr (may_idle) {
        if (call_.tile_lanes < W) {
          short_group = stage_.blocks - 1;
          auto from = values.from;
          from.advance(short_group - group);
          for (int lane = 0; lane < W; ++lane) {
            const Size used = lane < call_.tile_lanes ? lane : 0;
            __builtin_memcpy(static_cast<void*>(last_row + lane), from.address(R - 1) + used * sizeof(In),
                             sizeof(In));
          }
        }
      }
      do {
        if constexpr (may_idle)
          values.last_leg = group == short_group ? bytes_at(last_row[0]) : values.from.address(R - 1);
        node(opaque(states_ + (interleaved && R > 1 ? rows[group] : stage_.padding(group * R)) * state_bytes),
             values, 0, group, weights_);
        values.advance(step);
      } while (++group < call_.blocks.end);
    }

    // Where there are gaps, W divides the nodes.
    BPLG_FN void run_transposed_last() const {
      const Size mask = stage_.padding.mask();
      const Size last = call_.nodes.end - W;
      Size k = call_.nodes.begin;
      std::byte* legs = states_;
      Values values = values_;
      for (const std::byte* weights = weights_;; weights = opaque(weights + node_weight_bytes)) {
        node(opaque(legs), values, k, 0, weights);
        k += W;
        legs += W * state_bytes;
        values.advance(W);
        if (__builtin_expect(k > last, 0)) {
          if (k == last + W) return;
          legs -= (k - last) * state_bytes;
          values.advance(last - k);
          k = last;
        } else if (__builtin_expect((k & mask) == 0, 0)) {
          legs += stage_.padding.gap * state_bytes;
        }
      }
    }

    // A block either lies between two gaps, or starts at one.
    BPLG_FN void run_block(Size block) const {
      const Size group = interleaved && R > 1 ? stage_.order[block] : block;
      const Size mask = stage_.padding.mask();
      const Size end = call_.nodes.end;
      Size k = call_.nodes.begin;
      const Size first = block * stage_.rows * R + k;
      std::byte* legs = states_ + stage_.padding(first) * state_bytes;
      Values values = values_;
      values.advance(first);
      for (const std::byte* weights = weights_;; legs += stage_.padding.gap * state_bytes) {
        const Size gap = (k | mask) < end ? (k | mask) + 1 : end;
        do {
          node(legs, values, k, group, weights);
          legs = opaque(legs + state_bytes);
          values.advance(1);
          weights = opaque(weights + node_weight_bytes);
        } while (++k != gap);
        if (k == end) return;
      }
    }

    BPLG_FN void node(std::byte* legs, const Values& values, Size k, Size group,
                      const std::byte* weights) const {
      if (W != 0 && __builtin_expect(ahead_ != nullptr, 0)) ahead_->tick<is_whole ? R : ticks_of(R, Bytes)>();
      if constexpr (moves_values && !is_whole && !transposes_states) {
        if (__builtin_expect(call_.ahead != 0, 0)) prefetch(values);
      }
      State x[R];
      load(x, legs, values);
      if constexpr (R > 1) {
        apply_node(op_, x,
                   node_at<is_first>(stage_.length, is_first ? 1 : stage_.span, stage_.number, index_of(k),
                                     part_ * stage_.part_groups + group * stage_.block_groups, problem_,
                                     Reader{weights}),
                   stage_.groups);
      }
      store(x, legs, values);
    }

    BPLG_FN void prefetch(const Values& values) const {
      for (int q = 0; q < R; ++q) {
        if constexpr (enters) values.from.prefetch(q, call_.ahead);
        if constexpr (leaves) values.to.prefetch(q, call_.ahead);
      }
    }

    BPLG_FN void load(State (&x)[R], const std::byte* legs, const Values& values) const {
      if constexpr (enters) {
        static_assert(!Plain || (same<Wide<In, W>, State> && same<In, Out>),
                      "bplg: has_plain_ends is for an operator whose enter and leave keep the type");
        Wide<In, W> in[R];
        if constexpr (transposes_values) values.from.template load_lines<swapped, R>(in);
        auto from = values.from;
        BPLG_UNROLL
        for (int q = 0; q < R; ++q, from.skip(1)) {
          if constexpr (may_idle) {
            load_values<In, W, Way>(in + q, q == R - 1 ? values.last_leg : from.address(0));
          } else if constexpr (!transposes_values) {
            from.template load<Way>(in + q, 0);
          }
          if constexpr (Plain) {
            x[q] = in[q];
          } else {
            x[q] = detail::enter(op_, in[q], element_at(values, q));
          }
        }
      } else if constexpr (transposes_states) {
        load_transposed_states<typename Types::Scalar, W, swapped>(
            x, [&](int l) BPLG_INLINE { return legs + l * state_bytes; });
      } else {
        BPLG_UNROLL
        for (int q = 0; q < R; ++q, legs = opaque(legs + state_leg_)) move_state(bytes_at(x[q]), legs);
      }
    }

    // Before a transposed last stage, the states may have no more alignment than its values.
    static BPLG_FN void move_state(std::byte* to, const std::byte* from) {
      if constexpr (Types::can_transpose) {
        using P = Pack<Bits<typename Types::Scalar>, W>;
        BPLG_UNROLL
        for (unsigned offset = 0; offset < sizeof(State); offset += sizeof(P))
          P::load(from + offset).store(to + offset);
      } else {
        *reinterpret_cast<State*>(to) = *reinterpret_cast<const State*>(from);
      }
    }

    // The last level of a node yields q with q + R/2. Storing them together frees their registers soonest.
    static constexpr int halves = R % 2 == 0 ? 2 : 1;
    static constexpr int stored(int i) { return i / halves + i % halves * (R / 2); }

    BPLG_FN void store(const State (&x)[R], std::byte* legs, const Values& values) const {
      if constexpr (leaves) {
        Wide<Out, W> out[R];
        decltype(values.to) to[] = {values.to, values.to};
        to[1].skip(R / 2);
        BPLG_UNROLL
        for (int i = 0; i < R; ++i) {
          const int q = stored(i);
          if constexpr (Plain) {
            out[q] = x[q];
          } else {
            out[q] = spread<Wide<Out, W>>(detail::leave(op_, x[q], element_at(values, q)));
          }
          if constexpr (!transposes_values) to[i % halves].template store<Way>(out + q, 0);
          to[i % halves].skip(1);
        }
        if constexpr (transposes_values) values.to.template store_lines<swapped, R>(out);
      } else if constexpr (transposes_states) {
        store_transposed_states<typename Types::Scalar, swapped>(x, legs);
      } else {
        std::byte* to[] = {opaque(legs), opaque(legs + R / 2 * state_leg_)};
        BPLG_UNROLL
        for (int i = 0; i < R; ++i) {
          move_state(to[i % halves], bytes_at(x[stored(i)]));
          to[i % halves] = opaque(to[i % halves] + state_leg_);
        }
      }
    }

    BPLG_FN typename Types::ElementAt element_at(const Values& values, int q) const {
      return {stage_.length, 1, 0, element_ + (values.row + q * value_leg_) * call_.element_row, 0,
              problem_,      {}};
    }

    // In a lanewise stage rows lie as many nodes apart as their values do.
    BPLG_FN auto index_of(Size row) const {
      if constexpr (lanewise) {
        return Index{first_node_ + row * call_.element_row, 1};
      } else {
        return row;
      }
    }

    const Op& op_;
    const Call& call_;
    const Stage& stage_;
    const Frame& frame_;
    Lookahead* ahead_;
    std::byte* states_;
    const std::byte* weights_;
    Values values_;
    Size state_leg_, value_leg_, first_node_ = 0;
    Index problem_{}, element_{}, part_{};
  };
};

}  // namespace bplg::detail::cpu
