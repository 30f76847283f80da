// The kernels of a Tree. `Outer` counts the batch's outer axes.
//
//   whole_tree_kernel    a line fits a block: one read, and one write after the verdict
//   tiled_tree_kernel    a line does not fit: it goes tile by tile, through the workspace
//   serial_tree_kernel   a thread takes a whole line, with its factors in the workspace
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/gpu/kernels/tree_walk.hpp>

namespace bplg::detail::gpu {

// Calls f(operator) for the kernel's one operator, or for its two.
template <class Op, int Outer, class F>
BPLG_DEVICE void for_each_operator(const Op* /*type*/, const TreeParameters<Outer>& p, const F& f) {
  f(operator_in<Op>(p));
}

template <class First, class Second, int Outer, class F>
BPLG_DEVICE void for_each_operator(const InTurn<First, Second>* /*type*/, const TreeParameters<Outer>& p,
                                   const F& f) {
  f(operator_in<First>(p));
  block_barrier();  // for the codes
  f(operator_in<Second>(p, 1));
}

template <class Shape, class Output, class... Inputs, class Op, int Outer>
BPLG_DEVICE void run_whole(const Op& op, const TreeParameters<Outer>& p, unsigned task) {
  using Lines = TreeLines<Op, Shape, Output, Inputs...>;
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
  Lines lines(p.arrays, group, p.aligned != 0);
  const int length = taken ? Shape::length : 0;
  const auto read = lines.load(tree, length, [](auto& copy) { copy.load_tile(); });
  const Verdict verdict = tree.whole_line(length, read, lines.writer());
  if (Tree::Types::judges && taken && tree.rank() == 0) code_of(p, group, line) = verdict.code;
  store_judged(op, tree, lines.copy(), line < group.lines && !verdict.kept);
}

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::threads, Blocks)
void whole_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  for_each_task<Shape, TreeGroup<sizeof...(Inputs) + 2>>(p, [&](unsigned task) {
    for_each_operator(static_cast<const Op*>(nullptr), p,
                      [&](const auto& op) { run_whole<Shape, Output, Inputs...>(op, p, task); });
  });
}

template <class Shape, class Output, class... Inputs, class Op, int Outer>
BPLG_DEVICE void run_tiles(const Op& op, const TreeParameters<Outer>& p, unsigned task) {
  if constexpr (is_sequential<Op> || iterates<Op, typename Inputs::Value...>) {
    TreeWalk<Op, Shape, Outer, Output, Inputs...>::run(op, p, task);
  } else {
    run_phases<Op, Shape, Output, Inputs...>(p, task);
  }
}

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::threads, Blocks)
void tiled_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  for_each_task<Shape, TreeGroup<sizeof...(Inputs) + 2>>(p, [&](unsigned task) {
    for_each_operator(static_cast<const Op*>(nullptr), p,
                      [&](const auto& op) { run_tiles<Shape, Output, Inputs...>(op, p, task); });
  });
}

template <class Op, int Lines, int Outer, bool Retries, class Output, class... Inputs>
struct SerialTree {
  using Types = TreeOf<Op, OneOrTuple<typename Inputs::Value...>>;
  using FoldFactors = typename Types::FoldFactors;
  static constexpr int inputs = sizeof...(Inputs);

  template <class Source, class T = typename Source::Value>
  static BPLG_DEVICE T read(const TreeArray& array, const char* line, Size i, Size length) {
    if (Source::lead + Source::trail > 0 && !Source::covers(i, true, length)) return {};
    if constexpr (Source::staged) return load<T, alignof(T)>(line + i * Source::step(array));
    return Source::constant(array, line, true);
  }

  template <int... K>
  static BPLG_DEVICE void run(const TreeParameters<Outer>& p, Indices<K...> /*inputs*/) {
    const TreeGroup<inputs + 2> group(p, block_index(), Lines);
    const unsigned line = thread_index();
    if (line >= group.lines || (Retries && code_of(p, group, line) != Verdict::pending)) return;

    const Op& op = operator_in<Op>(p);
    const auto element = [&](Size i) {
      return Types::enter(op, one_or_tuple(read<Inputs>(p.arrays[K], group.first[K] + line * p.arrays[K].next,
                                                        i, p.length)...));
    };
    const auto put = [&](Size i, const typename Output::Value& value) {
      store<alignof(typename Output::Value)>(
          group.first[inputs] + line * p.arrays[inputs].next + i * p.arrays[inputs].step, value);
    };
    // Word by word, the factors of a block's lines lie side by side.
    constexpr int word = alignof(FoldFactors);
    constexpr Size row = sizeof(FoldFactors) * Lines;
    char* const factors = p.workspace + block_index() * p.length * row + line * word;

    typename Types::Summary summary = op.start(element(0));
    for (Size i = 1; i < p.length; ++i)
      store<word>(factors + i * row, Types::fold(op, summary, element(i), i), Lines * word);
    const typename Types::Context whole = op.root(summary, p.length);

    Verdict verdict = Verdict::retry();
    BPLG_UNROLL_BY(1)
    for (int stores = p.defers_stores ? 0 : 1; stores <= 1; ++stores) {
      typename Types::Context context = whole;
      typename Types::Accumulator accumulator{};
      for (Size i = p.length - 1; i >= 0; --i) {
        const auto own =
            i > 0 ? Types::unfold(op, context, load<FoldFactors, word>(factors + i * row, Lines * word), i)
                  : context;
        const auto value = Types::leave(op, element(i), own, accumulator);
        if (stores) put(i, value);
      }
      verdict = Types::verdict(op, summary, accumulator, p.length);
      if (!verdict.kept) break;
    }
    if constexpr (Types::judges) code_of(p, group, line) = verdict.code;
    if (verdict.kept || verdict.code == Verdict::pending) return;
    for (Size i = 0; i < p.length; ++i)
      put(i, Types::template blank<typename Output::Value>(op, verdict.code));
  }
};

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::lines, Blocks)
void serial_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  SerialTree<Op, Shape::lines, Outer, Shape::retries, Output, Inputs...>::run(p,
                                                                              IndicesTo<sizeof...(Inputs)>{});
}

}  // namespace bplg::detail::gpu
