// The up-sweep and the down-sweep within one chunk of the lines that share a pack: through its strips and, if
// the lanes are parts of one line, through those and the tail.
#pragma once

#include <bplg/cpu/exec/tree_staging.hpp>

namespace bplg::detail::cpu {

// The nodes of one level of cuts, in some thread's scratch memory. They hold `unit` elements each, but for
// the last, and `total` together.
class Level {
 public:
  Level(const TreeSchedule& schedule, const void* op, std::byte* scratch, const TreeLevel& offsets)
      : loops_(schedule.loops), op_(op), scratch_(scratch), offsets_(offsets) {}

  std::byte* summary(Size i) const { return scratch_ + offsets_.summaries + i * loops_.summary_bytes; }
  std::byte* factors(Size i) const { return scratch_ + offsets_.factors + i * loops_.merge_bytes; }
  std::byte* context(Size i) const { return scratch_ + offsets_.contexts + i * loops_.context_bytes; }

  // Into summary 0.
  void merge(Size nodes, Size unit, Size total) const {
    for (Size span = 1; span < nodes; span *= 2) {
      for (Size right = span; right < nodes; right += 2 * span)
        loops_.merge(op_, summary(right - span), summary(right), cut(right, span, nodes, unit, total),
                     factors(right));
    }
  }

  // From context 0.
  void split(Size nodes, Size unit, Size total) const {
    Size span = 1;
    while (2 * span < nodes) span *= 2;
    for (; span >= 1; span /= 2) {
      for (Size right = span; right < nodes; right += 2 * span)
        loops_.split(op_, context(right - span), factors(right), cut(right, span, nodes, unit, total),
                     context(right));
    }
  }

 private:
  static Cut cut(Size right, Size span, Size nodes, Size unit, Size total) {
    return {span * unit, right + span < nodes ? span * unit : total - right * unit};
  }

  const TreeLoops& loops_;
  const void* op_;
  std::byte* scratch_;
  const TreeLevel& offsets_;
};

class TreeChunk : public TreeStaging {
 public:
  using TreeStaging::TreeStaging;

  // Of strip r.
  void fold(Size r, std::byte* summary) const {
    const Span span = strip_of(r);
    TreeStrip strip = strip_at(body_, span);
    look_ahead(strip, span.begin);
    load(body_, span);
    loops_.fold(op_, &strip, summary);
  }

  void unfold(Size r, std::byte* context, std::byte* accumulator) const {
    const TreeStrip strip = strip_at(body_, strip_of(r));
    loops_.unfold(op_, &strip, context, accumulator);
  }

  // Leaves the chunk's summary in `result`, unless that is null. Along a line only lane 0 has it.
  void up_sweep(std::byte* result) const {
    const Level level(s_, op_, own_, s_.of_strips);
    const Size nodes = strips();
    for (Size r = 0; r < nodes; ++r) fold(r, level.summary(r));
    level.merge(nodes, s_.strip_length, body_length_);
    if (s_.along_line) merge_lanes(level.summary(0));
    if (result != nullptr && result != level.summary(0))
      std::memcpy(result, level.summary(0), loops_.summary_bytes);
  }

  // After up_sweep. The tail's accumulator follows the chunk's.
  void down_sweep(const std::byte* context, std::byte* accumulator) const {
    const Level level(s_, op_, own_, s_.of_strips);
    if (context != level.context(0)) std::memcpy(level.context(0), context, loops_.context_bytes);
    if (s_.step.tree.judges) std::memset(accumulator, 0, (has_tail() ? 2 : 1) * loops_.accumulator_bytes);
    if (s_.along_line) split_lanes(level.context(0), accumulator + loops_.accumulator_bytes);
    level.split(strips(), s_.strip_length, body_length_);
    for (Size r = strips() - 1; r >= 0; --r)  // the last is the likeliest to be in the cache
      unfold(r, level.context(r), accumulator);
  }

  // Turns the states of an operator that iterates into its results.
  void conclude() const {
    const TreeStrip body = strip_at(body_, whole());
    loops_.conclude(op_, &body);
    if (!has_tail()) return;
    const TreeStrip strip = strip_at(tail_, tail());
    loops_.conclude(op_, &strip);
  }

  // A copy in which lane l holds lane l + by. The last lanes get those of the next field, and are not used.
  const std::byte* shifted(const std::byte* packs, Size bytes, int by) const {
    const Size offset = Size{by} * loops_.lane_bytes;
    std::memcpy(own_ + s_.spare, packs + offset, bytes - offset);
    std::memcpy(own_ + s_.spare + bytes - offset, packs, offset);
    return own_ + s_.spare;
  }

 private:
  Cut lanes_cut(int span) const { return {span * body_length_, span * body_length_}; }
  Cut tail_cut() const { return {loops_.lanes * body_length_, s_.tail}; }

  void merge_lanes(std::byte* whole) const {
    const Level lanes(s_, op_, own_, s_.of_lanes);
    for (int span = 1; span < loops_.lanes; span *= 2)
      loops_.merge(op_, whole, shifted(whole, loops_.summary_bytes, span), lanes_cut(span),
                   lanes.factors(span));
    if (!has_tail()) return;
    const TreeStrip strip = strip_at(tail_, tail());
    load(tail_, tail());
    loops_.fold(op_, &strip, lanes.summary(0));
    loops_.merge(op_, whole, lanes.summary(0), tail_cut(), lanes.factors(0));
  }

  void split_lanes(std::byte* known, std::byte* tail_accumulator) const {
    const Level lanes(s_, op_, own_, s_.of_lanes);
    std::byte* const right = lanes.context(0);
    if (has_tail()) {
      const TreeStrip strip = strip_at(tail_, tail());
      loops_.split(op_, known, lanes.factors(0), tail_cut(), right);
      loops_.unfold(op_, &strip, right, tail_accumulator);
    }
    for (int span = loops_.lanes / 2; span >= 1; span /= 2) {
      loops_.split(op_, known, lanes.factors(span), lanes_cut(span), right);
      const Size offset = Size{span} * loops_.lane_bytes;
      for (Size at = 0; at < loops_.context_bytes; at += 2 * offset) {
        // Copies of a known size are single moves.
        if (loops_.lane_bytes == 4) {
          std::memcpy(known + at + offset, right + at, 4);
        } else {
          std::memcpy(known + at + offset, right + at, 8);
        }
      }
    }
  }
};

}  // namespace bplg::detail::cpu
