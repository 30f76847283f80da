#include <bplg/cpu/exec/tree_staging.hpp>

#include <algorithm>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace bplg::detail::cpu {
namespace {

class Group : TreeStaging {
 public:
  Group(const TreeSchedule& schedule, const TreeLine* lines, int count, const ThreadScratch& scratch,
        int share, int threads, std::byte* states)
      : TreeStaging(schedule, lines, count, scratch.of(share), states),
        scratch_(scratch),
        threads_(threads) {}

  void run(bool defers_stores) const {
    if (s_.step.tree.reduces) return reduce();
    if (s_.step.tree.iterates()) return run_rounds();
    const bool resident = s_.chunks == 1;
    const bool stores_early = !resident && !defers_stores;
    if (s_.in_sequence) {
      pass_in_sequence(stores_early, nullptr);
    } else {
      pass(stores_early);
    }

    Verdict verdicts[max_lanes];
    for (int line = 0; line < count_; ++line) verdicts[line] = judge(line);
    const bool any_kept = std::any_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; });
    if (any_kept && s_.tail > 0) store(tail_, tail(), home_, verdicts);
    if (any_kept && !stores_early && s_.in_sequence && !resident) {
      pass_in_sequence(true, verdicts);
    } else if (any_kept && !stores_early) {
      for_chunks([&](Size c, std::byte* own) {
        if (!resident) {
          up_sweep(c, own, own + s_.spare);
          down_sweep(c, own);
        }
        store(body_, chunk(c), own, verdicts);
      });
    }
    for (int line = 0; line < count_; ++line) record(lines_[line], verdicts[line]);
  }

 private:
  template <class Work>
  void for_chunks(const Work& work) const {
    parallel_for(threads_, s_.chunks, [&](Size first, Size end, int share) {
      const FlushToZero flush(threads_ > 1 && s_.step.tree.flush_to_zero);
      for (Size c = first; c < end; ++c) work(c, threads_ > 1 ? scratch_.of(share) : home_);
    });
  }

  // Leaves the summary and the context of each whole line in those of chunk 0.
  void up_to_root() const {
    for_chunks([&](Size c, std::byte* own) { up_sweep(c, own, summary(home_, s_.of_chunks, c)); });
    merge_level(home_, s_.of_chunks, s_.chunk_length, s_.lane_length);
    if (s_.along_line) merge_lanes();
    loops_.root(op_, summary(home_, s_.of_chunks, 0), s_.length, context(home_, s_.of_chunks, 0));
  }

  void reduce() const {
    up_to_root();
    const TreeStrip strip = strip_at(home_, body_, {0, 1, 0});
    loops_.conclude(op_, &strip);
    store(body_, {0, 1, 0}, home_, nullptr);
  }

  // Up the tree and down again. It leaves the lines' accumulators in that of chunk 0.
  void pass(bool stores) const {
    up_to_root();
    if (s_.along_line) split_lanes();
    split_level(home_, s_.of_chunks, s_.chunk_length, s_.lane_length);
    for_chunks([&](Size c, std::byte* own) {
      if (s_.chunks > 1) up_sweep(c, own, own + s_.spare);
      down_sweep(c, own);
      if (stores) store(body_, chunk(c), own, nullptr);
    });

    if (!s_.step.tree.judges) return;
    for (Size c = 1; c < s_.chunks; ++c) loops_.combine(op_, accumulator(0), accumulator(c));
    for (int span = 1; s_.along_line && span < loops_.lanes; span *= 2)
      loops_.combine(op_, accumulator(0), shifted(accumulator(0), loops_.accumulator_bytes, span));
    if (s_.tail > 0) loops_.combine(op_, accumulator(0), accumulator(s_.chunks));
  }

  // The same without merges. A later chunk keeps the summary that it started from, to fold again.
  void pass_in_sequence(bool stores, const Verdict* verdicts) const {
    std::byte* const running = summary(home_, s_.of_chunks, 0);
    std::byte* const known = context(home_, s_.of_chunks, 0);
    for (Size c = 0; c < s_.chunks; ++c) {
      if (c > 0) std::memcpy(summary(home_, s_.of_chunks, c), running, loops_.summary_bytes);
      for (Size r = 0; r < strips_in(chunk(c)); ++r) fold(c, r, home_, running);
    }
    loops_.root(op_, running, s_.lane_length, known);
    std::memset(accumulator(0), 0, loops_.accumulator_bytes);
    for (Size c = s_.chunks - 1; c >= 0; --c) {
      std::byte* const again = c > 0 ? summary(home_, s_.of_chunks, c) : home_ + s_.spare;
      for (Size r = 0; c + 1 < s_.chunks && r < strips_in(chunk(c)); ++r) fold(c, r, home_, again);
      for (Size r = strips_in(chunk(c)) - 1; r >= 0; --r) unfold(c, r, home_, known, accumulator(0));
      if (stores) store(body_, chunk(c), home_, verdicts);
    }
  }

  // A line is stored as soon as it has its verdict. What its lane does after that is ignored.
  void run_rounds() const {
    std::byte* const progress = home_ + s_.progress;
    std::memset(progress, 0, loops_.progress_bytes);
    std::memset(states_, 0, (s_.lane_length + s_.tail) * loops_.state_bytes);
    bool done[max_lanes] = {};
    while (!std::all_of(done, done + count_, [](bool is) { return is; })) {
      pass(false);
      Verdict verdicts[max_lanes];
      for (int line = 0; line < count_; ++line) verdicts[line] = done[line] ? Verdict::again() : judge(line);
      // The other lanes repeat the last line, or hold its other parts.
      const Size bytes = loops_.progress_field_bytes;
      for (std::byte* field = progress; field < progress + loops_.progress_bytes;
           field += loops_.lanes * bytes) {
        for (int l = count_; l < loops_.lanes; ++l)
          std::memcpy(field + l * bytes, field + (count_ - 1) * bytes, bytes);
      }
      const auto conclude = [&](const Lanes& lanes, const Span& span, std::byte* own) {
        const TreeStrip strip = strip_at(own, lanes, span);
        loops_.conclude(op_, &strip);
        store(lanes, span, own, verdicts);
      };
      if (std::any_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; })) {
        for_chunks([&](Size c, std::byte* own) { conclude(body_, chunk(c), own); });
        if (s_.tail > 0) conclude(tail_, tail(), home_);
      }
      for (int line = 0; line < count_; ++line) {
        if (verdicts[line].code == Verdict::unfinished) continue;
        record(lines_[line], verdicts[line]);
        done[line] = true;
      }
    }
  }

  std::byte* summary(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.summaries + i * loops_.summary_bytes;
  }
  std::byte* factors(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.factors + i * loops_.merge_bytes;
  }
  std::byte* context(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.contexts + i * loops_.context_bytes;
  }
  std::byte* accumulator(Size c) const { return home_ + s_.accumulators + c * loops_.accumulator_bytes; }

  // The nodes hold `unit` elements each, but for the last, and `total` together.
  void merge_level(std::byte* base, const TreeLevel& level, Size unit, Size total) const {
    for (Size span = 1; span * unit < total; span *= 2) {
      for (Size right = span; right * unit < total; right += 2 * span) {
        loops_.merge(op_, summary(base, level, right - span), summary(base, level, right),
                     {span * unit, std::min(span * unit, total - right * unit)}, factors(base, level, right));
      }
    }
  }

  void split_level(std::byte* base, const TreeLevel& level, Size unit, Size total) const {
    Size span = 1;
    while (2 * span * unit < total) span *= 2;
    for (; span >= 1; span /= 2) {
      for (Size right = span; right * unit < total; right += 2 * span) {
        loops_.split(op_, context(base, level, right - span), factors(base, level, right),
                     {span * unit, std::min(span * unit, total - right * unit)}, context(base, level, right));
      }
    }
  }

  // Of strip r of chunk c.
  void fold(Size c, Size r, std::byte* own, std::byte* result) const {
    const Span span = strip_of(chunk(c), r);
    TreeStrip strip = strip_at(own, body_, span);
    look_ahead(strip, span.begin);
    load(body_, span, own);
    loops_.fold(op_, &strip, result);
  }

  void unfold(Size c, Size r, std::byte* own, std::byte* known, std::byte* total) const {
    const TreeStrip strip = strip_at(own, body_, strip_of(chunk(c), r));
    loops_.unfold(op_, &strip, known, total);
  }

  void up_sweep(Size c, std::byte* own, std::byte* result) const {
    const Span whole = chunk(c);
    for (Size r = 0, strips = strips_in(whole); r < strips; ++r)
      fold(c, r, own, summary(own, s_.of_strips, r));
    merge_level(own, s_.of_strips, strip_length, whole.count);
    std::memcpy(result, summary(own, s_.of_strips, 0), loops_.summary_bytes);
  }

  // `own` holds what the chunk's up-sweep left there.
  void down_sweep(Size c, std::byte* own) const {
    const Size count = chunk(c).count;
    std::memcpy(context(own, s_.of_strips, 0), context(home_, s_.of_chunks, c), loops_.context_bytes);
    split_level(own, s_.of_strips, strip_length, count);
    std::memset(accumulator(c), 0, loops_.accumulator_bytes);
    for (Size r = strips_in(chunk(c)) - 1; r >= 0; --r)  // the last is the likeliest to be in the cache
      unfold(c, r, own, context(own, s_.of_strips, r), accumulator(c));
  }

  // A copy in which lane l holds lane l + by. The last lanes get those of the next field, and are not used.
  const std::byte* shifted(const std::byte* packs, Size bytes, int by) const {
    const Size offset = Size{by} * loops_.lane_bytes;
    std::memcpy(home_ + s_.spare, packs + offset, bytes - offset);
    std::memcpy(home_ + s_.spare + bytes - offset, packs, offset);
    return home_ + s_.spare;
  }

  // The top of the tree, when the lanes are parts of one line. These two also fold and unfold the tail.
  void merge_lanes() const {
    std::byte* const whole = summary(home_, s_.of_chunks, 0);
    for (int span = 1; span < loops_.lanes; span *= 2) {
      loops_.merge(op_, whole, shifted(whole, loops_.summary_bytes, span), lanes_cut(span),
                   factors(home_, s_.of_lanes, span));
    }
    if (s_.tail == 0) return;
    const TreeStrip strip = strip_at(home_, tail_, tail());
    load(tail_, tail(), home_);
    loops_.fold(op_, &strip, summary(home_, s_.of_lanes, 0));
    loops_.merge(op_, whole, summary(home_, s_.of_lanes, 0), tail_cut(), factors(home_, s_.of_lanes, 0));
  }

  void split_lanes() const {
    std::byte* const known = context(home_, s_.of_chunks, 0);
    std::byte* const right = context(home_, s_.of_lanes, 0);
    if (s_.tail > 0) {
      const TreeStrip strip = strip_at(home_, tail_, tail());
      loops_.split(op_, known, factors(home_, s_.of_lanes, 0), tail_cut(), right);
      std::memset(accumulator(s_.chunks), 0, loops_.accumulator_bytes);
      loops_.unfold(op_, &strip, right, accumulator(s_.chunks));
    }
    for (int span = loops_.lanes / 2; span >= 1; span /= 2) {
      loops_.split(op_, known, factors(home_, s_.of_lanes, span), lanes_cut(span), right);
      const Size offset = Size{span} * loops_.lane_bytes;
      for (Size at = 0; at < loops_.context_bytes; at += 2 * offset) {
        // Copies of a known size are single moves.
        if (loops_.lane_bytes == 4)
          std::memcpy(known + at + offset, right + at, 4);
        else
          std::memcpy(known + at + offset, right + at, 8);
      }
    }
  }

  Cut lanes_cut(int span) const { return {span * s_.lane_length, span * s_.lane_length}; }
  Cut tail_cut() const { return {loops_.lanes * s_.lane_length, s_.tail}; }

  Verdict judge(int lane) const {
    return s_.step.tree.cpu->judge(op_, summary(home_, s_.of_chunks, 0), accumulator(0), home_ + s_.progress,
                                   loops_.lanes, lane, s_.length);
  }

  const ThreadScratch& scratch_;
  int threads_;
};

}  // namespace

void run_tree_group(const TreeSchedule& schedule, const TreeLine* lines, int count,
                    const ThreadScratch& scratch, int share, int threads, bool defers_stores,
                    std::byte* states) {
  Group(schedule, lines, count, scratch, share, threads, states).run(defers_stores);
}

// Elsewhere subnormal numbers cost nothing extra.
#if defined(__x86_64__)
FlushToZero::FlushToZero(bool wanted) : changed_(wanted && _MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_OFF) {
  if (changed_) _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
}

FlushToZero::~FlushToZero() {
  if (changed_) _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
}
#else
FlushToZero::FlushToZero(bool /*wanted*/) {}
FlushToZero::~FlushToZero() = default;
#endif

}  // namespace bplg::detail::cpu
