// A Tree on lines that do not fit a block: the phases of TreePhase, through the workspace.
#pragma once

#include <bplg/gpu/kernels/tree_tasks.hpp>

namespace bplg::detail::gpu {

// A tiled line's slots in the workspace. A tile's first slot holds its summary, and later its context.
template <int SlotBytes>
struct TiledLine {
  char* base;
  Size accumulators;

  BPLG_DEVICE char* root() const { return base; }
  BPLG_DEVICE int& taken() const { return *reinterpret_cast<int*>(base + SlotBytes); }
  BPLG_DEVICE char* accumulator(Size walker) const { return base + (2 + walker) * SlotBytes; }
  BPLG_DEVICE char* node(Size tile) const { return accumulator(accumulators + 2 * tile); }
  BPLG_DEVICE char* factors(Size tile) const { return node(tile) + SlotBytes; }
};

// The tree above the tiles: each thread merges some of their summaries, and the block does the rest.
// `length` is 0 for a line that is not taken. A reduction ends at the root, which rank 0 returns.
template <class Shape, class Op, class Tree, class Line>
BPLG_DEVICE typename Tree::Context join(const Op& op, Tree& tree, const Line& line, Size tiles, Size length) {
  using Summary = typename Tree::Summary;
  const Size each = (tiles + Shape::ranks - 1) / Shape::ranks;
  const Size first = tree.rank() * each;
  const Size end = length == 0 ? 0 : bplg::min(first + each, tiles);
  const auto cut = [&](Size t) {
    return Cut{(t - first) * Shape::tile, bplg::min(Size{Shape::tile}, length - t * Shape::tile)};
  };

  Summary summary{};
  if (first < end) summary = get_slot<Summary>(line.node(first));
  BPLG_UNROLL_BY(1)
  for (Size t = first + 1; t < end; ++t)
    put_slot(line.factors(t), Tree::Types::merge(op, summary, get_slot<Summary>(line.node(t)), cut(t)));
  tree.template merge_threads<false>(summary, each * Shape::tile, length);

  typename Tree::Context context{};
  if (tree.rank() == 0 && length > 0) {
    context = op.root(summary, length);
    put_slot(line.root(), summary);
  }
  if constexpr (!is_reduction<Op>) {
    tree.template split_threads<false>(context, each * Shape::tile, length);
    BPLG_UNROLL_BY(1)
    for (Size t = end - 1; t > first; --t)
      put_slot(line.node(t),
               op.split(context, get_slot<typename Tree::MergeFactors>(line.factors(t)), cut(t)));
    if (first < end) put_slot(line.node(first), context);
  }
  return context;
}

// A group's tiles are shared among its `walkers` tasks. A launch of several phases has one.
template <class Shape, class Inputs, class Outputs, class Op, class P>
BPLG_DEVICE void run_phases(const Op& op, const P& p, unsigned task) {
  using Lines = TreeLines<Op, Shape, Inputs, Outputs>;
  using Tree = typename Lines::Tree;
  using Accumulator = typename Tree::Accumulator;
  // Such merges leave no registers in which an accumulator or the arrays' addresses could wait.
  constexpr bool short_of_registers = sizeof(typename Tree::Summary) > roomy_summary_bytes;
  const unsigned walker = task % p.walkers;
  const unsigned group_index = task / p.walkers;
  typename Lines::Group group(p, group_index, Shape::lines);
  const auto find_group_again = [&] {
    if (short_of_registers)
      group = {p, static_cast<unsigned>(in_register(static_cast<int>(group_index))), Shape::lines};
  };
  const unsigned own = Shape::line_of(thread_index());
  const Size line_bytes = tree_slots_of_line(p.accumulators, p.tiles) * Tree::slot_bytes;
  const TiledLine<Tree::slot_bytes> line{p.workspace + (Size{group_index} * Shape::lines + own) * line_bytes,
                                         p.accumulators};

  Tree tree(op, shared_memory());
  const bool leader = tree.rank() == 0;

  // One block of the last phase writes the code while others start, so those go by a copy.
  bool taken = own < group.lines;
  if constexpr (Shape::retries) {
    if (taken && p.first_phase == judge_lines) {
      taken = line.taken() != 0;
    } else if (taken) {
      taken = code_of(p, group, own) == Verdict::pending;
      if (p.first_phase == join_tiles && leader) line.taken() = taken;
    }
    if (!block_barrier_or(taken)) return;
  }

  Lines lines(p, group);
  BPLG_UNROLL_BY(1)
  for (int phase = p.first_phase; phase <= p.last_phase; ++phase, block_barrier()) {
    if (phase == join_tiles) {
      [[maybe_unused]] const auto root = join<Shape>(op, tree, line, p.tiles, taken ? p.length : 0);
      if constexpr (is_reduction<Op>) {
        if (taken && leader) store_result<Outputs>(p, group, own, 0, root);
      }
      continue;
    }

    Accumulator accumulator{};
    Verdict verdict = taken ? Verdict::keep(0) : Verdict::retry();
    const bool stored = phase == judge_lines && !p.defers_stores;
    if (writes_codes<typename Tree::Types, Shape> && phase == judge_lines) {
      typename Tree::Summary root{};
      if (taken && leader) root = get_slot<typename Tree::Summary>(line.root());
      for (unsigned w = tree.rank(); Tree::Types::judges && taken && w < p.accumulators; w += Shape::ranks)
        accumulator = Tree::Types::combine(op, accumulator, get_slot<Accumulator>(line.accumulator(w)));
      verdict = tree.judge(root, accumulator, taken, p.length);
      find_group_again();
      if (taken && leader && walker == 0) code_of(p, group, own) = verdict.code;
      if (!block_barrier_or(verdict.kept ? p.defers_stores != 0 : verdict.code != Verdict::pending)) return;
      if (stored) taken = false;  // what is kept has been stored, perhaps over its own inputs
    }
    const auto hand_in_accumulator = [&](bool first) {
      if (!Tree::Types::judges || phase != down_sweep_tiles) return;
      tree.combine_threads(accumulator);
      if (!taken || !leader) return;
      put_slot(line.accumulator(walker),
               first
                   ? accumulator
                   : Tree::Types::combine(op, get_slot<Accumulator>(line.accumulator(walker)), accumulator));
    };

    BPLG_UNROLL_BY(1)
    for (Size t = walker; t < p.tiles; t += p.walkers, block_barrier()) {
      const int length =
          taken ? static_cast<int>(bplg::min(p.length - t * Shape::tile, Size{Shape::tile})) : 0;
      find_group_again();
      lines.seek(t);
      const auto read = lines.load(tree, length);
      const typename Tree::Summary summary = tree.up_sweep(length, read);
      if (phase == up_sweep_tiles) {
        if (taken && leader) put_slot(line.node(t), summary);
        continue;
      }

      if constexpr (!is_reduction<Op>) {
        typename Tree::Context context{};
        if (taken && leader) context = get_slot<typename Tree::Context>(line.node(t));
        if (short_of_registers) accumulator = {};
        tree.down_sweep(context, accumulator, length, read, lines.writer());
        if (short_of_registers) hand_in_accumulator(t == walker);
        if (phase == down_sweep_tiles && p.defers_stores) continue;
        tree.announce(verdict);  // for each tile, since held inputs pass through the slots
        find_group_again();
        lines.store(op, tree, own < group.lines && (stored || !verdict.kept), stored);
      }
    }
    if (!short_of_registers) hand_in_accumulator(true);
  }
}

}  // namespace bplg::detail::gpu
