// A Tree with a circuit, within one thread block. A thread's items and a line's ranks are powers of two.
//
// The states stay in registers. A stage of distance s < items works within each thread, and one of s ≥ items
// between threads. Those states that other threads read pass through the threads' cells in shared memory.
#pragma once

#include <bplg/gpu/kernels/tree_block.hpp>

namespace bplg::detail::gpu {

// Its functions are those of BlockTree, and every thread must make the same calls.
template <class Op, class Item, class Shape>
class BlockCircuit : public BlockTree<Op, Item, Shape> {
  using Base = BlockTree<Op, Item, Shape>;
  using Base::op_, Base::rank_, Base::shared_;

 public:
  using Base::Base, Base::holds;
  using Types = typename Base::Types;
  using Summary = typename Base::Summary;
  using Context = typename Base::Context;
  using Accumulator = typename Base::Accumulator;
  using Facts = CircuitOf<Op, Types>;

  static constexpr int shared_bytes =
      circuit_shared_bytes(Shape::threads, Shape::items, Base::slot_bytes, Facts::state_bytes, Facts::dense);

  template <class Read, class Write>
  BPLG_DEVICE Verdict whole_line(int length, const Read& read, const Write& write) {
    Summary summary = this->up_sweep(length, read);
    Context context{};
    if (rank_ == 0 && length > 0) context = op_.root(summary, length);
    Accumulator accumulator{};
    down_sweep(context, accumulator, length, read, write);
    return this->judge(summary, accumulator, length > 0, length);
  }

  template <class Read, class Write>
  BPLG_DEVICE void down_sweep(Context range, Accumulator& accumulator, int length, const Read& read,
                              const Write& write) {
    if (rank_ == 0) Base::put(this->slot_, range);
    block_barrier();
    range = Base::template get<Context>(this->partner(-rank_));
    block_barrier();  // the cells lie over other lines' slots

    Values<OpenedState<Op, Types>, items> opened{};
    BPLG_UNROLL
    for (int i = 0; i < items; ++i) {
      if (holds(i, length))
        opened.item[i] = op_.open(enter_tree(op_, read(i)), range, is_first(i), is_last(i, length));
    }
    const auto states = through(opened, typename Op::Circuit{});

    using S = typename Facts::Last;
    publish_ends(states);
    const S before = from<S>(rank_ - 1, last_cell);
    const S after = from<S>(rank_ + 1, first_cell);
    block_barrier();
    BPLG_UNROLL
    for (int i = 0; i < items; ++i) {
      if (!holds(i, length)) continue;
      const Context own =
          op_.close(i > 0 ? states.item[i - 1] : before, states.item[i],
                    i + 1 < items ? states.item[i + 1] : after, range, is_first(i), is_last(i, length));
      write(i, Types::leave(op_, read(i), own, accumulator));
    }
  }

 private:
  static constexpr int items = Shape::items;
  static_assert((items & (items - 1)) == 0 && (Shape::ranks & (Shape::ranks - 1)) == 0);
  static constexpr int first_cell = 0, last_cell = 1;

  // The distances are the powers of two under this.
  static constexpr int reach = Shape::length > 0 ? Shape::length : Shape::tile;
  static BPLG_DEVICE constexpr int levels_under(int n) { return n > 1 ? 1 + levels_under((n + 1) / 2) : 0; }
  static constexpr int inner_levels = levels_under(reach < items ? reach : items);
  static constexpr int outer_levels = levels_under(reach) - inner_levels;

  BPLG_DEVICE bool is_first(int item) const { return item == 0 && rank_ == 0; }
  BPLG_DEVICE bool is_last(int item, int length) const {
    if (!Base::is_regular) return rank_ * items + item == length - 1;
    return item == (reach - 1) % items && rank_ == (reach - 1) / items;
  }

  static BPLG_DEVICE void wait_for_line() { Base::wait_for_partner(Shape::ranks > 1 ? Base::top_span() : 1); }

