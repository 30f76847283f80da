// A Tree within one thread block, for the library's kernels and for a user's own.
//
// Each of a line's threads folds its items, which are consecutive, and keeps their factors in registers. The
// threads' summaries then merge in pairs through shared memory, where each thread has one slot. A thread is
// the right part of one merge only, so its slot holds in turn its summary, that merge's factors, its context
// and its accumulator. That of a line's first thread holds the verdict.
//
// Every thread of the Shape must make the same calls. Where partners share a warp, only that warp waits.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/gpu/kernels/thread.hpp>
#include <bplg/gpu/kernels/tree_parameters.hpp>
#include <bplg/network/tree_traits.hpp>

namespace bplg::detail::gpu {

// A line has `Ranks` threads, and a thread's rank is its place among them. A block takes `Lines` lines of up
// to Ranks · Items elements; if `Full`, of just so many. Neighbouring threads take neighbouring ranks of a
// line or, `Across`, neighbouring lines. `Ranks` is a power of two where there are several lines, unless
// `Across`. `Length`, unless 0, is that of every line: it leaves one test a thread where each item would have
// its own. A kernel that `Retries` takes only the lines that are pending.
template <int Items, int Ranks, int Lines = 1, bool Across = false, bool Full = false, int Length = 0,
          TreeCopy Copy = TreeCopy::strided, bool Retries = false, int Warp = warp_size>
struct TreeShape {
  static constexpr int items = Items, ranks = Ranks, lines = Lines, length = Length, warp = Warp;
  static constexpr bool across = Across, full = Full, retries = Retries;
  static constexpr TreeCopy copy = Copy;
  static constexpr bool loops = Retries || Length == 0;  // over groups of lines, or over tiles
  static constexpr int threads = Ranks * Lines;
  static constexpr int tile = Ranks * Items;
  static constexpr int unrolled = Items;  // of a loop over items; at 1 their factors wait in local memory
  static constexpr int distance = Across ? Lines : 1;  // between the threads of neighbouring ranks

  static BPLG_DEVICE unsigned rank_of(unsigned thread) { return thread / distance % Ranks; }
  static BPLG_DEVICE unsigned line_of(unsigned thread) { return (Across ? thread : thread / Ranks) % Lines; }
};

// A slot is moved in whole 16-byte words, which lie `pitch` bytes apart.
template <class T, int Spare = (whole_words(sizeof(T)) - sizeof(T))>
struct Slotted {
  T value;
  unsigned char spare[Spare];
};
template <class T>
struct Slotted<T, 0> {
  T value;
};

template <class T>
BPLG_DEVICE void put_slot(char* slot, const T& value, unsigned pitch = 16) {
  Slotted<T> slotted{};
  slotted.value = value;
  store<16>(slot, slotted, pitch);
}

template <class T>
BPLG_DEVICE T get_slot(const char* slot, unsigned pitch = 16) {
  return load<Slotted<T>, 16>(slot, pitch).value;
}

// For the branch that has no use for a value. A register that it left unset would count as in use all round
// any loop, and plain zeros would be set before the branch, by every thread.
template <class T>
BPLG_DEVICE T anything() {
  using Word = WordOf<T, (alignof(T) == 8 ? 8 : 4)>;
  const auto word = static_cast<Word>(in_register(0));
  Values<Word, sizeof(Slotted<T>) / sizeof(Word)> words;
  BPLG_UNROLL
  for (Word& each : words.item) each = word;
  return bit_cast<Slotted<T>>(words).value;
}

// `Item` is a TreeItem.
template <class Op, class Item, class Shape>
class BlockTree {
 public:
  using Types = TreeOf<Op, Item>;
  using Summary = typename Types::Summary;
  using MergeFactors = typename Types::MergeFactors;
  using Context = typename Types::Context;
  using Accumulator = typename Types::Accumulator;

  static constexpr int slot_bytes =
      tree_slot_bytes(sizeof(Summary), sizeof(MergeFactors), sizeof(Context), sizeof(Accumulator));
  static constexpr int shared_bytes = Shape::threads * slot_bytes;

  // `shared` is aligned to 16 bytes.
  BPLG_DEVICE BlockTree(const Op& op, char* shared)
      : op_(op),
        rank_(static_cast<int>(Shape::rank_of(thread_index()))),
        shared_(shared),
        slot_(shared + thread_index() * 16) {}

  BPLG_DEVICE int rank() const { return rank_; }

