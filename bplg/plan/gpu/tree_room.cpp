#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/rule.hpp>
#include <bplg/plan/gpu/tree_room.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

// What the wanted warps leave a thread.
constexpr int lean_registers = 65536 / (wanted_warps * warp);
constexpr int most_registers = 255;

// An early load costs two instructions a row, which a strip of fewer groups cannot spare beside its set-up.
constexpr int least_early_groups = 5;

int warps_of(const TreeBlock& block) { return static_cast<int>(divide_up(block.all_threads(), warp)); }

}  // namespace

Size TreeRoom::known_next(const TreeBlock& block, const BlockArray& a) const {
  if (block.is_strip() || block.copy == TreeCopy::rows) return a.adjacent() ? a.bytes : -1;
  if (block.copy == TreeCopy::stretch && block.across) return a.staged ? a.next : -1;
  if (block.lines == 1) return -1;
  if (block.copy == TreeCopy::stretch) return a.touching_next(length_);
  if (!block.across) return a.dense ? a.next : -1;  // a thread changes line as it loads
  const bool in_words = block.items % 2 == 1 && a.adjacent() && a.alignment >= tree_word_bytes &&
                        block.lines * a.bytes >= tree_word_bytes;
  return in_words ? a.bytes : -1;
}

// Only a stretch has a pitch of its own.
StretchLayout TreeRoom::layout_of(const TreeBlock& block, const BlockArray& a) const {
  const auto length = static_cast<int>(std::min<Size>(length_, block.tile()));
  if (block.copy == TreeCopy::stretch && block.across && a.adjacent())
    return columns_layout(block.lines, length, a.bytes);
  if (block.copy == TreeCopy::stretch)
    return stretch_layout(block.lines, block.runs, block.items, length, a.bytes, known_next(block, a));
  if (block.is_strip() || block.copy == TreeCopy::rows)
    return {true, 0, plane_bytes(block.lines, length, a.bytes)};
  return {true, 0, staged_bytes(block.threads(), block.items, a.bytes)};
}

int TreeRoom::held_bytes(const TreeBlock& block) const {
  int bytes = 0;
  for (std::size_t k = 0; k < arrays_.size(); ++k)
    bytes += block.holds(k) ? layout_of(block, arrays_[k]).bytes : 0;
  return bytes;
}

// The results take the place of the last input that is laid out like them, or else follow the inputs.
TreeRoom::Planes TreeRoom::planes_of(const TreeBlock& block) const {
  const StretchLayout results = layout_of(block, output());
  int end = block.threads() * slot_bytes_of(step_);
  std::optional<int> host;
  for (std::size_t k = 0; k + 1 < arrays_.size(); ++k) {
    const BlockArray& a = arrays_[k];
    if (!a.staged || block.holds(k)) continue;
    const StretchLayout own = layout_of(block, a);
    if (a.bytes == output().bytes && own.joined == results.joined && own.pitch == results.pitch) host = end;
    end += own.bytes;
  }
  return {host.value_or(end), host || !output().staged ? end : end + results.bytes};
}

TreeBlock TreeRoom::finished(TreeBlock block) const {
  for (const BlockArray& a : arrays_) block.next.push_back(known_next(block, a));
  block.shared_bytes = std::max(held_bytes(block), planes_of(block).end);
  const bool overlaps = block.is_strip() && lines_ >= Size{least_early_groups} * block.lines;
  for (std::size_t k = 0; overlaps && k + 1 < arrays_.size(); ++k) {
    TreeBlock sooner = block;
    sooner.early |= arrays_[k].staged ? 1U << k : 0;
    const int seams = block.copy == TreeCopy::closed_strip ? 8 : 0;
    if (copy_registers(sooner) + seams + spare_ > lean_registers) break;
    block = sooner;
  }
  block.resident = resident_blocks(block);
  return block;
}

bool TreeRoom::spares_results(const TreeBlock& block) const {
  return block.copy != TreeCopy::closed_strip || held_bytes(block) <= planes_of(block).results;
}

// The values that a thread keeps or has in flight, and a number for the rest.
int TreeRoom::tree_registers(const TreeBlock& block) const {
  int values = (block.items - 1) * step_.note_bytes + step_.summary_bytes + step_.memo_bytes;
  int loaded = 0;
  for (std::size_t k = 0; k + 1 < arrays_.size(); ++k) {
    if (arrays_[k].staged && !block.is_strip() && block.copy != TreeCopy::rows)
      loaded += block.items * arrays_[k].bytes;
    if (block.holds(k)) values += block.items * arrays_[k].bytes;
  }
  // Only a block of all the columns may get fewer than the lean registers, and doubles then need more.
  const bool crowded = block.has_all_columns() && output().bytes > 4;
  const int others = block.tile() < length_ ? 50 : crowded ? 40 : 26;
  // A large merge that keeps as much as it passes up holds more than both on the way.
  const bool swells = step_.summary_bytes > roomy_summary_bytes && step_.memo_bytes >= step_.summary_bytes;
  const int merging = swells ? 10 : 0;
  return std::max(values / 4 + others + merging, loaded / 4 + 30);
}

// A thread that copies for a strip carries a column of each array, and has a second of each early input. One
// more column is on its way in or out.
int TreeRoom::copy_registers(const TreeBlock& block) const {
  int row = output().bytes;
  for (std::size_t k = 0; k < arrays_.size(); ++k)
    row += arrays_[k].staged ? arrays_[k].bytes * (block.loads_early(k) ? 2 : 1) : 0;
  const auto rows = static_cast<int>(round_up(divide_up(length_, block.runs), block.wide));
  return rows * row / 4 + 30;
}

// A large merge needs all that it can get.
int TreeRoom::registers_of(const TreeBlock& block) const {
  if (!has_small_merges(step_)) return most_registers;
  const int copying = block.is_strip() ? copy_registers(block) : 0;
  return std::min(std::max(tree_registers(block) + spare_, copying), most_registers);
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
