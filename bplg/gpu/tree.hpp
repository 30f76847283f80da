// The kernels of a Tree. `Outer` counts the batch's outer axes.
//
//   whole_tree_kernel    a line fits a block: one read, and one write after the verdict
//   tiled_tree_kernel    a line does not fit: the phases of TreePhase, through the workspace
//   serial_tree_kernel   a thread takes a whole line, with its notes in the workspace
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/gpu/tree_lines.hpp>

namespace bplg::detail::gpu {

template <class Op, int Outer>
BPLG_DEVICE const Op& operator_in(const TreeParameters<Outer>& p) {
  return *reinterpret_cast<const Op*>(p.object);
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
  const Size step = Size{p.blocks} * Shape::runs;
  bool pending = false;
  BPLG_UNROLL_BY(1)
  for (Size first = block_index() + Size{p.blocks} * Shape::run_of(thread_index()); first < p.tasks;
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
      put(Tree::Types::blank(op, verdict.code));
    }
  });
}

template <class Op, class Shape, class Output, class... Inputs, int Outer>
BPLG_DEVICE void run_whole(const TreeParameters<Outer>& p, unsigned task) {
  using Lines = TreeLines<Op, Shape, Output, Inputs...>;
  using Tree = typename Lines::Tree;
  static_assert(Shape::length > 0, "bplg: the kernel of a whole line is compiled for its length");
  const typename Lines::Group group(p, task, Shape::lines);
  const unsigned line = Shape::line_of(thread_index());
  const auto is_taken = [&] {
    return (Shape::lines == 1 || line < group.lines) &&
           (!Shape::retries || code_of(p, group, line) == Verdict::pending);
  };
  if (Shape::retries && !block_barrier_or(Shape::run_of(thread_index()) == 0 && is_taken())) return;
  const bool taken = is_taken();

  const Op& op = operator_in<Op>(p);
  Tree tree(op, shared_memory());
  Lines lines(p.arrays, group, p.aligned != 0);
  const int length = taken ? Shape::length : 0;
  const auto read = lines.load(tree, length, [](auto& copy) { copy.load_tile(); });
  const Verdict verdict = tree.whole_line(length, read, lines.writer());
  if (Tree::Types::judges && taken && tree.run() == 0) code_of(p, group, line) = verdict.code;
  store_judged(op, tree, lines.copy(), line < group.lines && !verdict.kept);
}

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::threads, Blocks)
void whole_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  for_each_task<Shape, TreeGroup<sizeof...(Inputs) + 2>>(
      p, [&](unsigned task) { run_whole<Op, Shape, Output, Inputs...>(p, task); });
}

// A tiled line's slots in the workspace. A tile's first slot holds its summary, and later its context.
template <int SlotBytes>
struct TiledLine {
  char* base;
  Size tallies;

  BPLG_DEVICE char* root() const { return base; }
  BPLG_DEVICE int& taken() const { return *reinterpret_cast<int*>(base + SlotBytes); }
  BPLG_DEVICE char* tally(Size walker) const { return base + (2 + walker) * SlotBytes; }
  BPLG_DEVICE char* node(Size tile) const { return tally(tallies + 2 * tile); }
  BPLG_DEVICE char* memo(Size tile) const { return node(tile) + SlotBytes; }
};

// The tree above the tiles: each thread merges a stretch of their summaries, and the block does the rest.
// `length` is 0 for a line that is not taken.
template <class Shape, class Op, class Tree, class Line>
BPLG_DEVICE void join(const Op& op, Tree& tree, const Line& line, Size tiles, Size length) {
  using Summary = typename Tree::Summary;
  const Size each = (tiles + Shape::runs - 1) / Shape::runs;
  const Size first = tree.run() * each;
  const Size end = length == 0 ? 0 : bplg::min(first + each, tiles);
  const auto cut = [&](Size t) {
    return Cut{(t - first) * Shape::tile, bplg::min(Size{Shape::tile}, length - t * Shape::tile)};
  };

  Summary summary{};
  if (first < end) summary = get_slot<Summary>(line.node(first));
  BPLG_UNROLL_BY(1)
  for (Size t = first + 1; t < end; ++t)
    put_slot(line.memo(t), op.merge(summary, get_slot<Summary>(line.node(t)), cut(t)));
  tree.template merge_runs<false>(summary, each * Shape::tile, length);

  typename Tree::Context context{};
  if (tree.run() == 0 && length > 0) {
    context = op.root(summary, length);
    put_slot(line.root(), summary);
  }
  tree.template split_runs<false>(context, each * Shape::tile, length);
  BPLG_UNROLL_BY(1)
  for (Size t = end - 1; t > first; --t)
    put_slot(line.node(t), op.split(context, get_slot<typename Tree::Memo>(line.memo(t)), cut(t)));
  if (first < end) put_slot(line.node(first), context);
}

