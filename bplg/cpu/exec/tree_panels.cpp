#include <bplg/cpu/exec/tree_panels.hpp>

#include <algorithm>
#include <cstring>

namespace bplg::detail::cpu {
namespace {

// Short lines share a block until each lane has this many elements, to spread the cost of a call.
constexpr Size least_block_rows = 64;

// Interleaved lines share one until its factors take this much. Its rows are then long enough for the
// processor's own prefetching, as long as it reads only so many at a time.
constexpr Size block_bytes = 256 << 10;
constexpr Size rows_at_a_time = 4, ahead_rows = 4;

// Longer lines are better cut into chunks that fit the cache.
constexpr Size most_scratch_bytes = 8 << 20;

}  // namespace

std::optional<TreePanelBlocks> TreePanelBlocks::of(const TreeSchedule& s) {
  const TreeBatch::Axis& inner = s.batch.axes.front();
  const TreeFacts& tree = s.step.tree;
  if (s.loops.panels == nullptr || !s.in_sequence || tree.retries || tree.takes_at ||
      inner.count < s.loops.lanes)
    return {};
  for (int k = 0; k < static_cast<int>(s.arrays.size()); ++k) {
    const TreeArray& array = s.arrays[k];
    const bool is_whole = array.lead == 0 && array.limit == s.length;
    if (array.bytes < Size{4} * array.parts ||
        (k < s.loops.shared_inputs ? inner.strides[k] != 0 : !is_whole))
      return {};
  }
  TreePanelBlocks blocks(s);
  if (blocks.scratch_bytes_ > most_scratch_bytes) return {};
  return blocks;
}

TreePanelBlocks::TreePanelBlocks(const TreeSchedule& schedule)
    : s_(schedule), shared_(s_.loops.shared_inputs), arrays_(s_.arrays.size()) {
  const TreeBatch::Axis& inner = s_.batch.axes.front();
  const Size panel_rows = s_.length * s_.loops.panel_packs;
  const bool is_direct = s_.batch.interleaved && s_.arrays.back().parts == 1 &&
                         inner.strides[arrays_.size() - 1] == s_.arrays.back().bytes;
  const Size wanted =
      is_direct ? block_bytes / (panel_rows * s_.loops.fold_bytes) : least_block_rows / panel_rows;
  panels_ = std::clamp<Size>(wanted, 1, std::min<Size>(divide_up(inner.count, panel_lines()), most_panels));
  const Size packs = panels_ * s_.loops.panel_packs;

  const auto reserve = [&](Size bytes) {
    const Size offset = scratch_bytes_;
    scratch_bytes_ += round_up(bytes, cache_line_bytes) + cache_line_bytes;  // as in TreeSchedule
    return offset;
  };
  reserve(packs * (s_.loops.panel_state_bytes + s_.length * s_.loops.fold_bytes));
  for (int k = 0; k < shared_; ++k) shared_row_bytes_ += s_.arrays[k].bytes;
  shared_staged_ = reserve(s_.length * shared_row_bytes_);
  for (int k = shared_; k < static_cast<int>(arrays_.size()); ++k) {
    const TreeArray& given = s_.arrays[k];
    Array& array = arrays_[k];
    array.next = inner.strides[k];
    array.direct = s_.batch.interleaved && given.parts == 1 && array.next == given.bytes;
    array.rows = given.staged_step == 0 ? 1 : s_.length;
    array.dense = given.step == given.bytes && array.next == array.rows * given.bytes;
    array.pack_bytes = given.bytes * s_.loops.lanes;
    // The first output takes the place of the last input, row by row, so that more stays in the first cache.
    const Array& before = arrays_[std::max(k - 1, shared_)];
    const bool replaces = k == s_.inputs && k > shared_ && !array.direct && !before.direct &&
                          before.rows == array.rows && before.pack_bytes == array.pack_bytes;
    array.staged = replaces ? before.staged : reserve(array.rows * array.pack_bytes * packs);
  }
}

// With zeros for a lead and a trail.
void TreePanelBlocks::hold_shared(Worker& worker, const TreeLine& line) const {
  if (std::equal(line.arrays, line.arrays + shared_, worker.held)) return;
  std::copy_n(line.arrays, shared_, worker.held);
  std::byte* column = worker.scratch + shared_staged_;
  std::memset(column, 0, s_.length * shared_row_bytes_);
  for (int k = 0; k < shared_; column += s_.arrays[k++].bytes) {
    const TreeArray& given = s_.arrays[k];
    for (Size i = given.lead; i < given.limit; ++i) {
      for (Size word = 0; word < given.bytes; word += 4)
        std::memcpy(column + i * shared_row_bytes_ + word,
                    line.arrays[k] + (i - given.lead) * given.step + word, 4);
    }
  }
}

// A staged pack holds neighbouring lines if they are interleaved. Else a lane does, so that dense lines move
// as one long one. Spare lanes repeat the last line.
Size TreePanelBlocks::line_in(Size pack, int lane, Size packs, Size count) const {
  return std::min(s_.batch.interleaved ? pack * s_.loops.lanes + lane : lane * packs + pack, count - 1);
}

// Gathers an input, or scatters an output, pack after pack. `kept` chooses lanes of each pack to scatter.
void TreePanelBlocks::move(int k, std::byte* line, Size count, std::byte* scratch,
                           const unsigned* kept) const {
  const TreeArray& given = s_.arrays[k];
  const Array& array = arrays_[k];
  const int lanes = s_.loops.lanes;
  const bool by_packs = s_.batch.interleaved;
  const Size packs = round_up(count, panel_lines()) / lanes;
  const Size together = kept == nullptr && !by_packs && array.dense && count == packs * lanes ? packs : 1;
  const auto mover = k < s_.inputs ? given.movers.gather : given.movers.scatter;
  LaneAddresses addresses;
  addresses.step = given.step;
  addresses.lanes = lanes;
  addresses.parts = given.parts;
  addresses.shared = array.next == 0;
  for (Size p = 0; p < packs; p += together) {
    for (int l = 0; l < lanes; ++l) addresses.first[l] = line + line_in(p, l, packs, count) * array.next;
    addresses.adjacent = by_packs && array.next == given.bytes && (p + 1) * lanes <= count;
    std::byte* const staged = scratch + array.staged + p * array.rows * array.pack_bytes;
    if (kept == nullptr) {
      mover(&addresses, 0, together * array.rows, staged);
    } else {
      given.movers.scatter_some(&addresses, 0, array.rows, staged, kept[p]);
    }
  }
}

// Stores some lines of an output that has waited row after row.
void TreePanelBlocks::copy_rows(int k, std::byte* line, Size begin, Size end,
                                const std::byte* scratch) const {
  const Size bytes = s_.arrays[k].bytes;
  for (Size i = 0; i < s_.length; ++i) {
    std::memcpy(line + i * s_.arrays[k].step + begin * bytes,
                scratch + arrays_[k].staged + (i * lines() + begin) * bytes, (end - begin) * bytes);
  }
}

void TreePanelBlocks::set_codes(const TreeLine& first, Size begin, Size end, int code) const {
  if (!s_.has_codes) return;
  const Size next = s_.batch.axes.front().strides[arrays_.size()];
  std::byte* const codes = first.arrays[arrays_.size()];
  if (code == 0 && next == sizeof code) {
    std::memset(codes + begin * next, 0, (end - begin) * next);
  } else {
    for (Size line = begin; line < end; ++line) std::memcpy(codes + line * next, &code, sizeof code);
  }
}

// Of a staged block in which some lines are pending.
void TreePanelBlocks::store_kept(const TreePanels& job, const TreeLine& first, Size count) const {
  const int lanes = s_.loops.lanes;
  const Size packs = job.count * s_.loops.panel_packs;
  for (Size p = 0; p < packs; ++p) {
    if (job.verdicts[p / s_.loops.panel_packs] == PanelVerdict::all_kept_with_0)
      job.kept[p] = ~0U >> (32 - lanes);
    for (int l = 0; l < lanes; ++l) {
      const Size line = line_in(p, l, packs, count);
      set_codes(first, line, line + 1, (job.kept[p] >> l & 1) != 0 ? 0 : Verdict::pending);
    }
  }
  for (int k = s_.inputs; k < static_cast<int>(arrays_.size()); ++k)
    move(k, first.arrays[k], count, job.scratch, job.kept);
}

unsigned long long TreePanelBlocks::run(Worker& worker, const TreeLine& first, Size count,
                                        const TreeLine& next, bool staged) const {
  const int arrays = static_cast<int>(arrays_.size());
  const auto is_direct = [](const Array& array) { return array.direct; };
  const bool is_full = count >= panel_lines();
  const bool by_rows =
      !staged && is_full && std::all_of(arrays_.begin() + s_.inputs, arrays_.end(), is_direct);
  // A verdict that follows the down-sweep would come too late for inputs that have been overwritten.
  const bool waits = worker.in_place && s_.loops.combine != nullptr;

  hold_shared(worker, first);
  PanelVerdict verdicts[most_panels];
  unsigned kept_lanes[most_panels * most_panel_packs];
  TreePanels job;
  job.shared = worker.scratch + shared_staged_;
  job.length = s_.length;
  job.count = divide_up(count, panel_lines());
  job.rows = by_rows && job.count > 1 ? rows_at_a_time : s_.length;
  job.scratch = worker.scratch;
  job.is_staged = !by_rows;
  job.verdicts = verdicts;
  job.kept = kept_lanes;
  for (int k = shared_; k < arrays; ++k) {
    const Array& array = arrays_[k];
    const Size step = s_.arrays[k].step;
    const bool is_input = k < s_.inputs;
    TreePanels::Array& to = job.arrays[k - shared_];
    if (is_input ? is_full && array.direct : by_rows) {
      to = {first.arrays[k], step, array.pack_bytes,
            first.arrays[k] + (is_input ? ahead_rows : -ahead_rows) * step, step};
      if (!is_input && waits)
        to.first = worker.scratch + array.staged, to.step = lines() * s_.arrays[k].bytes;
      continue;
    }
    to = {worker.scratch + array.staged, array.rows == 1 ? 0 : array.pack_bytes,
          array.rows * array.pack_bytes, next.arrays[k], s_.batch.interleaved ? step : step * panel_lines()};
    if (is_input) move(k, first.arrays[k], count, worker.scratch);
  }
  s_.loops.panels(first.op, &job);

  // A staged panel's lines need not be neighbours, so its block is stored as a whole.
  const auto have = [&](PanelVerdict verdict) { return std::count(verdicts, verdicts + job.count, verdict); };
  if (!by_rows && have(PanelVerdict::other) > 0) return ~0ULL >> (most_panels - job.count);
  if (!by_rows && (verdicts[0] == PanelVerdict::some_of_each || have(verdicts[0]) < job.count)) {
    store_kept(job, first, count);
    return 0;
  }
  unsigned long long undone = 0;
  for (Size panel = 0, end = 0; panel < job.count; panel = end) {
    while (end < job.count && verdicts[end] == verdicts[panel]) ++end;
    const Size from = panel * panel_lines(), to = std::min(end * panel_lines(), count);
    if (verdicts[panel] == PanelVerdict::other) {
      for (Size each = panel; each < end; ++each) undone |= 1ULL << each;
      continue;
    }
    if (verdicts[panel] == PanelVerdict::some_of_each) continue;
    const bool kept = verdicts[panel] == PanelVerdict::all_kept_with_0;
    set_codes(first, from, to, kept ? 0 : Verdict::pending);
    for (int k = s_.inputs; kept && k < arrays; ++k) {
      if (!by_rows) move(k, first.arrays[k], count, worker.scratch);
      if (by_rows && waits) copy_rows(k, first.arrays[k], from, to, worker.scratch);
    }
  }
  // The scratch memory is free again, to stage the panels of which only some lines may be stored.
  for (Size panel = 0; panel < job.count; ++panel) {
    if (verdicts[panel] != PanelVerdict::some_of_each) continue;
    TreeLine line = first;
    for (int k = shared_; k < arrays + int{s_.has_codes}; ++k)
      line.arrays[k] += panel * panel_lines() * s_.batch.axes.front().strides[k];
    undone |= run(worker, line, panel_lines(), next, true) << panel;
  }
  return undone;
}

}  // namespace bplg::detail::cpu
