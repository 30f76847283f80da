#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/tree_room.hpp>

#include <algorithm>
#include <utility>

namespace bplg::detail::gpu {
namespace {

constexpr int most_registers = 255;

}  // namespace

Size TreeRoom::known_next(const TreeBlock& block, const BlockArray& a) const {
  if (block.lines == 1) return -1;
  if (block.copy == TreeCopy::strided && a.next == 0) return a.staged && a.shared ? 0 : -1;
  return block.across ? -1 : a.touching_next(length_);
}

StagedLayout TreeRoom::layout_of(const TreeBlock& block, const BlockArray& a) const {
  const auto length = static_cast<int>(std::min<Size>(length_, block.tile()));
  if (!a.staged) return {a.bytes, 0};
  if (block.copy == TreeCopy::contiguous)
    return span_layout(block.lines, block.ranks, block.items, length, a.bytes, known_next(block, a));
  return strided_layout(block.lines, block.ranks, block.items, block.across, a.bytes,
                        known_next(block, a) == 0);
}

// The held inputs pass through it, before the slots and the other arrays take their place.
int TreeRoom::shared_bytes(const TreeBlock& block) const {
  std::vector<StagedLayout> staying;
  int passing = 0;
  for (std::size_t k = 0; k < arrays_.size(); ++k) {
    StagedLayout& layout = staying.emplace_back(layout_of(block, arrays_[k]));
    if (block.holds(k)) passing += std::exchange(layout.bytes, 0);
  }
  const int slots = circuit_shared_bytes(block.threads(), block.items, slot_bytes_of(tree_),
                                         tree_.has_circuit ? tree_.fold_bytes : 0, tree_.dense_circuit);
  return std::max(passing, slots + staged_before(staying.data(), inputs_, static_cast<int>(staying.size())));
}

TreeBlock TreeRoom::finished(TreeBlock block) const {
  for (const BlockArray& a : arrays_) block.next.push_back(known_next(block, a));
  block.shared_bytes = shared_bytes(block);
  block.resident = resident_blocks(block);
  return block;
}

// The values that a thread keeps or has in flight, and a number for the rest.
int TreeRoom::tree_registers(const TreeBlock& block) const {
  int values = (block.items - 1) * tree_.fold_bytes + block.items * tree_.state_bytes + tree_.summary_bytes +
               tree_.merge_bytes + tree_.progress_bytes;
  int loaded = 0;
  for (int k = 0; k < inputs_; ++k) {
    const Size turns = known_next(block, arrays_[k]) == 0 ? divide_up(block.items, block.lines) : block.items;
    if (arrays_[k].staged) loaded += static_cast<int>(turns) * arrays_[k].bytes;
    if (block.holds(k)) values += block.items * arrays_[k].bytes;
  }
  const int others = block.tile() < length_ ? 50 : 26;
  // A large merge that keeps as much as it passes up holds more than both on the way.
  const bool has_large_factors =
      tree_.summary_bytes > roomy_summary_bytes && tree_.merge_bytes >= tree_.summary_bytes;
  const int merging = has_large_factors ? 10 : 0;
  return std::max(values / 4 + others + merging, loaded / 4 + 30);
}

// A large merge needs all that it can get.
int TreeRoom::registers_of(const TreeBlock& block) const {
  if (!has_small_merges(tree_)) return most_registers;
  return std::min(tree_registers(block) + spare_, most_registers);
}

bool TreeRoom::has_enough_registers(const TreeBlock& block) const {
  return registers_of(block) < most_registers;
}

int TreeRoom::blocks_at_once(const TreeBlock& block) const {
  return static_cast<int>(blocks_with(Size{warps_of(block)} * gpu_.warp_size, registers_of(block),
                                      static_cast<Size>(block.shared_bytes), gpu_));
}

// Up to the wanted warps in all.
int TreeRoom::blocks_that_fit(const TreeBlock& block) const {
  return std::min(blocks_at_once(block), static_cast<int>(divide_up(wanted_warps, warps_of(block))));
}

int TreeRoom::resident_warps(const TreeBlock& block) const {
  return std::min(blocks_that_fit(block) * warps_of(block), wanted_warps);
}

// A kernel that cannot have the useful warps gets all the registers that it wants.
int TreeRoom::resident_blocks(const TreeBlock& block) const {
  const int lean_registers = gpu_.registers_per_block / (useful_warps * gpu_.warp_size);
  return registers_of(block) > lean_registers ? 1 : std::max(blocks_that_fit(block), 1);
}

}  // namespace bplg::detail::gpu
