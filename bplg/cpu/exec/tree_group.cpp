#include <bplg/cpu/exec/tree_chunk.hpp>

#include <algorithm>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace bplg::detail::cpu {
namespace {

// The tree above the chunks. The calling thread's own chunk is this object.
class Group : TreeChunk {
 public:
  Group(const TreeSchedule& schedule, const TreeLine* lines, int count, const ThreadScratch& scratch,
        int share, int threads, std::byte* states)
      : TreeChunk(schedule, lines, count, scratch.of(share), scratch.of(share), states),
        chunks_(schedule, op_, home_, schedule.of_chunks),
        scratch_(scratch),
        threads_(threads) {}

  void run(bool defers_stores) {
    if (s_.step.tree.reduces) return reduce();
    if (s_.step.tree.iterates()) return run_rounds();
    const bool resident = s_.chunks == 1;
    const bool stores_early = !s_.step.tree.judges || (!resident && !defers_stores);
    if (s_.in_sequence) {
      pass_in_sequence(stores_early, nullptr);
    } else {
      pass(stores_early);
    }
    if (!s_.has_codes) return;

    Verdict verdicts[max_lanes];
    for (int line = 0; line < count_; ++line) verdicts[line] = judge(line);
    const bool must_store =
        !stores_early && std::any_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; });
    if (must_store && resident) {
      store(verdicts);
    } else if (must_store && s_.in_sequence) {
      pass_in_sequence(true, verdicts);
    } else if (must_store) {
      for_chunks([&](Size c, const TreeChunk& chunk) {
        chunk.up_sweep(nullptr);
        chunk.down_sweep(chunks_.context(c), accumulator(c));
        chunk.store(verdicts);
      });
    }
    for (int line = 0; line < count_; ++line) record(lines_[line], verdicts[line]);
  }

 private:
  template <class Work>
  void for_chunks(const Work& work) {
    if (threads_ == 1) {
      for (Size c = 0; c < s_.chunks; ++c) {
        seek(c);
        work(c, *this);
      }
      return;
    }
    parallel_for(threads_, s_.chunks, [&](Size first, Size end, int share) {
      const FlushToZero flush(s_.step.tree.flush_to_zero);
      TreeChunk chunk(s_, lines_, count_, scratch_.of(share), home_, states_);
      for (Size c = first; c < end; ++c) {
        chunk.seek(c);
        work(c, chunk);
      }
    });
  }

  // Leaves the summary and the context of each whole line in those of chunk 0.
  void up_to_root() {
    for_chunks([&](Size c, const TreeChunk& chunk) { chunk.up_sweep(chunks_.summary(c)); });
    chunks_.merge(s_.chunks, s_.chunk_elements(), s_.length);
    loops_.root(op_, chunks_.summary(0), s_.length, chunks_.context(0));
  }

  void reduce() {
    up_to_root();
    seek(0);
    const TreeStrip strip = strip_at(body_, {0, 1, 0});
    loops_.conclude(op_, &strip);
    store(body_, {0, 1, 0}, nullptr);
  }

  // In a causal line, the context of a chunk follows from its summary and those before it. The last leaves
  // the line's summary in that of chunk 0.
  void carry_into(Size c) const {
    const Level prefix(s_, op_, home_, s_.of_prefix);
    if (c == 0) {
      std::memcpy(prefix.summary(0), chunks_.summary(0), loops_.summary_bytes);
      loops_.root(op_, chunks_.summary(0), s_.length, chunks_.context(0));
      return;
    }
    const Size left = c * s_.chunk_elements();
    const Cut cut{left, c + 1 < s_.chunks ? s_.chunk_elements() : s_.length - left};
    loops_.merge(op_, prefix.summary(0), chunks_.summary(c), cut, prefix.factors(0));
    std::memcpy(prefix.context(0), chunks_.context(0), loops_.context_bytes);
    loops_.split(op_, prefix.context(0), prefix.factors(0), cut, chunks_.context(c));
    if (c + 1 < s_.chunks) return;
    std::memcpy(chunks_.summary(0), prefix.summary(0), loops_.summary_bytes);
    loops_.root(op_, chunks_.summary(0), s_.length, prefix.context(0));
  }

  // Up the tree and down again. It leaves the lines' accumulators in that of chunk 0.
  void pass(bool stores) {
    const bool carries = s_.step.tree.causal && s_.chunks > 1;
    const bool at_once = carries && threads_ == 1;
    if (!carries) {
      up_to_root();
      chunks_.split(s_.chunks, s_.chunk_elements(), s_.length);
    } else if (!at_once) {
      for_chunks([&](Size c, const TreeChunk& chunk) { chunk.up_sweep(chunks_.summary(c)); });
      for (Size c = 0; c < s_.chunks; ++c) carry_into(c);
    }
    for_chunks([&](Size c, const TreeChunk& chunk) {
      if (s_.chunks > 1) chunk.up_sweep(at_once ? chunks_.summary(c) : nullptr);
      if (at_once) carry_into(c);
      chunk.down_sweep(chunks_.context(c), accumulator(c));
      if (stores) chunk.store(nullptr);
    });

    if (loops_.combine == nullptr) return;
    for (Size c = 1; c < s_.chunks; ++c) loops_.combine(op_, accumulator(0), accumulator(c));
    for (int span = 1; s_.along_line && span < loops_.lanes; span *= 2)
      loops_.combine(op_, accumulator(0), shifted(accumulator(0), loops_.accumulator_bytes, span));
    if (s_.tail > 0) loops_.combine(op_, accumulator(0), accumulator(s_.chunks));
  }

  // The same without merges. A later chunk keeps the summary that it started from, to fold again.
  void pass_in_sequence(bool stores, const Verdict* verdicts) {
    std::byte* const running = chunks_.summary(0);
    std::byte* const known = chunks_.context(0);
    for (Size c = 0; c < s_.chunks; ++c) {
      seek(c);
      if (c > 0) std::memcpy(chunks_.summary(c), running, loops_.summary_bytes);
      for (Size r = 0; r < strips(); ++r) fold(r, running);
    }
    loops_.root(op_, running, s_.length, known);
    std::memset(accumulator(0), 0, loops_.accumulator_bytes);
    for (Size c = s_.chunks - 1; c >= 0; --c) {
      seek(c);
      std::byte* const again = c > 0 ? chunks_.summary(c) : home_ + s_.spare;
      for (Size r = 0; c + 1 < s_.chunks && r < strips(); ++r) fold(r, again);
      for (Size r = strips() - 1; r >= 0; --r) unfold(r, known, accumulator(0));
      if (stores) store(verdicts);
    }
  }

  // A line is stored as soon as it has its verdict. What its lane does after that is ignored.
  void run_rounds() {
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
      if (std::any_of(verdicts, verdicts + count_, [](Verdict v) { return v.kept; })) {
        for_chunks([&](Size /*c*/, const TreeChunk& chunk) {
          chunk.conclude();
          chunk.store(verdicts);
        });
      }
      for (int line = 0; line < count_; ++line) {
        if (verdicts[line].code == Verdict::unfinished) continue;
        record(lines_[line], verdicts[line]);
        done[line] = true;
      }
    }
  }

  std::byte* accumulator(Size c) const { return home_ + s_.accumulators + c * loops_.accumulator_bytes; }

  Verdict judge(int lane) const {
    return s_.step.tree.cpu->judge(op_, chunks_.summary(0), accumulator(0), home_ + s_.progress, loops_.lanes,
                                   lane, s_.length);
  }

  Level chunks_;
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
