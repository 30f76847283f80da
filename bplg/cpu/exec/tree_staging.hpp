// Moves a chunk of the lines that share a pack between their arrays and a thread's scratch memory, for a
// Tree.
#pragma once

#include <bplg/cpu/exec/tree_group.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace bplg::detail::cpu {

// Elements [begin, begin + count) of every lane of a chunk, staged from position `staged` of the scratch
// arrays.
struct Span {
  Size begin, count, staged;
};

// The addresses of all lanes in all arrays, and each lane's position in its line.
struct Lanes {
  LaneAddresses arrays[max_slots];
  Size origin, spacing;  // lane l starts at element origin + l · spacing
};

class TreeStaging {
 public:
  // The thread works in `own`. What lies above the chunks is in the calling thread's scratch, `home`.
  TreeStaging(const TreeSchedule& schedule, const TreeLine* lines, int count, std::byte* own, std::byte* home,
              std::byte* states)
      : s_(schedule),
        loops_(schedule.loops),
        op_(lines->op),
        arrays_(static_cast<int>(schedule.arrays.size())),
        lines_(lines),
        count_(count),
        own_(own),
        home_(home),
        states_(states) {
    for (int l = 0; s_.step.tree.takes_at && l < loops_.lanes; ++l)
      problems_[l] = lines[std::min(l, count - 1)].problem;
  }

  void seek(Size chunk) {
    if (std::exchange(chunk_, chunk) == chunk) return;
    body_length_ = std::min(s_.chunk_length, s_.lane_length - chunk * s_.chunk_length);
    place(body_, chunk * s_.chunk_elements(), s_.along_line ? body_length_ : 0);
    if (has_tail()) place(tail_, s_.length - s_.tail, 0);
  }

  Size strips() const { return divide_up(body_length_, s_.strip_length); }

  // Stores the lines that their verdicts keep, or all.
  void store(const Verdict* verdicts) const {
    store(body_, whole(), verdicts);
    if (has_tail()) store(tail_, tail(), verdicts);
  }

 protected:
  // Lanes that have no line of their own repeat the last.
  void place(Lanes& lanes, Size origin, Size spacing) const {
    lanes.origin = origin;
    lanes.spacing = spacing;
    const int all = loops_.lanes;
    for (int k = 0; k < arrays_; ++k) {
      const TreeArray& array = s_.arrays[k];
      LaneAddresses& to = lanes.arrays[k];
      const Size offset = (origin - array.lead) * array.step;
      Size apart = spacing * array.step;  // the lanes, if evenly
      bool even = true;
      if (count_ == 1) {
        std::byte* address = lines_[0].arrays[k] + offset;
        for (int l = 0; l < all; ++l, address += apart) to.first[l] = address;
      } else {
        apart = lines_[1].arrays[k] - lines_[0].arrays[k];
        for (int l = 0, last = count_ - 1; l < all; ++l) {
          std::byte* const line = lines_[std::min(l, last)].arrays[k];
          to.first[l] = line + offset;
          even &= line - lines_[0].arrays[k] == l * apart;
        }
      }
      to.step = array.step;
      to.lanes = all;
      to.parts = array.parts;
      to.adjacent = even && apart == array.bytes;
      to.shared = even && apart == 0;
    }
  }

  bool has_tail() const { return s_.tail > 0 && chunk_ + 1 == s_.chunks; }
  Span whole() const { return {0, body_length_, 0}; }
  Span tail() const { return {0, s_.tail, s_.chunk_length}; }
  Span strip_of(Size r) const {
    const Size first = r * s_.strip_length;
    return {first, std::min(s_.strip_length, body_length_ - first), first};
  }

  void load(const Lanes& lanes, const Span& span) const {
    const Size end = span.begin + span.count;
    for (int k = 0; k < s_.inputs; ++k) {
      const TreeArray& array = s_.arrays[k];
      const LaneAddresses& from = lanes.arrays[k];
      const auto staged = [&](Size i) {
        return own_ + array.staged + (span.staged + i - span.begin) * array.staged_step;
      };
      if (array.staged_step == 0) {
        array.movers.gather(&from, 0, 1, staged(0));
        continue;
      }
      // Between `low` and `high` every lane has an element; elsewhere some lane is past an end.
      const Size low = std::clamp(array.lead - lanes.origin, span.begin, end);
      const Size high = std::clamp(array.limit - lanes.origin - (loops_.lanes - 1) * lanes.spacing, low, end);
      const auto load_at_end = [&](Size i) {
        unsigned present = 0;
        for (int l = 0; lanes.spacing != 0 && l < loops_.lanes; ++l) {
          const Size index = lanes.origin + l * lanes.spacing + i;
          present |= index >= array.lead && index < array.limit ? 1U << l : 0;
        }
        array.movers.gather_some(&from, i, 1, staged(i), present);
      };
      for (Size i = span.begin; i < low; ++i) load_at_end(i);
      if (low < high) array.movers.gather(&from, low, high - low, staged(low));
      for (Size i = high; i < end; ++i) load_at_end(i);
    }
  }