// A group's tiles are shared among its `walkers` tasks. A launch of several phases has one.
template <class Op, class Shape, class Output, class... Inputs, int Outer>
BPLG_DEVICE void run_tiled(const TreeParameters<Outer>& p, unsigned task) {
  using Lines = TreeLines<Op, Shape, Output, Inputs...>;
  using Tree = typename Lines::Tree;
  using Tally = typename Tree::Tally;
  // Such merges leave no registers in which a tally or the arrays' addresses could wait.
  constexpr bool crowded = sizeof(typename Tree::Summary) > roomy_summary_bytes;
  const unsigned walker = task % p.walkers;
  const unsigned group_index = task / p.walkers;
  typename Lines::Group group(p, group_index, Shape::lines);
  const auto find_group_again = [&] {
    if (crowded) group = {p, static_cast<unsigned>(kept(static_cast<int>(group_index))), Shape::lines};
  };
  const unsigned own = Shape::line_of(thread_index());
  const Size line_bytes = tree_slots_of_line(p.tallies, p.tiles) * Tree::slot_bytes;
  const TiledLine<Tree::slot_bytes> line{p.workspace + (Size{group_index} * Shape::lines + own) * line_bytes,
                                         p.tallies};

  const Op& op = operator_in<Op>(p);
  Tree tree(op, shared_memory());
  const bool leader = tree.run() == 0;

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

  Lines lines(p.arrays, group, p.aligned != 0);
  auto& tile = lines.copy();
  BPLG_UNROLL_BY(1)
  for (int phase = p.first_phase; phase <= p.last_phase; ++phase, block_barrier()) {
    if (phase == join_tiles) {
      join<Shape>(op, tree, line, p.tiles, taken ? p.length : 0);
      continue;
    }

    Tally tally{};
    Verdict verdict = taken ? Verdict::keep(0) : Verdict::retry();
    const bool stored = phase == judge_lines && !p.cautious;
    if (phase == judge_lines) {
      typename Tree::Summary root{};
      if (taken && leader) root = get_slot<typename Tree::Summary>(line.root());
      for (unsigned w = tree.run(); taken && w < p.tallies; w += Shape::runs)
        tally = Tree::Types::combine(op, tally, get_slot<Tally>(line.tally(w)));
      verdict = tree.judge(root, tally, taken, p.length);
      find_group_again();
      if (taken && leader && walker == 0) code_of(p, group, own) = verdict.code;
      if (!block_barrier_or(verdict.kept ? p.cautious != 0 : verdict.code != Verdict::pending)) return;
      if (stored) taken = false;  // what is kept has been stored, perhaps over its own inputs
    }
    const auto hand_in_tally = [&](bool first) {
      if (!Tree::Types::judges || phase != descend_tiles) return;
      tree.combine_runs(tally);
      if (!taken || !leader) return;
      put_slot(line.tally(walker),
               first ? tally : Tree::Types::combine(op, get_slot<Tally>(line.tally(walker)), tally));
    };

    BPLG_UNROLL_BY(1)
    for (Size t = walker; t < p.tiles; t += p.walkers, block_barrier()) {
      const Size start = t * Shape::tile;
      const auto rest = static_cast<int>(bplg::min(p.length - start, Size{2 * Shape::tile}));
      const int length = taken ? bplg::min(rest, int{Shape::tile}) : 0;
      find_group_again();
      const auto read = lines.load(tree, length, [&](auto& copy) {
        copy.seek(start, rest);
        copy.load_tile();
      });
      const typename Tree::Summary summary = tree.climb(length, read);
      if (phase == climb_tiles) {
        if (taken && leader) put_slot(line.node(t), summary);
        continue;
      }

      typename Tree::Context context{};
      if (taken && leader) context = get_slot<typename Tree::Context>(line.node(t));
      if (crowded) tally = {};
      tree.descend(context, tally, length, read, lines.writer());
      if (crowded) hand_in_tally(t == walker);
      if (phase == descend_tiles && p.cautious) continue;
      tree.announce(verdict);  // for each tile, since held inputs pass through the slots
      find_group_again();
      store_judged(op, tree, tile, own < group.lines && (stored || !verdict.kept), stored);
    }
    if (!crowded) hand_in_tally(true);
  }
}

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::threads, Blocks)
void tiled_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  for_each_task<Shape, TreeGroup<sizeof...(Inputs) + 2>>(
      p, [&](unsigned task) { run_tiled<Op, Shape, Output, Inputs...>(p, task); });
}

template <class Op, int Lines, int Outer, bool Retries, class Output, class... Inputs>
struct SerialTree {
  using Types = TreeOf<Op, OneOrTuple<typename Inputs::Value...>>;
  using Note = typename Types::Note;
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
    // Word by word, the notes of a block's lines lie side by side.
    constexpr int word = alignof(Note);
    constexpr Size row = sizeof(Note) * Lines;
    char* const notes = p.workspace + block_index() * p.length * row + line * word;

    typename Types::Summary summary = op.start(element(0));
    for (Size i = 1; i < p.length; ++i)
      store<word>(notes + i * row, Types::fold(op, summary, element(i), i), Lines * word);
    const typename Types::Context whole = op.root(summary, p.length);

    Verdict verdict = Verdict::retry();
    BPLG_UNROLL_BY(1)
    for (int stores = p.cautious ? 0 : 1; stores <= 1; ++stores) {
      typename Types::Context context = whole;
      typename Types::Tally tally{};
      for (Size i = p.length - 1; i >= 0; --i) {
        const auto own =
            i > 0 ? Types::unfold(op, context, load<Note, word>(notes + i * row, Lines * word), i) : context;
        const auto value = Types::leave(op, element(i), own, tally);
        if (stores) put(i, value);
      }
      verdict = Types::verdict(op, summary, tally, p.length);
      if (!verdict.kept) break;
    }
    if constexpr (Types::judges) code_of(p, group, line) = verdict.code;
    if (verdict.kept || verdict.code == Verdict::pending) return;
    for (Size i = 0; i < p.length; ++i) put(i, Types::blank(op, verdict.code));
  }
};

template <class Op, class Shape, int Blocks, int Outer, class Output, class... Inputs>
BPLG_KERNEL(Shape::lines, Blocks)
void serial_tree_kernel(const BPLG_GRID_CONSTANT TreeParameters<Outer> p) {
  SerialTree<Op, Shape::lines, Outer, Shape::retries, Output, Inputs...>::run(p,
                                                                              IndicesTo<sizeof...(Inputs)>{});
}

}  // namespace bplg::detail::gpu
