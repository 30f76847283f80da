// Gives each thread its items of a Tree's inputs, which it reads twice, by the way of copying that suits
// them.
//
// An input waits in shared memory or, where that is too small for enough warps, in registers. Such a `held`
// input only passes through shared memory, before the slots and the other inputs take its place:
//
//   first    │ held input │ held input │
//   then     │ slots │ input │ input │
//
// So each kind is copied on its own, as if the other were not in memory.
#pragma once

#include <bplg/gpu/kernels/tree_block_circuit.hpp>
#include <bplg/gpu/kernels/tree_block_rounds.hpp>
#include <bplg/gpu/kernels/tree_block_sequence.hpp>
#include <bplg/gpu/kernels/tree_contiguous.hpp>
#include <bplg/gpu/kernels/tree_strided.hpp>

namespace bplg::detail::gpu {

template <class Op, class Shape, class Inputs, class Outputs>
class TreeLines;

template <class Op, class Shape, class... Inputs, class... Outputs>
class TreeLines<Op, Shape, List<Inputs...>, List<Outputs...>> {
  using Stored = Tuple<typename Inputs::Value...>;
  using Item = decltype(tree_item(0, 0, 0, typename Inputs::Value{}...));

  template <bool Held, class Source>
  using Only =
      Conditional<Source::held == Held, Source, TreeSource<typename Source::Value, TreeAccess::by_value>>;

 public:
  static constexpr bool iterates = Rounds<Op, Item>::iterates;
  using Merging = Conditional<has_circuit<Op>, BlockCircuit<Op, Item, Shape>, BlockTree<Op, Item, Shape>>;
  using Tree = Conditional<iterates, BlockRounds<Op, Item, Shape>,
                           Conditional<is_sequential<Op>, BlockSequence<Op, Item, Shape>, Merging>>;
  using Group = TreeGroup<sizeof...(Inputs) + sizeof...(Outputs) + 1>;

  template <class P>
  BPLG_DEVICE TreeLines(const P& p, const Group& group)
      : passing_(p.arrays, group, p.aligned != 0, shared_memory()),
        staying_(p.arrays, group, p.aligned != 0, shared_memory() + Tree::shared_bytes),
        length_(Shape::length > 0 ? Shape::length : p.length),
        problem_(group.problem + Shape::line_of(thread_index()) * p.next_problem) {}

  // Turns to a tile of a line that has several.
  BPLG_DEVICE void seek(Size tile) {
    start_ = tile * Shape::tile;
    const auto rest = static_cast<int>(bplg::min(length_ - start_, Size{2 * Shape::tile}));
    passing_.seek(start_, rest);
    staying_.seek(start_, rest);
  }

  // Fills shared memory, none of which may be in use. Returns the Tree's `read`, and the block has just
  // passed a barrier.
  BPLG_DEVICE auto load(const Tree& tree, int length) {
    Values<Stored, Shape::items> held;
    if constexpr ((Inputs::held || ...)) {
      passing_.load_tile();
      block_barrier();
      tree.fill(held.item, length, [&](int item) { return passing_.read(item); });
      block_barrier();
    }
    staying_.load_tile();
    block_barrier();
    return [this, held](int item) {
      return joined(held.item[item], staying_.read(item), item, IndicesTo<sizeof...(Inputs)>{});
    };
  }

  // The Tree's `write`.
  BPLG_DEVICE auto writer() const {
    return [this](int item, const auto& result) { staying_.write(item, result); };
  }

  // Stores the tile as the verdicts say; only the blanks, if what is kept has been `stored` already. Nearly
  // every block keeps all its lines, and need not look at their verdicts again: `exception` is whether the
  // thread's own line exists and is not to be stored as it is.
  BPLG_DEVICE void store(const Op& op, const Tree& tree, bool exception, bool stored = false) const {
    if (!block_barrier_or(exception)) return staying_.store_tile();
    staying_.store_tile([&](unsigned line, const auto& result, const auto& put) {
      const Verdict verdict = tree.verdict_of(line);
      if (verdict.kept) {
        if (!stored) put(result());
      } else if (verdict.code != Verdict::pending) {
        put(stored_blank<decltype(result())>(op, verdict.code));
      }
    });
  }

 private:
  template <class In, class Out>
  using Copy = Conditional<Shape::copy == TreeCopy::contiguous, ContiguousCopy<Shape, Group, In, Out>,
                           StridedCopy<Shape, Group, In, Out>>;

  template <int... K>
  BPLG_DEVICE Item joined(const Stored& held, const Stored& staged, int item,
                          Indices<K...> /*inputs*/) const {
    return tree_item(length_, start_ + (Shape::rank_of(thread_index()) * Shape::items + item), problem_,
                     bplg::element<K>(Inputs::held ? held : staged)...);
  }

  Copy<List<Only<true, Inputs>...>, List<>> passing_;
  Copy<List<Only<false, Inputs>...>, Conditional<is_reduction<Op>, List<>, List<Outputs...>>> staying_;
  Size length_, problem_;
  Size start_ = 0;
};

}  // namespace bplg::detail::gpu
