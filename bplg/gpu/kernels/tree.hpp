// The kernels of a Tree. `Inputs` and `Outputs` are Lists of TreeSource.
//
//   whole_tree_kernel    a line fits a block: one read, and one write after the verdict
//   tiled_tree_kernel    a line does not fit: it goes tile by tile, through the workspace
//   serial_tree_kernel   a thread takes a whole line, with its factors in the workspace
#pragma once

#include <bplg/gpu/kernels/tree_walk.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Inputs, class Outputs, class Op, class P>
BPLG_DEVICE void run_whole(const Op& op, const P& p, unsigned task) {
  using Lines = TreeLines<Op, Shape, Inputs, Outputs>;
  using Tree = typename Lines::Tree;
  static_assert(Shape::length > 0, "bplg: the kernel of a whole line is compiled for its length");
  const typename Lines::Group group(p, task, Shape::lines);
  const unsigned line = Shape::line_of(thread_index());
  const auto is_taken = [&] {
    return (Shape::lines == 1 || line < group.lines) &&
           (!Shape::retries || code_of(p, group, line) == Verdict::pending);
  };
  if (Shape::retries && !block_barrier_or(Shape::rank_of(thread_index()) == 0 && is_taken())) return;
  const bool taken = is_taken();

  Tree tree(op, shared_memory());
  Lines lines(p, group);
  const int length = taken ? Shape::length : 0;
  const auto read = lines.load(tree, length);
  if constexpr (is_reduction<Op>) {
    auto summary = tree.up_sweep(length, read);
    if (taken && tree.rank() == 0) store_result<Outputs>(p, group, line, 0, op.root(summary, Shape::length));
  } else {
    const Verdict verdict = tree.whole_line(length, read, lines.writer());
    if (writes_codes<typename Tree::Types, Shape> && taken && tree.rank() == 0)
      code_of(p, group, line) = verdict.code;
    lines.store(op, tree, line < group.lines && !verdict.kept);
  }
}

template <class Shape, int Blocks, class Inputs, class Outputs, class P>
BPLG_KERNEL(Shape::threads, Blocks)
void whole_tree_kernel(const BPLG_GRID_CONSTANT P p) {
  for_each_task<Shape>(
      p, [&](const auto& op, unsigned task) { run_whole<Shape, Inputs, Outputs>(op, p, task); });
}

template <class Shape, class Inputs, class Outputs, class Op, class P>
BPLG_DEVICE void run_tiles(const Op& op, const P& p, unsigned task) {
  if constexpr (is_sequential<Op> || TreeLines<Op, Shape, Inputs, Outputs>::iterates) {
    TreeWalk<Op, Shape, Inputs, Outputs, P>::run(op, p, task);
  } else {
    run_phases<Shape, Inputs, Outputs>(op, p, task);
  }
}

template <class Shape, int Blocks, class Inputs, class Outputs, class P>
BPLG_KERNEL(Shape::threads, Blocks)
void tiled_tree_kernel(const BPLG_GRID_CONSTANT P p) {
  for_each_task<Shape>(
      p, [&](const auto& op, unsigned task) { run_tiles<Shape, Inputs, Outputs>(op, p, task); });
}

template <class Source, class T = typename Source::Value>
BPLG_DEVICE T read_directly(const TreeArray& array, const char* line, Size i, Size length) {
  if (Source::lead + Source::trail > 0 && !Source::covers(i, true, length)) return {};
  if constexpr (Source::staged) return load<T, alignof(T)>(line + i * Source::step(array));
  return Source::constant(array, line, true);
}

template <class Shape, class Outputs, class Op, class P, class... Inputs, int... K>
BPLG_DEVICE void run_serial(const Op& op, const P& p, List<Inputs...> /*inputs*/, Indices<K...> /*each*/) {
  const TreeGroup<P::array_count> group(p, block_index(), Shape::lines);
  const unsigned line = thread_index();
  if (line >= group.lines || (Shape::retries && code_of(p, group, line) != Verdict::pending)) return;

  const auto item = [&](Size i) {
    return tree_item(
        p.length, i, group.problem + line * p.next_problem,
        read_directly<Inputs>(p.arrays[K], group.first[K] + line * p.arrays[K].next, i, p.length)...);
  };
  using Types = TreeOf<Op, decltype(item(0))>;
  using Factors = typename Types::FoldFactors;
  // Word by word, the factors of a block's lines lie side by side.
  constexpr int word = alignof(Factors);
  constexpr int pitch = Shape::lines * word;
  constexpr Size row = sizeof(Factors) * Shape::lines;
  char* const factors = p.workspace + block_index() * p.length * row + line * word;

  constexpr Size first_folded = is_sequential<Op> ? 0 : 1;
  typename Types::Summary summary = Types::start(op, item(0));
  for (Size i = first_folded; i < p.length; ++i)
    store<word>(factors + i * row, Types::fold(op, summary, item(i), i), pitch);
  const typename Types::Context whole = op.root(summary, p.length);

  Verdict verdict = Verdict::retry();
  BPLG_UNROLL_BY(1)
  for (int stores = p.defers_stores ? 0 : 1; stores <= 1; ++stores) {
    typename Types::Context context = whole;
    typename Types::Accumulator accumulator{};
    for (Size i = p.length - 1; i >= 0; --i) {
      const auto own =
          i >= first_folded
              ? Types::unfold(op, context, load<Factors, word>(factors + i * row, pitch), item(i), i)
              : context;
      const auto result = Types::leave(op, item(i), own, accumulator);
      if (stores) store_result<Outputs>(p, group, line, i, result);
    }
    verdict = Types::verdict(op, summary, accumulator, p.length);
    if (!verdict.kept) break;
  }
  if constexpr (writes_codes<Types, Shape>) code_of(p, group, line) = verdict.code;
  if (verdict.kept || verdict.code == Verdict::pending) return;
  for (Size i = 0; i < p.length; ++i) {
    store_directly(Outputs{}, p, group, line, i, [&](auto /*j*/, auto output) {
      return stored_blank<typename decltype(output)::Value>(op, verdict.code);
    });
  }
}

template <class... Sources>
BPLG_DEVICE IndicesTo<sizeof...(Sources)> indices_of(List<Sources...> sources);

template <class Shape, int Blocks, class Inputs, class Outputs, class P>
BPLG_KERNEL(Shape::lines, Blocks)
void serial_tree_kernel(const BPLG_GRID_CONSTANT P p) {
  run_serial<Shape, Outputs>(p.op, p, Inputs{}, decltype(indices_of(Inputs{})){});
}

}  // namespace bplg::detail::gpu
