// Moves the lines that share a pack between their arrays and a thread's scratch memory, for a Tree.
#pragma once

#include <bplg/cpu/exec/tree_group.hpp>

#include <algorithm>

namespace bplg::detail::cpu {

// Elements [begin, begin + count) of every lane, staged from position `staged` of the scratch arrays.
struct Span {
  Size begin, count, staged;
};

// The addresses of all lanes in all arrays, and each lane's position in its line.
struct Lanes {
  LaneAddresses arrays[max_tree_inputs + 1];
  Size origin, spacing;  // lane l starts at element origin + l · spacing
};

// `Lane` is an unsigned integer as wide as a lane.
template <class Lane>
class TreeStaging {
 public:
  TreeStaging(const TreeSchedule& schedule, const TreeLine* lines, int count, std::byte* scratch,
              std::byte* states)
      : s_(schedule),
        op_(schedule.step.object.data()),
        inputs_(static_cast<int>(schedule.sweep.inputs.size())),
        lines_(lines),
        count_(count),
        home_(scratch),
        states_(states) {
    place(body_, 0, s_.along_line ? s_.lane_length : 0);
    if (s_.tail > 0) place(tail_, s_.lane_length * s_.lanes, 0);
  }

 protected:
  static constexpr Size lane_bytes = sizeof(Lane);

  // Lanes that have no line of their own repeat the last.
  void place(Lanes& lanes, Size origin, Size spacing) const {
    lanes.origin = origin;
    lanes.spacing = spacing;
    const int all = s_.lanes;
    for (int k = 0; k <= inputs_; ++k) {
      const TreeArrayFacts& array = s_.arrays[k];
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
      to.parts = array.bytes == lane_bytes ? 1 : 2;
      to.adjacent = even && apart == array.bytes;
      to.shared = even && apart == 0;
    }
  }

  Span chunk(Size c) const {
    return {c * s_.chunk_length, std::min(s_.chunk_length, s_.lane_length - c * s_.chunk_length), 0};
  }
  Span tail() const { return {0, s_.tail, s_.chunk_length}; }

  Size strips_in(const Span& whole) const { return divide_up(whole.count, strip_length); }
  Span strip_of(const Span& whole, Size r) const {
    const Size first = r * strip_length;
    return {whole.begin + first, std::min(strip_length, whole.count - first), first};
  }

  static void copy_lane(std::byte* to, const std::byte* from) { std::memcpy(to, from, lane_bytes); }

  void load(const Lanes& lanes, const Span& span, std::byte* own) const {
    const Size end = span.begin + span.count;
    const Size pack = Size{s_.lanes} * lane_bytes;
    for (int k = 0; k < inputs_; ++k) {
      const LaneAddresses& from = lanes.arrays[k];
      const Size step = s_.input_steps[k];
      if (step == 0) {
        s_.movers.gather(&from, 0, 1, own + s_.inputs[k]);
        continue;
      }
      // Between `low` and `high` every lane has an element; elsewhere some lane is past an end.
      const Size lead = s_.arrays[k].lead;
      const Size limit = s_.arrays[k].limit;
      const Size low = std::clamp(lead - lanes.origin, span.begin, end);
      const Size high = std::clamp(limit - lanes.origin - (s_.lanes - 1) * lanes.spacing, low, end);
      const auto staged = [&](Size i) { return own + s_.inputs[k] + (span.staged + i - span.begin) * step; };
      const auto load_at_end = [&](Size i) {
        const int all = s_.lanes;
        const Size spacing = lanes.spacing;
        for (Size part = 0; part < from.parts; ++part) {
          auto* const to = reinterpret_cast<Lane*>(staged(i) + part * pack);
          const Size offset = i * from.step + part * lane_bytes;
          Size index = lanes.origin + i;
          for (int l = 0; l < all; ++l, index += spacing) {
            Lane value = 0;
            if (index >= lead && index < limit) std::memcpy(&value, from.first[l] + offset, lane_bytes);
            std::memcpy(to + l, &value, lane_bytes);
          }
        }
      };
      for (Size i = span.begin; i < low; ++i) load_at_end(i);
      if (low < high) s_.movers.gather(&from, low, high - low, staged(low));
      for (Size i = high; i < end; ++i) load_at_end(i);
    }
  }

