#include <bplg/cpu/tree_group.hpp>

#include <algorithm>
#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace bplg::detail::cpu {
namespace {

// Elements [begin, begin + count) of every lane, staged from position `staged` of the scratch arrays.
struct Stretch {
  Size begin, count, staged;
};

// The addresses of all lanes in all arrays, and each lane's position in its line.
struct Lanes {
  LaneAddresses arrays[max_tree_inputs + 1];
  Size origin, spacing;  // lane l starts at element origin + l · spacing
};

// `Lane` is an unsigned integer as wide as a lane.
template <class Lane>
class Group {
 public:
  Group(const TreeSchedule& schedule, const TreeLine* lines, int count, std::byte* scratch)
      : s_(schedule),
        op_(schedule.step.object.data()),
        inputs_(static_cast<int>(schedule.sweep.inputs.size())),
        lines_(lines),
        count_(count),
        home_(scratch) {
    place(body_, 0, s_.along_line ? s_.lane_length : 0);
    if (s_.tail > 0) place(tail_, s_.lane_length * s_.lanes, 0);
  }

  void run(const ThreadScratch& scratch, int threads, bool cautious) {
    const auto for_chunks = [&](const auto& work) {
      parallel_for(threads, s_.chunks, [&](Size first, Size end, int share) {
        const FlushToZero flush(threads > 1 && s_.step.flush_to_zero);
        for (Size c = first; c < end; ++c) work(c, threads > 1 ? scratch.of(share) : home_);
      });
    };
    const bool resident = s_.chunks == 1;
    const bool stores_early = !resident && !cautious;

    for_chunks([&](Size c, std::byte* own) { climb(c, own, summary(home_, s_.of_chunks, c)); });
    merge_level(home_, s_.of_chunks, s_.chunk_length, s_.lane_length);
    if (s_.along_line) {
      join_lanes();
    } else {
      s_.loops.root(op_, summary(home_, s_.of_chunks, 0), s_.lane_length, context(home_, s_.of_chunks, 0));
    }
    split_level(home_, s_.of_chunks, s_.chunk_length, s_.lane_length);
    for_chunks([&](Size c, std::byte* own) {
      if (!resident) climb(c, own, own + s_.spare);
      descend(c, own);
      if (stores_early) store(body_, chunk(c), own, nullptr);
    });

    Verdict verdicts[max_lanes];
    judge(verdicts);
    const bool any_kept = std::any_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; });
    if (any_kept && s_.tail > 0) store(tail_, tail(), home_, verdicts);
    if (any_kept && !stores_early) {
      for_chunks([&](Size c, std::byte* own) {
        if (!resident) {
          climb(c, own, own + s_.spare);
          descend(c, own);
        }
        store(body_, chunk(c), own, verdicts);
      });
    }
    for (int line = 0; line < count_; ++line) record(lines_[line], verdicts[line]);
  }

 private:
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

  Stretch chunk(Size c) const {
    return {c * s_.chunk_length, std::min(s_.chunk_length, s_.lane_length - c * s_.chunk_length), 0};
  }
  Stretch tail() const { return {0, s_.tail, s_.chunk_length}; }

  std::byte* summary(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.summaries + i * s_.summary_bytes;
  }
  std::byte* memo(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.memos + i * s_.memo_bytes;
  }
  std::byte* context(std::byte* base, const TreeLevel& level, Size i) const {
    return base + level.contexts + i * s_.context_bytes;
  }
  std::byte* tally(Size c) const { return home_ + s_.tallies + c * s_.tally_bytes; }

  static void copy_lane(std::byte* to, const std::byte* from) { std::memcpy(to, from, lane_bytes); }

  void load(const Lanes& lanes, const Stretch& stretch, std::byte* own) const {
    const Size end = stretch.begin + stretch.count;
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
      const Size low = std::clamp(lead - lanes.origin, stretch.begin, end);
      const Size high = std::clamp(limit - lanes.origin - (s_.lanes - 1) * lanes.spacing, low, end);
      const auto staged = [&](Size i) {
        return own + s_.inputs[k] + (stretch.staged + i - stretch.begin) * step;
      };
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
      for (Size i = stretch.begin; i < low; ++i) load_at_end(i);
      if (low < high) s_.movers.gather(&from, low, high - low, staged(low));
      for (Size i = high; i < end; ++i) load_at_end(i);
    }
  }

  // Stores the lines that their verdicts keep, or all. A lane that repeats a line repeats its results too.
  void store(const Lanes& lanes, const Stretch& stretch, std::byte* own, const Verdict* verdicts) const {
    const LaneAddresses& to = lanes.arrays[inputs_];
    std::byte* const staged = own + s_.outputs + stretch.staged * s_.output_bytes;
    const bool all =
        verdicts == nullptr || std::all_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; });
    if (all && &lanes == &body_) return s_.movers.scatter(&to, stretch.begin, stretch.count, staged);
    for (int l = 0; l < count_; ++l) {
      if (!verdicts[l].kept) continue;
      for (Size i = 0; i < stretch.count; ++i) {
        for (Size part = 0; part < to.parts; ++part) {
          copy_lane(to.first[l] + (stretch.begin + i) * to.step + part * lane_bytes,
                    staged + ((i * to.parts + part) * s_.lanes + l) * lane_bytes);
        }
      }
    }
  }

  TreeRun run_at(std::byte* own, Size staged, Size count) const {
    TreeRun run;
    for (int k = 0; k < inputs_; ++k) {
      run.steps[k] = s_.input_steps[k];
      run.inputs[k] = own + s_.inputs[k] + staged * run.steps[k];
    }
    run.count = count;
    std::fill_n(run.ahead, inputs_ + 1, own);
    run.ahead_step = 0;
    run.ahead_mask = -1;
    run.notes = own + s_.notes + staged * s_.note_bytes;
    run.outputs = own + s_.outputs + staged * s_.output_bytes;
    return run;
  }

  // A lane of one chunk fetches the next pack of lines: a guess, which is right for lines that are
  // interleaved or follow one another without gaps. Those would be evicted before a longer lane ends. So
  // there the lanes take turns to fetch what they need themselves in the next round of as many runs.
  void look_ahead(TreeRun& run, Size begin) const {
    constexpr Size cache_line = 64;
    if (s_.chunks == 1 && s_.batch.problems == count_) return;
    const Size step = s_.arrays[inputs_].step;
    const bool by_rows = s_.batch.interleaved && (s_.chunks == 1 || !s_.along_line);
    run.ahead_step = by_rows ? step : step * s_.lanes;
    run.ahead_mask = 2 * std::abs(run.ahead_step) <= cache_line ? 1 : 0;
    const Size lane = s_.chunks == 1 || by_rows ? 0 : begin / s_.run_length % s_.lanes;
    for (int k = 0; k <= inputs_; ++k) {
      const int like = s_.arrays[k].step == step ? k : inputs_;  // one laid out otherwise is passed over
      run.ahead[k] =
          s_.chunks == 1
              ? lines_[count_ - 1].arrays[like] + s_.batch.axes.front().strides[like] + begin * run.ahead_step
              : body_.arrays[like].first[lane] + (begin + (s_.lanes - lane) * s_.run_length) * step;
    }
  }

  // The nodes hold `unit` elements each, but for the last, and `total` together.
  void merge_level(std::byte* base, const TreeLevel& level, Size unit, Size total) const {
    for (Size span = 1; span * unit < total; span *= 2) {
      for (Size right = span; right * unit < total; right += 2 * span) {
        s_.loops.merge(op_, summary(base, level, right - span), summary(base, level, right),
                       {span * unit, std::min(span * unit, total - right * unit)}, memo(base, level, right));
      }
    }
  }

  void split_level(std::byte* base, const TreeLevel& level, Size unit, Size total) const {
    Size span = 1;
    while (2 * span * unit < total) span *= 2;
    for (; span >= 1; span /= 2) {
      for (Size right = span; right * unit < total; right += 2 * span) {
        s_.loops.split(op_, context(base, level, right - span), memo(base, level, right),
                       {span * unit, std::min(span * unit, total - right * unit)},
                       context(base, level, right));
      }
    }
  }

  void climb(Size c, std::byte* own, std::byte* result) const {
    const Stretch whole = chunk(c);
    for (Size r = 0, first = 0; first < whole.count; ++r, first += s_.run_length) {
      TreeRun run = run_at(own, first, std::min(s_.run_length, whole.count - first));
      look_ahead(run, whole.begin + first);
      load(body_, {whole.begin + first, run.count, first}, own);
      s_.loops.fold(op_, &run, summary(own, s_.of_runs, r));
    }
    merge_level(own, s_.of_runs, s_.run_length, whole.count);
    std::memcpy(result, summary(own, s_.of_runs, 0), s_.summary_bytes);
  }

  // `own` holds what climbing the chunk left there.
  void descend(Size c, std::byte* own) const {
    const Size count = chunk(c).count;
    std::memcpy(context(own, s_.of_runs, 0), context(home_, s_.of_chunks, c), s_.context_bytes);
    split_level(own, s_.of_runs, s_.run_length, count);
    std::memset(tally(c), 0, s_.tally_bytes);
    for (Size r = (count - 1) / s_.run_length; r >= 0; --r) {  // the last is the likeliest to be in the cache
      const Size first = r * s_.run_length;
      const TreeRun run = run_at(own, first, std::min(s_.run_length, count - first));
      s_.loops.unfold(op_, &run, context(own, s_.of_runs, r), tally(c));
    }
  }

  // A copy in which lane l holds lane l + by. The last lanes get those of the next field, and are not used.
  const std::byte* shifted(const std::byte* packs, Size bytes, int by) const {
    const Size offset = Size{by} * lane_bytes;
    std::memcpy(home_ + s_.spare, packs + offset, bytes - offset);
    std::memcpy(home_ + s_.spare + bytes - offset, packs, offset);
    return home_ + s_.spare;
  }

  // The top of the tree when the lanes are parts of one line. The tail is dealt with entirely.
  void join_lanes() const {
    std::byte* const whole = summary(home_, s_.of_chunks, 0);
    std::byte* const known = context(home_, s_.of_chunks, 0);
    std::byte* const right = context(home_, s_.of_lanes, 0);
    const auto cut = [&](int span) { return Cut{span * s_.lane_length, span * s_.lane_length}; };
    const Cut tail_cut{s_.lanes * s_.lane_length, s_.tail};
    const TreeRun tail_run = run_at(home_, s_.chunk_length, s_.tail);

    for (int span = 1; span < s_.lanes; span *= 2)
      s_.loops.merge(op_, whole, shifted(whole, s_.summary_bytes, span), cut(span),
                     memo(home_, s_.of_lanes, span));
    if (s_.tail > 0) {
      load(tail_, tail(), home_);
      s_.loops.fold(op_, &tail_run, summary(home_, s_.of_lanes, 0));
      s_.loops.merge(op_, whole, summary(home_, s_.of_lanes, 0), tail_cut, memo(home_, s_.of_lanes, 0));
    }
    s_.loops.root(op_, whole, s_.sweep.length(), known);
    if (s_.tail > 0) {
      s_.loops.split(op_, known, memo(home_, s_.of_lanes, 0), tail_cut, right);
      std::memset(tally(s_.chunks), 0, s_.tally_bytes);
      s_.loops.unfold(op_, &tail_run, right, tally(s_.chunks));
    }
    for (int span = s_.lanes / 2; span >= 1; span /= 2) {
      s_.loops.split(op_, known, memo(home_, s_.of_lanes, span), cut(span), right);
      const Size offset = Size{span} * lane_bytes;
      for (Size at = 0; at < s_.context_bytes; at += 2 * offset) copy_lane(known + at + offset, right + at);
    }
  }

  void judge(Verdict* verdicts) const {
    for (Size c = 1; c < s_.chunks; ++c) s_.loops.combine(op_, tally(0), tally(c));
    for (int span = 1; s_.along_line && span < s_.lanes; span *= 2)
      s_.loops.combine(op_, tally(0), shifted(tally(0), s_.tally_bytes, span));
    if (s_.tail > 0) s_.loops.combine(op_, tally(0), tally(s_.chunks));
    s_.step.cpu->judge(op_, summary(home_, s_.of_chunks, 0), tally(0), s_.lanes, count_, s_.sweep.length(),
                       verdicts);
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
  Lanes body_, tail_;
};

}  // namespace

void run_tree_group(const TreeSchedule& schedule, const TreeLine* lines, int count,
                    const ThreadScratch& scratch, int share, int threads, bool cautious) {
  if (schedule.lane_bytes == 4) {
    Group<std::uint32_t>(schedule, lines, count, scratch.of(share)).run(scratch, threads, cautious);
  } else {
    Group<std::uint64_t>(schedule, lines, count, scratch.of(share)).run(scratch, threads, cautious);
  }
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
