// The position that an operator sees. A back end supplies the types of the indices, which may be packs, and
// `Memory`, which reads tables and the node's weights:
//   template <class T, class I> auto load(const Table<T>&, const I& i) const;
//   auto weight(int slot) const;
#pragma once

#include <bplg/core/table.hpp>

namespace bplg::detail {

/// The position that an operator is given. Do not name this type: take it as a template parameter.
/// `index`, `group` and `problem` may be SIMD packs, so hold what you compute from them in `auto`.
template <class Index, class Group, class Problem, class Memory, bool First = false>
struct At {
  // Set only where the span is 1, so that an operator can skip what is trivial there.
  static constexpr bool first = First;

  Size length;      ///< of the network, padding included
  Size span;        ///< L, or a stencil's distance s
  int stage;        ///< from 0, in the order of execution; it counts prime factors, so radix 8 adds 3
  Index index;      ///< the node's k in a Merge, Split or Route; elsewhere the element's index
  Group group;      ///< which merge or split of the stage the node belongs to
  Problem problem;  ///< which line, counted row-major over the other axes

  Memory memory;
  int slot = 0;  // weight q is in slot + q

  /// Entry i of one of the operator's tables.
  template <class T, class I>
  BPLG_FN auto load(const Table<T>& table, const I& i) const {
    return memory.load(table, i);
  }

  /// What the operator's weight(q, Node) gave for this node. q is from 1 to R − 1 in Merge and Split, and
  /// from 0 to Op::weights − 1 in Map, Mirror and Route.
  BPLG_FN auto weight(int q) const { return memory.weight(slot + q); }
};

// The position of a node of Merge or Split, whose weights count from 1.
template <bool First, class Index, class Group, class Problem, class Memory>
BPLG_FN At<Index, Group, Problem, Memory, First> node_at(Size length, Size span, int stage,
                                                         const Index& index, const Group& group,
                                                         const Problem& problem, const Memory& memory,
                                                         int slot = -1) {
  return {length, span, stage, index, group, problem, memory, slot};
}

// The position of an element, or of a node of a Route.
template <class Index, class Problem, class Memory>
BPLG_FN At<Index, Size, Problem, Memory> element_at(Size length, const Index& index, const Problem& problem,
                                                    const Memory& memory, Size span = 1, int stage = 0) {
  return {length, span, stage, index, 0, problem, memory, 0};
}

// Plain memory, for scalar indices.
template <class Weight>
struct ScalarMemory {
  const Weight* weights;

  template <class T>
  BPLG_FN T load(const Table<T>& table, Size i) const {
    return table.data()[i];
  }
  BPLG_FN Weight weight(int slot) const { return weights[slot]; }
};

}  // namespace bplg::detail
