// How a block of a Tree's kernel finds its tasks.
#pragma once

#include <bplg/gpu/kernels/tree_lines.hpp>

namespace bplg::detail::gpu {

template <class P, int Arrays>
BPLG_DEVICE int& code_of(const P& p, const TreeGroup<Arrays>& group, unsigned line) {
  return *reinterpret_cast<int*>(group.first[Arrays - 1] + line * p.arrays[Arrays - 1].next);
}

// An operator that retries must clear the pending codes, even if it does not judge.
template <class Types, class Shape>
inline constexpr bool writes_codes = Types::judges || Shape::retries;

// Whether a line of any of the block's groups is pending. The threads of each rank take their own groups,
// with several loads in flight.
template <class Shape, class P>
BPLG_DEVICE bool has_pending(const P& p) {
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
      const TreeGroup<P::array_count> group(p, static_cast<unsigned>(first + turn * step), Shape::lines);
      if (line < group.lines) codes[turn] = code_of(p, group, line);
    }
    BPLG_UNROLL
    for (const int code : codes) pending |= code == Verdict::pending;
  }
  return block_barrier_or(pending);
}

template <class Op, class F>
BPLG_DEVICE void for_each_operator(const Op& op, const F& f) {
  f(op);
}

template <class First, class Second, class F>
BPLG_DEVICE void for_each_operator(const InTurn<First, Second>& ops, const F& f) {
  f(ops.first);
  block_barrier();  // for the codes
  f(ops.second);
}

// Calls f(operator, task) for each of the block's tasks. A retry seldom has work, so its grid is no larger
// than the GPU, and each block first looks at all its lines at once. Such an f must begin with a barrier.
template <class Shape, class P, class F>
BPLG_DEVICE void for_each_task(const P& p, const F& f) {
  if constexpr (Shape::retries) {
    if (p.blocks < p.tasks && !has_pending<Shape>(p)) return;
    BPLG_UNROLL_BY(1)
    for (unsigned task = block_index(); task < p.tasks; task += p.blocks)
      for_each_operator(p.op, [&](const auto& op) { f(op, task); });
  } else {
    f(p.op, block_index());
  }
}

}  // namespace bplg::detail::gpu