  // Stores the lines that their verdicts keep, or all. A lane that repeats a line repeats its results too.
  void store(const Lanes& lanes, const Span& span, std::byte* own, const Verdict* verdicts) const {
    const LaneAddresses& to = lanes.arrays[inputs_];
    std::byte* const staged = own + s_.outputs + span.staged * s_.output_bytes;
    const bool all =
        verdicts == nullptr || std::all_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; });
    if (all && &lanes == &body_) return s_.movers.scatter(&to, span.begin, span.count, staged);
    for (int l = 0; l < count_; ++l) {
      if (!verdicts[l].kept) continue;
      for (Size i = 0; i < span.count; ++i) {
        for (Size part = 0; part < to.parts; ++part) {
          copy_lane(to.first[l] + (span.begin + i) * to.step + part * lane_bytes,
                    staged + ((i * to.parts + part) * s_.lanes + l) * lane_bytes);
        }
      }
    }
  }

  TreeStrip strip_at(std::byte* own, const Lanes& lanes, const Span& span) const {
    const Size staged = span.staged;
    TreeStrip strip;
    for (int k = 0; k < inputs_; ++k) {
      strip.steps[k] = s_.input_steps[k];
      strip.inputs[k] = own + s_.inputs[k] + staged * strip.steps[k];
    }
    strip.count = span.count;
    strip.earlier = s_.in_sequence ? span.begin : 0;
    strip.states = states_ + (span.begin + (&lanes == &tail_ ? s_.lane_length : 0)) * s_.state_bytes;
    strip.progress = home_ + s_.progress;
    strip.position = lanes.origin + span.begin;
    strip.spacing = lanes.spacing;
    std::fill_n(strip.ahead, inputs_ + 1, own);
    strip.ahead_step = 0;
    strip.ahead_mask = -1;
    strip.factors = own + s_.factors + staged * s_.fold_bytes;
    strip.outputs = own + s_.outputs + staged * s_.output_bytes;
    return strip;
  }

  // A lane of one chunk fetches the next pack of lines: a guess, which is right for lines that are
  // interleaved or follow one another without gaps. Those would be evicted before a longer lane ends. So
  // there the lanes take turns to fetch what they need themselves in the next round of as many runs.
  void look_ahead(TreeStrip& strip, Size begin) const {
    constexpr Size cache_line = 64;
    if (s_.chunks == 1 && s_.batch.problems == count_) return;
    const Size step = s_.arrays[inputs_].step;
    const bool by_rows = s_.batch.interleaved && (s_.chunks == 1 || !s_.along_line);
    strip.ahead_step = by_rows ? step : step * s_.lanes;
    strip.ahead_mask = 2 * std::abs(strip.ahead_step) <= cache_line ? 1 : 0;
    const Size lane = s_.chunks == 1 || by_rows ? 0 : begin / strip_length % s_.lanes;
    for (int k = 0; k <= inputs_; ++k) {
      const int like = s_.arrays[k].step == step ? k : inputs_;  // one laid out otherwise is passed over
      strip.ahead[k] =
          s_.chunks == 1 ? lines_[count_ - 1].arrays[like] + s_.batch.axes.front().strides[like] +
                               begin * strip.ahead_step
                         : body_.arrays[like].first[lane] + (begin + (s_.lanes - lane) * strip_length) * step;
    }
  }

  void record(const TreeLine& line, Verdict verdict) const {
    if (s_.sweep.codes) std::memcpy(line.arrays[inputs_ + 1], &verdict.code, sizeof verdict.code);
    if (verdict.kept || verdict.code == Verdict::pending) return;
    std::byte value[sizeof(Complex<double>)];
    s_.step.cpu->blank(op_, verdict.code, value);
    for (Size i = 0; i < s_.sweep.length(); ++i)
      std::memcpy(line.arrays[inputs_] + i * body_.arrays[inputs_].step, value, size_of(s_.step.output));
  }

  const TreeSchedule& s_;
  const void* op_;
  int inputs_;
  const TreeLine* lines_;
  int count_;
  std::byte* home_;  // the calling thread's scratch, which alone holds what lies above the chunks
  std::byte* states_;
  Lanes body_, tail_;
};

}  // namespace bplg::detail::cpu
