// What the kernels of a Tree share: how a block finds its tasks, and how it stores what has been judged.
#pragma once

#include <bplg/gpu/kernels/tree_lines.hpp>

namespace bplg::detail::gpu {

template <class Op, int Outer>
BPLG_DEVICE const Op& operator_in(const TreeParameters<Outer>& p, int turn = 0) {
  return *reinterpret_cast<const Op*>(p.objects[turn]);
}

template <int Outer, int Arrays>
BPLG_DEVICE int& code_of(const TreeParameters<Outer>& p, const TreeGroup<Arrays>& group, unsigned line) {
  return *reinterpret_cast<int*>(group.first[Arrays - 1] + line * p.arrays[Arrays - 1].next);
}

// Whether a line of any of the block's groups is pending. Each run's threads take their own groups, with
// several loads in flight.
template <class Shape, class Group, int Outer>
BPLG_DEVICE bool has_pending(const TreeParameters<Outer>& p) {
  constexpr int in_flight = 8;
  const unsigned line = Shape::line_of(thread_index());
  const Size step = Size{p.blocks} * Shape::ranks;
  bool pending = false;
  BPLG_UNROLL_BY(1)
  for (Size first = block_index() + Size{p.blocks} * Shape::rank_of(thread_index()); first < p.tasks;
       first += in_flight * step) {
    int codes[in_flight] = {};
    BPLG_UNROLL
    for (int turn = 0; turn < in_flight; ++turn) {
      if (first + turn * step >= p.tasks) break;
      const Group group(p, static_cast<unsigned>(first + turn * step), Shape::lines);
      if (line < group.lines) codes[turn] = code_of(p, group, line);
    }
    BPLG_UNROLL
    for (const int code : codes) pending |= code == Verdict::pending;
  }
  return block_barrier_or(pending);
}

// Calls f(task) for each of the block's tasks. A retry seldom has work, so its grid is no larger than the
// GPU, and each block first looks at all its lines at once. Such an f must begin with a barrier.
template <class Shape, class Group, int Outer, class F>
BPLG_DEVICE void for_each_task(const TreeParameters<Outer>& p, const F& f) {
  if constexpr (Shape::retries) {
    if (p.blocks < p.tasks && !has_pending<Shape, Group>(p)) return;
    BPLG_UNROLL_BY(1)
    for (unsigned task = block_index(); task < p.tasks; task += p.blocks) f(task);
  } else {
    f(block_index());
  }
}

// Stores a tile as the verdicts say; only the blanks, if what is kept has been `stored` already. Nearly every
// block keeps all its lines, and need not look at their verdicts again: `exception` is whether the thread's
// own line exists and is not to be stored as it is.
template <class Op, class Tree, class Tile>
BPLG_DEVICE void store_judged(const Op& op, const Tree& tree, const Tile& tile, bool exception,
                              bool stored = false) {
  if (!block_barrier_or(exception)) return tile.store_tile();
  tile.store_tile([&](unsigned line, const auto& result, const auto& put) {
    const Verdict verdict = tree.verdict_of(line);
    if (verdict.kept) {
      if (!stored) put(result());
    } else if (verdict.code != Verdict::pending) {
      put(Tree::Types::template blank<decltype(result())>(op, verdict.code));
    }
  });
}

}  // namespace bplg::detail::gpu