  // Whether the thread has that item of a line of `length`.
  BPLG_DEVICE bool holds(int item, int length) const {
    if (Shape::full) return length > 0;
    if (Shape::length == 0) return item < length - rank_ * Shape::items;
    return length > 0 && rank_ < (Shape::length - item + Shape::items - 1) / Shape::items;
  }

  // Takes a whole line through the tree. `length` is 0 for the threads of a line that is not there. read(i)
  // gives the thread's item i, and is called again on the way down; write(i, value) follows the last call.
  // The verdict is that of the thread's line, and the block has just passed a barrier.
  template <class Read, class Write>
  BPLG_DEVICE Verdict whole_line(int length, const Read& read, const Write& write) {
    Summary summary = up_sweep(length, read);
    Context context{};
    if (rank_ == 0 && length > 0) context = op_.root(summary, Shape::full ? Shape::tile : length);
    Accumulator accumulator{};
    down_sweep(context, accumulator, length, read, write);
    return judge(summary, accumulator, length > 0, Shape::full ? Shape::tile : length);
  }

  // Sets values[i] to f(i) for the items that the thread has of a line of `length`. In a kernel that loops,
  // it sets the others too.
  template <class T, class F>
  BPLG_DEVICE void fill(T (&values)[Shape::items], int length, const F& f) const {
    const auto part = [&](int begin, int end, bool present) {
      if (present) {
        BPLG_UNROLL_BY(Shape::unrolled)
        for (int i = begin; i < end; ++i) values[i] = f(i);
      } else if constexpr (Shape::loops) {
        const T some = anything<T>();
        BPLG_UNROLL_BY(Shape::unrolled)
        for (int i = begin; i < end; ++i) values[i] = some;
      }
    };
    if (!holds(0, length)) return part(0, Shape::items, false);
    constexpr int sure = is_regular ? in_last_thread : 1;
    constexpr int step = is_regular ? Shape::items : 1;
    part(0, sure, true);
    BPLG_UNROLL_BY(Shape::unrolled)
    for (int i = sure; i < Shape::items; i += step)
      part(i, is_regular ? Shape::items : i + 1, holds(i, length));
  }

  // The summary of `length` elements, in the thread of rank 0.
  template <class Read>
  BPLG_DEVICE Summary up_sweep(int length, const Read& read) {
    Summary summary{};
    fill(factors_, length, [&](int i) {
      if (i > 0) return Types::fold(op_, summary, read(i), i);
      summary = Types::start(op_, read(0));
      return typename Types::FoldFactors{};
    });
    merge_threads<Shape::full>(summary, Shape::items, length);
    return summary;
  }

  // After up_sweep. `context` matters in the thread of rank 0 alone; each thread adds its own items to
  // `accumulator`.
  template <class Read, class Write>
  BPLG_DEVICE void down_sweep(Context context, Accumulator& accumulator, int length, const Read& read,
                              const Write& write) {
    split_threads<Shape::full>(context, Shape::items, length);
    if (!holds(0, length)) return;
    const auto unfold = [&](int begin, int end) {
      BPLG_UNROLL_BY(Shape::unrolled)
      for (int i = end - 1; i >= begin; --i) {
        if (!is_regular && !holds(i, length)) continue;
        const Context own = i > 0 ? Types::unfold(op_, context, factors_[i], read(i), i) : context;
        write(i, Types::leave(op_, read(i), own, accumulator));
      }
    };
    if (holds(in_last_thread, length)) unfold(in_last_thread, Shape::items);
    unfold(0, in_last_thread);
  }

  // The threads stand for `unit` elements each, but for the last, and `length` together.
  template <bool Full, class Count>
  BPLG_DEVICE void merge_threads(Summary& summary, Count unit, Count length) {
    gather<levels_unrolled>(summary, led_threads(threads_of<Full>(unit, length)), [&](int span) {
      const auto right = get<Summary>(partner(span));
      put(partner(span), Types::merge(op_, summary, right, cut<Full>(span, unit, length)));
    });
  }

  template <bool Full, class Count>
  BPLG_DEVICE void split_threads(Context& context, Count unit, Count length) {
    const int led = led_threads(threads_of<Full>(unit, length));
    BPLG_UNROLL_BY(levels_unrolled)
    for (int span = top_span(); span >= 1; span /= 2) {
      if (span < led) {
        if (2 * span >= led && rank_ > 0) context = get<Context>(slot_);
        const auto factors = get<MergeFactors>(partner(span));
        put(partner(span), op_.split(context, factors, cut<Full>(span, unit, length)));
      }
      wait_for_partner(span);
    }
    if (led == 1 && rank_ > 0) context = get<Context>(slot_);
  }

