// The weights of one stage, by slot and node, for a back end to lay out as it likes.
// Factored in blocks of B, the weight of node k is
//   compose(weight(slot, k mod B), advance(slot, k − k mod B)).
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail {

class StageWeights {
 public:
  // A stage of Merge or Split: `span` nodes of radix − 1 slots, in the order of apply_node.
  StageWeights(const Step& step, Size span, int radix);
  // A Map or a Route.
  explicit StageWeights(const Step& step);

  int slots() const { return static_cast<int>(slots_.size()); }  // 0 for an operator without weights
  Size nodes() const { return nodes_; }
  int weight_bytes() const { return step_->weights.type.bytes; }

  // Each writes one Weight.
  void weight(int slot, Size node, void* out) const;
  void advance(int slot, Size distance, void* out) const;

  // B, a power of two near √nodes and at least 32, or 0 for a whole table. Unless the step's policy decides,
  // stages of more than `most` weights are factored.
  Size block(Size most) const;

 private:
  struct Slot {
    int q;
    Node node;  // for the stage's node 0
  };

  void add_slots(Size span, int radix, Size index);

  const Step* step_;
  Size nodes_;
  std::vector<Slot> slots_;
};

}  // namespace bplg::detail
