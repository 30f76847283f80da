// A Tree that is sequential or iterates, on lines that do not fit a block. One block walks all their tiles.
// Its part of the workspace holds the lines' slots, and then the states, a row of the block's threads for
// each item of each tile.
#pragma once

#include <bplg/gpu/kernels/tree_phases.hpp>

namespace bplg::detail::gpu {

template <class Op, class Shape, class Inputs, class Outputs, class P>
class TreeWalk {
  using Lines = TreeLines<Op, Shape, Inputs, Outputs>;
  using Tree = typename Lines::Tree;
  using Summary = typename Tree::Summary;
  using Context = typename Tree::Context;
  using Accumulator = typename Tree::Accumulator;

 public:
  // The parts are variables of their own: an object that points into itself would not stay in registers.
  static BPLG_DEVICE void run(const Op& op, const P& p, unsigned task) {
    const typename Lines::Group group(p, task, Shape::lines);
    const bool taken =
        own() < group.lines && (!Shape::retries || code_of(p, group, own()) == Verdict::pending);
    if (!block_barrier_or(taken)) return;
    Tree tree(op, shared_memory());
    Lines lines(p, group);
    TreeWalk walk(op, p, own() < group.lines, tree, lines);
    Verdict verdict;
    if constexpr (is_sequential<Op>) {
      verdict = walk.in_sequence(taken);
    } else {
      verdict = walk.in_rounds(taken);
    }
    if (writes_codes<typename Tree::Types, Shape> && taken && walk.leads())
      code_of(p, group, own()) = verdict.code;
  }

 private:
  BPLG_DEVICE TreeWalk(const Op& op, const P& p, bool exists, Tree& tree, Lines& lines)
      : op_(op), p_(p), exists_(exists), tree_(tree), lines_(lines), line_{slots_of(own()), 0} {}

  static BPLG_DEVICE unsigned own() { return Shape::line_of(thread_index()); }
  BPLG_DEVICE bool leads() const { return tree_.rank() == 0; }

  BPLG_DEVICE char* slots_of(unsigned line) const {
    return p_.workspace + block_index() * p_.walk_bytes +
           line * tree_slots_of_line(0, p_.tiles) * Tree::slot_bytes;
  }

  BPLG_DEVICE int length_of(Size tile, bool active) const {
    return active ? static_cast<int>(bplg::min(p_.length - tile * Shape::tile, Size{Shape::tile})) : 0;
  }

  BPLG_DEVICE auto load(Size tile, int length) {
    lines_.seek(tile);
    return lines_.load(tree_, length);
  }

  // Stores what has been written for the tile, or a blank. What is kept may have been `stored` already.
  BPLG_DEVICE void store(Verdict verdict, bool stored) {
    tree_.announce(verdict);
    lines_.store(op_, tree_, exists_ && (stored || !verdict.kept), stored);
  }

  // A tile keeps the summary that it started from, to fold again on the way back.
  BPLG_DEVICE Verdict in_sequence(bool taken) {
    const bool carries = taken && leads();
    Summary summary{};
    Context context{};
    Accumulator accumulator{};
    BPLG_UNROLL_BY(1)
    for (Size step = 0; step < 2 * p_.tiles; ++step, block_barrier()) {
      const bool returns = step >= p_.tiles;
      const Size tile = returns ? 2 * p_.tiles - 1 - step : step;
      if (carries && step == p_.tiles) {
        context = op_.root(summary, p_.length);
        put_slot(line_.root(), summary);
      }
      if (carries && returns) summary = get_slot<Summary>(line_.node(tile));
      if (carries && !returns) put_slot(line_.node(tile), summary);
      const int length = length_of(tile, taken);
      const auto read = load(tile, length);
      tree_.up_sweep(summary, tile > 0, length, read);
      if (!returns) continue;
      tree_.down_sweep(context, accumulator, length, read, lines_.writer());
      store(taken ? Verdict::keep(0) : Verdict::retry(), false);
    }

    if (carries) summary = get_slot<Summary>(line_.root());
    const Verdict verdict = tree_.judge(summary, accumulator, taken, p_.length);
    if (!block_barrier_or(!verdict.kept && verdict.code != Verdict::pending)) return verdict;
    BPLG_UNROLL_BY(1)
    for (Size tile = 0; tile < p_.tiles; ++tile, block_barrier()) {
      lines_.seek(tile);
      store(verdict, true);
    }
    return verdict;
  }

  template <class State>
  BPLG_DEVICE State& state_of(Size tile, int item) const {
    return reinterpret_cast<State*>(
        slots_of(Shape::lines))[(tile * Shape::items + item) * Shape::threads + thread_index()];
  }

  BPLG_DEVICE Verdict in_rounds(bool taken) {
    using State = typename Tree::State;
    BPLG_UNROLL_BY(1)
    for (Size tile = 0; tile < p_.tiles; ++tile) {
      for (int i = 0; i < Shape::items; ++i) state_of<State>(tile, i) = {};
    }

    typename Tree::Progress progress{};
    const Verdict verdict = tree_.iterate(taken, progress, [&](bool active, Accumulator& accumulator) {
      BPLG_UNROLL_BY(1)
      for (Size step = 0; step < 2 * p_.tiles; ++step, block_barrier()) {
        const bool sweeps_down = step >= p_.tiles;
        const Size tile = sweeps_down ? step - p_.tiles : step;
        if (step == p_.tiles) {
          join<Shape>(op_, tree_, line_, p_.tiles, active ? p_.length : 0);
          block_barrier();
        }
        const int length = length_of(tile, active);
        const auto read = load(tile, length);
        const auto resume = [&](int i) {
          return tree_.resumed(read(i), state_of<State>(tile, i), progress, tile * Shape::tile, i);
        };
        const Summary summary = tree_.up_sweep(length, resume);
        if (active && leads() && !sweeps_down) put_slot(line_.node(tile), summary);
        if (!sweeps_down) continue;
        Context context{};
        if (active && leads()) context = get_slot<Context>(line_.node(tile));
        tree_.down_sweep(context, accumulator, length, resume,
                         [&](int i, const State& state) { state_of<State>(tile, i) = state; });
      }
    });

    BPLG_UNROLL_BY(1)
    for (Size tile = 0; tile < p_.tiles; ++tile, block_barrier()) {
      lines_.seek(tile);
      BPLG_UNROLL
      for (int i = 0; i < Shape::items; ++i) {
        if (tree_.holds(i, length_of(tile, verdict.kept)))
          lines_.writer()(i, op_.result(state_of<State>(tile, i), progress));
      }
      store(verdict, false);
    }
    return verdict;
  }

  const Op& op_;
  const P& p_;
  bool exists_;  // the thread's line
  Tree& tree_;
  Lines& lines_;
  TiledLine<Tree::slot_bytes> line_;
};

}  // namespace bplg::detail::gpu
