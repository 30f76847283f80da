#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/tree_room.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// What the wanted warps leave a thread.
constexpr int lean_registers = 65536 / (wanted_warps * warp);
constexpr int most_registers = 255;

int warps_of(const TreeBlock& block) { return static_cast<int>(divide_up(block.threads(), warp)); }

}  // namespace

Size TreeRoom::known_next(const TreeBlock& block, const BlockArray& a) const {
  return block.lines == 1 || block.across ? -1 : a.touching_next(length_);
}

// Only a span has a pitch of its own.
SpanLayout TreeRoom::layout_of(const TreeBlock& block, const BlockArray& a) const {
  const auto length = static_cast<int>(std::min<Size>(length_, block.tile()));
  if (block.copy == TreeCopy::contiguous)
    return span_layout(block.lines, block.ranks, block.items, length, a.bytes, known_next(block, a));
  return {true, 0, staged_bytes(block.threads(), block.items, block.across ? block.lines : 1, a.bytes)};
}

int TreeRoom::held_bytes(const TreeBlock& block) const {
  int bytes = 0;
  for (std::size_t k = 0; k < arrays_.size(); ++k)
    bytes += block.holds(k) ? layout_of(block, arrays_[k]).bytes : 0;
  return bytes;
}

// The slots and the inputs that are not held. The results take the place of one that is laid out like them,
// or else follow them.
int TreeRoom::staying_bytes(const TreeBlock& block) const {
  const SpanLayout results = layout_of(block, output());
  int bytes = block.threads() * slot_bytes_of(step_);
  bool hosted = false;
  for (std::size_t k = 0; k + 1 < arrays_.size(); ++k) {
    const BlockArray& a = arrays_[k];
    if (!a.staged || block.holds(k)) continue;
    const SpanLayout own = layout_of(block, a);
    hosted |= a.bytes == output().bytes && own.joined == results.joined && own.pitch == results.pitch;
    bytes += own.bytes;
  }
  return hosted ? bytes : bytes + results.bytes;
}

TreeBlock TreeRoom::finished(TreeBlock block) const {
  for (const BlockArray& a : arrays_) block.next.push_back(known_next(block, a));
  block.shared_bytes = std::max(held_bytes(block), staying_bytes(block));
  block.resident = resident_blocks(block);
  return block;
}

// The values that a thread keeps or has in flight, and a number for the rest.
int TreeRoom::tree_registers(const TreeBlock& block) const {
  int values = (block.items - 1) * step_.fold_bytes + block.items * step_.state_bytes + step_.summary_bytes +
               step_.merge_bytes + step_.progress_bytes;
  int loaded = 0;
  for (std::size_t k = 0; k + 1 < arrays_.size(); ++k) {
    if (arrays_[k].staged) loaded += block.items * arrays_[k].bytes;
    if (block.holds(k)) values += block.items * arrays_[k].bytes;
  }
  const int others = block.tile() < length_ ? 50 : 26;
  // A large merge that keeps as much as it passes up holds more than both on the way.
  const bool swells = step_.summary_bytes > roomy_summary_bytes && step_.merge_bytes >= step_.summary_bytes;
  const int merging = swells ? 10 : 0;
  return std::max(values / 4 + others + merging, loaded / 4 + 30);
}

// A large merge needs all that it can get.
int TreeRoom::registers_of(const TreeBlock& block) const {
  if (!has_small_merges(step_)) return most_registers;
  return std::min(tree_registers(block) + spare_, most_registers);
}

bool TreeRoom::has_enough_registers(const TreeBlock& block) const {
  return registers_of(block) < most_registers;
}

// Up to the wanted warps in all.
int TreeRoom::blocks_that_fit(const TreeBlock& block) const {
  const Size room = blocks_with(Size{warps_of(block)} * warp, registers_of(block),
                                static_cast<Size>(block.shared_bytes), gpu_);
  return static_cast<int>(std::min(room, divide_up(wanted_warps, warps_of(block))));
}

int TreeRoom::resident_warps(const TreeBlock& block) const {
  return std::min(blocks_that_fit(block) * warps_of(block), wanted_warps);
}

// A kernel that cannot have the wanted warps is not stinted.
int TreeRoom::resident_blocks(const TreeBlock& block) const {
  return registers_of(block) > lean_registers ? 1 : std::max(blocks_that_fit(block), 1);
}

}  // namespace bplg::detail::gpu