  // The accumulator of all a line's threads, in that of rank 0.
  BPLG_DEVICE void combine_threads(Accumulator& accumulator) {
    gather<all_levels>(accumulator, led_threads(Shape::ranks), [&](int span) {
      accumulator = Types::combine(op_, accumulator, get<Accumulator>(partner(span)));
    });
  }

  // Gives every thread its line's verdict, from the summary in rank 0 and the accumulators of all. A line
  // that is not `taken` is left pending.
  BPLG_DEVICE Verdict judge(const Summary& summary, Accumulator accumulator, bool taken, Size length) {
    if constexpr (Types::checks) combine_threads(accumulator);
    announce(rank_ == 0 && taken ? Types::verdict(op_, summary, accumulator, length) : Verdict::retry());
    return verdict_of(Shape::line_of(thread_index()));
  }

  // Makes rank 0's verdict known to the block, through a barrier.
  BPLG_DEVICE void announce(Verdict verdict) {
    if (rank_ == 0) store<8>(slot_, Values<int, 2>{{verdict.code, verdict.kept}});
    block_barrier();
  }

  BPLG_DEVICE Verdict verdict_of(unsigned line) const {
    const auto words = load<Values<int, 2>, 8>(first_slot(line));
    return {words.item[0], words.item[1] != 0};
  }

 protected:
  static constexpr int all_levels = 16;

  // A large merge, written out for every level, would cost seconds to compile and overflow the code cache.
  static constexpr int levels_unrolled = sizeof(Summary) + sizeof(MergeFactors) <= 64 ? all_levels : 1;

  // Where the length is known, a thread is either full or the last, so one test serves all its items.
  static constexpr bool is_regular = Shape::full || Shape::length > 0;
  static constexpr int in_last_thread = Shape::length > 0 ? (Shape::length - 1) % Shape::items + 1
                                                          : Shape::items;

  static BPLG_DEVICE constexpr int top_span() {
    int span = 1;
    while (span < Shape::ranks) span *= 2;
    return span / 2;
  }

  template <bool Full, class Count>
  static BPLG_DEVICE int threads_of(Count unit, Count length) {
    if (length == 0) return 0;
    if (Shape::length > 0) return (Shape::length + Shape::items - 1) / Shape::items;
    return Full ? Shape::ranks : static_cast<int>((length + unit - 1) / unit);
  }

  // How many of a line's `threads` the thread gathers, its own included: it is the left part at each span
  // below that. So a level costs the other threads one test.
  BPLG_DEVICE int led_threads(int threads) const {
    const int place = rank_ | 2 * bplg::max(top_span(), 1);
    return bplg::min(place & -place, threads - rank_);
  }

  // Calls take(span) for each partner, once that has put its own `value` in its slot.
  template <int Unrolled, class T, class Take>
  BPLG_DEVICE void gather(const T& value, int led, const Take& take) const {
    if (led == 1) put(slot_, value);
    BPLG_UNROLL_BY(Unrolled)
    for (int span = 1; span < Shape::ranks; span *= 2) {
      wait_for_partner(span);
      if (span >= led) continue;
      take(span);
      if (2 * span >= led) put(slot_, value);
    }
  }

  BPLG_DEVICE char* first_slot(unsigned line) const {
    return shared_ + line * (Shape::across ? 1 : Shape::ranks) * 16;
  }
  BPLG_DEVICE char* partner(int span) const { return slot_ + span * Shape::distance * 16; }

  // Word by word, the threads' slots lie side by side, and so in different banks.
  template <class T>
  static BPLG_DEVICE void put(char* slot, const T& value) {
    put_slot(slot, value, Shape::threads * 16);
  }
  template <class T>
  static BPLG_DEVICE T get(const char* slot) {
    return get_slot<T>(slot, Shape::threads * 16);
  }

  template <bool Full, class Count>
  BPLG_DEVICE Cut cut(int span, Count unit, Count length) const {
    const Count left = span * unit;
    const Count rest = length - (rank_ + span) * unit;
    return {left, (Full && 2 * top_span() == Shape::ranks) || left < rest ? left : rest};
  }

  static BPLG_DEVICE void wait_for_partner(int span) {
    if (Shape::threads % Shape::warp == 0 && Shape::warp % (2 * span * Shape::distance) == 0) {
      warp_barrier();
    } else {
      block_barrier();
    }
  }

  const Op& op_;
  int rank_;
  char* shared_;
  char* slot_;
  typename Types::FoldFactors factors_[Shape::items];
};

}  // namespace bplg::detail::gpu
