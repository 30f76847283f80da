// The door into the engine for a Tree operator, as make_step and Planner::sweep are for the other networks.
#pragma once

#include <bplg/cpu/kernels/tree_loops.hpp>
#include <bplg/ir/tree_sweep.hpp>
#include <bplg/plan/make_step.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

// `In` are the element types of the inputs.
template <class... In, class Op>
TreeStep make_tree(const Op& op) {
  static_assert(same<typename Op::Network, Tree>,
                "bplg: make_tree needs `using Network = bplg::detail::Tree;`");
  static_assert(sizeof...(In) <= max_tree_inputs, "bplg: a Tree takes at most six inputs");
  static_assert(std::is_trivially_copyable_v<Op> && alignof(Op) <= 8 && sizeof(Op) <= 128,
                "bplg: a Tree operator must be trivially copyable, at most 128 bytes and 8-byte aligned");
  using Code = cpu::TreeCode<Op, In...>;
  using Rounds = RoundsOf<Op, In...>;
  using Types = typename Rounds::Round;

  TreeStep step;
  step.spelling = demangle(typeid(Op));
  if constexpr (valid<DeclaredName, Op>) {
    step.name = Op::name;
  } else {
    step.name = unqualified(step.spelling);
  }
  step.object = bytes_of(op);
  step.inputs = {element_type_of<In>...};
  step.output = element_type_of<typename Rounds::Output>;
  step.summary_bytes = sizeof(typename Types::Summary);
  step.memo_bytes = sizeof(typename Types::Memo);
  step.note_bytes = sizeof(typename Types::Note);
  step.context_bytes = sizeof(typename Types::Context);
  step.tally_bytes = sizeof(typename Types::Tally);
  if constexpr (iterates<Op, In...>) {
    step.state_bytes = sizeof(typename Rounds::State);
    step.progress_bytes = sizeof(typename Rounds::Progress);
  }
  step.judges = Types::judges;
  step.sequential = is_sequential<Op>;
  if constexpr (valid<DeclaredFlush, Op>) step.flush_to_zero = Op::flush_to_zero;
  step.cpu = Code::kernels();
  return step;
}

// Sends every line through the first step, and those that a step leaves pending through the next, with no
// wait for the device. Operators that judge need sweep.codes. Nothing happens if the output is empty.
void add_trees(Planner& planner, std::vector<TreeStep> steps, TreeSweep sweep,
               SourcedPolicy (*for_retry)(SourcedPolicy, const TreeStep& first,
                                          const TreeStep& later) = nullptr);

}  // namespace bplg::detail
