#include <bplg/cpu/exec/tree_panels.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace bplg::detail::cpu {
namespace {

// Short lines share a block until each lane has this many elements, to spread the cost of a call.
constexpr Size least_block_rows = 64;

// Longer lines are better cut into chunks that fit the cache.
constexpr Size most_scratch_bytes = 8 << 20;

}  // namespace

std::optional<TreePanelBlocks> TreePanelBlocks::of(const TreeSchedule& s) {
  const TreeBatch::Axis& inner = s.batch.axes.front();
  const TreeFacts& tree = s.step.tree;
  if (s.loops.panels == nullptr || !s.in_sequence || tree.retries || tree.takes_at || inner.count < s.loops.lanes)
    return {};
  for (int k = 0; k < static_cast<int>(s.arrays.size()); ++k) {
    const TreeArray& array = s.arrays[k];
    const bool is_whole = array.lead == 0 && array.limit == s.length;
    if (array.bytes < 4 || (k < s.loops.shared_inputs ? inner.strides[k] != 0 : !is_whole)) return {};
  }
  TreePanelBlocks blocks(s);
  if (blocks.scratch_bytes_ > most_scratch_bytes) return {};
  return blocks;
}

TreePanelBlocks::TreePanelBlocks(const TreeSchedule& schedule)
    : s_(schedule),
      panels_(std::clamp<Size>(least_block_rows / (s_.length * s_.loops.panel_packs), 1,
                               divide_up(s_.batch.axes.front().count, Size{s_.loops.panel_packs} * s_.loops.lanes))),
      packs_(panels_ * s_.loops.panel_packs),
      scratch_bytes_(s_.length * s_.loops.panel_packs * s_.loops.fold_bytes) {
  for (int k = 0; k < static_cast<int>(s_.arrays.size()); ++k) {
    const TreeArray& given = s_.arrays[k];
    const bool shared = k < s_.loops.shared_inputs;
    Array& array = arrays_.emplace_back();
    array.next = s_.batch.axes.front().strides[k];
    array.direct = !shared && s_.batch.interleaved && given.parts == 1 && array.next == given.bytes;
    array.rows = given.staged_step == 0 ? 1 : s_.length;
    array.dense = given.step == given.bytes && array.next == array.rows * given.bytes;
    array.pack_bytes = given.bytes * (shared ? 1 : s_.loops.lanes);
    // The gap puts equal arrays in different cache sets.
    array.staged = round_up(scratch_bytes_, cache_line_bytes) + cache_line_bytes;
    scratch_bytes_ = array.staged + array.rows * array.pack_bytes * (shared ? 1 : packs_);
  }
}

// A shared input waits as scalars, with zeros for a lead and a trail.
void TreePanelBlocks::hold(int k, const std::byte* line, std::byte* scratch) const {
  const TreeArray& given = s_.arrays[k];
  std::byte* const staged = scratch + arrays_[k].staged;
  std::memset(staged, 0, arrays_[k].rows * given.bytes);
  for (Size i = given.lead; i < std::min(given.limit, arrays_[k].rows); ++i)
    std::memcpy(staged + i * given.bytes, line + (i - given.lead) * given.step, given.bytes);
}

// Gathers an input, or scatters an output. A pack holds neighbouring lines if they are interleaved. Else
// a lane does, so that dense lines move as one long one. Spare lanes repeat the last line.
void TreePanelBlocks::move(int k, std::byte* line, Size count, std::byte* scratch) const {
  const TreeArray& given = s_.arrays[k];
  const Array& array = arrays_[k];
  const int lanes = s_.loops.lanes;
  const bool by_packs = s_.batch.interleaved;
  const bool is_full = count == lines();
  const Size together = !by_packs && array.dense && is_full ? packs_ : 1;
  const auto mover = k < s_.inputs ? given.movers.gather : given.movers.scatter;
  LaneAddresses addresses;
  addresses.step = given.step;
  addresses.lanes = lanes;
  addresses.parts = given.parts;
  addresses.shared = array.next == 0;
  for (Size p = 0; p < packs_; p += together) {
    for (int l = 0; l < lanes; ++l)
      addresses.first[l] = line + std::min(by_packs ? p * lanes + l : l * packs_ + p, count - 1) * array.next;
    addresses.adjacent = by_packs && array.next == given.bytes && (p + 1) * lanes <= count;
    mover(&addresses, 0, together * array.rows, scratch + array.staged + p * array.rows * array.pack_bytes);
  }
}

void TreePanelBlocks::set_codes(const TreeLine& first, Size count, int code) const {
  if (!s_.has_codes) return;
  std::byte* const codes = first.arrays[arrays_.size()];
  const Size next = s_.batch.axes.front().strides[arrays_.size()];
  if (code == 0 && next == sizeof code) return void(std::memset(codes, 0, count * next));
  for (Size line = 0; line < count; ++line) std::memcpy(codes + line * next, &code, sizeof code);
}

Size TreePanelBlocks::run(const TreeLine& first, Size count, const TreeLine& next, bool in_place,
                          std::byte* scratch, Held& held) const {
  const int lanes = s_.loops.lanes;
  const int arrays = static_cast<int>(arrays_.size());
  const bool is_full = count == lines();
  // A verdict that follows the down-sweep would come too late for inputs that have been overwritten.
  const bool stores_directly =
      is_full && !(in_place && s_.loops.combine != nullptr) &&
      std::all_of(arrays_.begin() + s_.inputs, arrays_.end(), [](const Array& array) { return array.direct; });

  TreePanels job;
  job.length = s_.length;
  job.count = panels_;
  job.factors = scratch;
  for (int k = 0; k < arrays; ++k) {
    const Array& array = arrays_[k];
    const Size step = s_.arrays[k].step;
    TreePanels::Array& to = job.arrays[k];
    to = {scratch + array.staged, array.rows == 1 ? 0 : array.pack_bytes, array.rows * array.pack_bytes,
          next.arrays[k], s_.batch.interleaved ? step : step * s_.loops.panel_packs * lanes};
    if (k < s_.loops.shared_inputs) {
      to.pitch = 0;
      if (std::exchange(held.arrays[k], first.arrays[k]) != first.arrays[k] || first.arrays[k] == nullptr)
        hold(k, first.arrays[k], scratch);
    } else if (k < s_.inputs ? array.direct && is_full : stores_directly) {
      to.first = first.arrays[k];
      to.step = step;
      to.pitch = array.pack_bytes;
    } else if (k < s_.inputs) {
      move(k, first.arrays[k], count, scratch);
    }
  }
  s_.loops.panels(s_.step.object.data(), &job);

  if (job.done == panels_) {
    for (int k = s_.inputs; !stores_directly && k < arrays; ++k) move(k, first.arrays[k], count, scratch);
    set_codes(first, count, 0);
    return count;
  }
  if (panels_ == 1 && job.all_pending) {
    set_codes(first, count, Verdict::pending);
    return count;
  }
  const Size done = stores_directly ? job.done * s_.loops.panel_packs * lanes : 0;
  set_codes(first, done, 0);
  return done;
}

}  // namespace bplg::detail::cpu