  // Field by field, the threads' cells lie side by side. With fields of one size, a thread's own memory is
  // the same in every stage, and no line need wait for another.
  static constexpr int word = alignof(OpenedState<Op, Types>);
  template <class S>
  BPLG_DEVICE char* cell_of(int rank, int cell) const {
    static_assert(alignof(S) == word, "bplg: the states of a Circuit must have fields of one size");
    const int thread = static_cast<int>(thread_index()) + (rank - rank_) * Shape::distance;
    return shared_ + (cell * Shape::threads * int{sizeof(S)} + thread * word);
  }
  template <class S>
  BPLG_DEVICE void publish(int cell, const S& state) const {
    store<word>(cell_of<S>(rank_, cell), state, Shape::threads * word);
  }
  template <class S>
  BPLG_DEVICE S from(int rank, int cell) const {
    if (rank < 0 || rank >= Shape::ranks) return S{};
    return load<S, word>(cell_of<S>(rank, cell), Shape::threads * word);
  }
  template <class S>
  BPLG_DEVICE void publish_ends(const Values<S, items>& states) const {
    publish(first_cell, states.item[0]);
    publish(last_cell, states.item[items - 1]);
    wait_for_line();
  }

  template <class S>
  BPLG_DEVICE Values<S, items> through(const Values<S, items>& states, Circuit<> /*none*/) const {
    return states;
  }

  template <class S, class Stage, class... Later>
  BPLG_DEVICE auto through(Values<S, items> states, Circuit<Stage, Later...> /*stages*/) const {
    constexpr bool falls = same<typename Stage::Network, Stencil<Filling>>;
    const auto between_threads = [&] {
      BPLG_UNROLL_BY(1)
      for (int level = 0; level < outer_levels; ++level)
        across_threads<Stage>(states, 1 << (falls ? outer_levels - 1 - level : level));
    };
    if (falls) between_threads();
    static_for<inner_levels>([&](auto level) {
      constexpr int up = decltype(level)::value;
      within_threads<Stage, 1 << (falls ? inner_levels - 1 - up : up)>(states);
    });
    if (!falls) between_threads();

    Values<AfterStage<Stage, S>, items> next;
    BPLG_UNROLL
    for (int i = 0; i < items; ++i) next.item[i] = detail::leave(Stage{}, states.item[i], 0);
    return through(next, Circuit<Later...>{});
  }

  // Of a Stencil. One that is not dense publishes a single item at a time.
  template <class Stage>
  static BPLG_DEVICE constexpr int cell_for(int item) {
    return NetworkOf<Stage>::active == Active::everywhere ? item : 0;
  }

  template <class Stage, int Distance, class S>
  BPLG_DEVICE void within_threads(Values<S, items>& states) const {
    const Values<S, items> old = states;
    if constexpr (is_fan<Stage>) {
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) {
        const int seam = i / (2 * Distance) * 2 * Distance + Distance;
        states.item[i] = fan_node<Stage>(i >= seam, old.item[i], old.item[seam - 1], old.item[seam]);
      }
    } else {
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) {
        const bool read_from_right = i + Distance >= items && updates<Stage>(i + Distance - items, Distance);
        const bool read_from_left = i < Distance && updates<Stage>(i - Distance + items, Distance);
        if (read_from_right || read_from_left) publish(cell_for<Stage>(i), old.item[i]);
      }
      wait_for_line();
      const auto at = [&](int i) {
        const int item = i & (items - 1);
        return i == item ? old.item[item] : from<S>(rank_ + (i < 0 ? -1 : 1), cell_for<Stage>(item));
      };
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) {
        if (updates<Stage>(i, Distance))
          states.item[i] = Stage{}(at(i - Distance), old.item[i], at(i + Distance));
      }
      wait_for_line();
    }
  }

  // At a distance of so many threads.
  template <class Stage, class S>
  BPLG_DEVICE void across_threads(Values<S, items>& states, int distance) const {
    if constexpr (is_fan<Stage>) {
      publish_ends(states);
      const int seam = (rank_ & -(2 * distance)) + distance;
      const S left_last = from<S>(seam - 1, last_cell);
      const S right_first = from<S>(seam, first_cell);
      const auto on_side = [&](bool right) {
        BPLG_UNROLL
        for (S& state : states.item) state = fan_node<Stage>(right, state, left_last, right_first);
      };
      if (rank_ < seam) {
        on_side(false);
      } else {
        on_side(true);
      }
    } else {
      constexpr int first = NetworkOf<Stage>::active == Active::everywhere ? 0 : items - 1;
      BPLG_UNROLL
      for (int i = first; i < items; ++i) publish(cell_for<Stage>(i), states.item[i]);
      wait_for_line();
      BPLG_UNROLL
      for (int i = first; i < items; ++i) {
        if (!updates<Stage>(rank_, distance)) continue;
        states.item[i] = Stage{}(from<S>(rank_ - distance, cell_for<Stage>(i)), states.item[i],
                                 from<S>(rank_ + distance, cell_for<Stage>(i)));
      }
    }
    wait_for_line();
  }
};

}  // namespace bplg::detail::gpu
