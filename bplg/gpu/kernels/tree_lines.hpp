// Gives each thread its run of a Tree's inputs, which it reads twice, by the way of copying that suits them.
//
// An input waits in shared memory or, where that is too small for enough warps, in registers. Such a `held`
// input only passes through shared memory, before the slots and the other inputs take its place:
//
//   first    │ held input │ held input │
//   then     │ slots │ input │ input │
//
// So each kind is copied on its own, as if the other were not in memory.
#pragma once

#include <bplg/gpu/kernels/tree_block_rounds.hpp>
#include <bplg/gpu/kernels/tree_block_sequence.hpp>
#include <bplg/gpu/kernels/tree_contiguous.hpp>
#include <bplg/gpu/kernels/tree_strided.hpp>

namespace bplg::detail::gpu {

template <class Op, class Shape, class Output, class... Inputs>
class TreeLines {
  using In = OneOrTuple<typename Inputs::Value...>;

  template <bool Held, class Source>
  using Only =
      Conditional<Source::held == Held, Source, TreeSource<typename Source::Value, TreeAccess::by_value>>;
  template <class... Sources>
  using CopyOf = Conditional<Shape::copy == TreeCopy::contiguous, ContiguousCopy<Shape, Output, Sources...>,
                             StridedCopy<Shape, Output, Sources...>>;
  using Copy = CopyOf<Only<false, Inputs>...>;

 public:
  using Tree =
      Conditional<iterates<Op, typename Inputs::Value...>, BlockRounds<Op, Shape, typename Inputs::Value...>,
                  Conditional<is_sequential<Op>, BlockSequence<Op, In, Shape>, BlockTree<Op, In, Shape>>>;
  using Group = TreeGroup<sizeof...(Inputs) + 2>;

  BPLG_DEVICE TreeLines(const TreeArray* arrays, const Group& group, bool aligned)
      : passing_(arrays, group, aligned, shared_memory()),
        staying_(arrays, group, aligned, shared_memory() + Tree::shared_bytes) {}

  // stage(copy) must fill shared memory, none of which may be in use. Returns the Tree's `read`, and the
  // block has just passed a barrier.
  template <class Stage>
  BPLG_DEVICE auto load(const Tree& tree, int length, const Stage& stage) {
    Values<In, Shape::items> held;
    if constexpr ((Inputs::held || ...)) {
      stage(passing_);
      block_barrier();
      tree.fill(held.item, length, [&](int item) { return passing_.read(item); });
      block_barrier();
    }
    stage(staying_);
    block_barrier();
    return [this, held](int item) {
      return joined(held.item[item], staying_.read(item), IndicesTo<sizeof...(Inputs)>{});
    };
  }

  // The Tree's `write`.
  BPLG_DEVICE auto writer() const {
    return [this](int item, const typename Output::Value& value) { staying_.write(item, value); };
  }

  // The one that stores the results.
  BPLG_DEVICE Copy& copy() { return staying_; }

 private:
  template <int... K>
  static BPLG_DEVICE In joined(const In& held, const In& staged, Indices<K...> /*inputs*/) {
    return one_or_tuple(Members<In>::template get<K>(Inputs::held ? held : staged)...);
  }

  CopyOf<Only<true, Inputs>...> passing_;
  Copy staying_;
};

}  // namespace bplg::detail::gpu