  // A lane that repeats a line repeats its results too.
  void store(const Lanes& lanes, const Span& span, const Verdict* verdicts) const {
    unsigned kept = 0;
    for (int l = 0; l < count_; ++l) kept |= verdicts == nullptr || verdicts[l].kept ? 1U << l : 0;
    // Of a tail, or of a reduction along a line, only the first lane has the results.
    const bool all_lanes =
        kept + 1 == 1U << count_ && &lanes == &body_ && !(s_.step.tree.reduces && s_.along_line);
    for (int k = s_.inputs; k < arrays_; ++k) {
      const TreeArray& array = s_.arrays[k];
      std::byte* const staged = own_ + array.staged + span.staged * array.staged_step;
      if (all_lanes) {
        array.movers.scatter(&lanes.arrays[k], span.begin, span.count, staged);
      } else {
        array.movers.scatter_some(&lanes.arrays[k], span.begin, span.count, staged, kept);
      }
    }
  }

  TreeStrip strip_at(const Lanes& lanes, const Span& span) const {
    TreeStrip strip;
    for (int k = 0; k < arrays_; ++k) {
      strip.steps[k] = s_.arrays[k].staged_step;
      strip.values[k] = own_ + s_.arrays[k].staged + span.staged * strip.steps[k];
      strip.ahead[k] = own_;
    }
    strip.count = span.count;
    strip.factors = own_ + s_.factors + span.staged * loops_.fold_bytes;
    strip.earlier = s_.in_sequence ? lanes.origin + span.begin : 0;
    strip.length = s_.length;
    strip.index = lanes.origin + span.begin;
    strip.spacing = lanes.spacing;
    strip.problems = problems_;
    strip.states = states_ + (span.begin + (&lanes == &tail_ ? s_.lane_length : chunk_ * s_.chunk_length)) *
                                 loops_.state_bytes;
    strip.root = home_ + (s_.step.tree.reduces ? s_.of_chunks.contexts : s_.progress);
    strip.ahead_step = 0;
    strip.ahead_mask = -1;
    return strip;
  }

  // A lane of one chunk fetches the next pack of lines: a guess, which is right for lines that are
  // interleaved or follow one another without gaps. Along a line, it fetches the next chunk. Otherwise the
  // lanes take turns to fetch what they need themselves in the next round of as many strips.
  void look_ahead(TreeStrip& strip, Size begin) const {
    constexpr Size cache_line = 64;
    if (s_.chunks == 1 && s_.batch.problems == count_) return;
    const int leader = s_.step.tree.reduces ? 0 : s_.inputs;
    const Size step = s_.arrays[leader].step;
    const bool by_rows = s_.batch.interleaved && (s_.chunks == 1 || !s_.along_line);
    strip.ahead_step = by_rows ? step : step * loops_.lanes;
    strip.ahead_mask = 2 * std::abs(strip.ahead_step) <= cache_line ? 1 : 0;
    const Size lane =
        by_rows || s_.along_line ? 0 : (body_.origin + begin) / s_.strip_length & (loops_.lanes - 1);
    const Size first = s_.along_line ? s_.chunk_elements() + begin * loops_.lanes
                                     : begin + (loops_.lanes - lane) * s_.strip_length;
    for (int k = 0; k < arrays_; ++k) {
      const int like = s_.arrays[k].step == step ? k : leader;  // one laid out otherwise is passed over
      strip.ahead[k] = s_.chunks == 1 ? lines_[count_ - 1].arrays[like] +
                                            s_.batch.axes.front().strides[like] + begin * strip.ahead_step
                                      : body_.arrays[like].first[lane] + first * step;
    }
  }

  void record(const TreeLine& line, Verdict verdict) const {
    if (s_.has_codes) std::memcpy(line.arrays[arrays_], &verdict.code, sizeof verdict.code);
    if (verdict.kept || verdict.code == Verdict::pending) return;
    for (int k = s_.inputs; k < arrays_; ++k) {
      const TreeArray& array = s_.arrays[k];
      const LaneAddresses one_lane{{line.arrays[k]}, array.step, 1, array.parts, false, false};
      std::byte value[sizeof(Complex<double>)];
      s_.step.tree.cpu->blank(op_, verdict.code, k - s_.inputs, value);
      for (Size i = 0; i < s_.length; ++i) array.movers.scatter_some(&one_lane, i, 1, value, 1);
    }
  }

  const TreeSchedule& s_;
  const TreeLoops& loops_;
  const void* op_;
  int arrays_;
  const TreeLine* lines_;
  int count_;
  std::byte* own_;
  std::byte* home_;
  std::byte* states_;
  Size problems_[max_lanes] = {};
  Size chunk_ = -1, body_length_ = 0;
  Lanes body_, tail_;
};

}  // namespace bplg::detail::cpu
