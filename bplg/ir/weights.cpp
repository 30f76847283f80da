#include <bplg/ir/weights.hpp>
#include <bplg/network/node.hpp>

#include <algorithm>

namespace bplg::detail {

StageWeights::StageWeights(const Step& step, Size span, int radix) : step_(&step), nodes_(span) {
  if (step.weights.weight) add_slots(span, radix, 0);
}

StageWeights::StageWeights(const Step& step)
    : step_(&step),
      nodes_(step.kind == Kind::route ? step.routing.nodes
                                      : std::min(step.input_length, step.output_length)) {
  for (int q = 0; q < step.weights.count; ++q) slots_.push_back({q, {step.input_length, 1, 1, 0}});
}

void StageWeights::add_slots(Size span, int radix, Size index) {
  const int r = inner_radix(step_->radices, radix);
  for (int q = 1; q < r; ++q) slots_.push_back({q, {step_->segment, span, r, index}});
  if (r == radix) return;
  for (int k = 0; k < r; ++k) add_slots(span * r, radix / r, index + span * k);
}

void StageWeights::weight(int slot, Size node, void* out) const {
  Slot at = slots_[slot];
  at.node.index += node;
  step_->weights.weight(at.q, at.node, out);
}

void StageWeights::advance(int slot, Size distance, void* out) const {
  Slot at = slots_[slot];
  at.node.index = distance;
  step_->weights.advance(at.q, at.node, out);
}

Size StageWeights::block(Size most) const {
  const Policy::Weights choice = step_->policy.policy.weights;
  if (!step_->weights.advance || choice == Policy::Weights::table) return 0;
  if (choice == Policy::Weights::automatic && nodes_ * slots() <= most) return 0;
  Size block = 32;
  while (block * block < nodes_) block *= 2;
  return block < nodes_ ? block : 0;
}

}  // namespace bplg::detail
