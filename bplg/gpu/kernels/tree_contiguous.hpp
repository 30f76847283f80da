// Copies lines that are dense in memory. A span is one line, or a tile of it, or all of a block's lines if
// they touch. It may start anywhere: its whole sectors move in 16-byte words, and the two ends by elements,
// so that each sector is requested once.
//
//   sectors    │· · · x x x x x│x x x x x x x x│x x x x x x x x│x x x · · · · ·│
//                     └─ head ─┴──────────── words ────────────┴ tail┘
//
// A thread has an odd number of items, so the threads start in different banks.
#pragma once

#include <bplg/gpu/kernels/tree_arrays.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Group, class Inputs, class Outputs>
class ContiguousCopy;

template <class Shape, class Group, class... Inputs, class... Outputs>
class ContiguousCopy<Shape, Group, List<Inputs...>, List<Outputs...>> {
 public:
  BPLG_DEVICE ContiguousCopy(const TreeArray* arrays, const Group& group, bool aligned, char* shared)
      : arrays_(arrays),
        group_(group),
        aligned_(aligned),
        shared_(shared),
        constants_(line_constants<Inputs...>(arrays, group, line(), Each{})) {}

  // The members are as StridedCopy's.
  BPLG_DEVICE void seek(Size start, int rest) {
    static_assert(Shape::lines == 1, "bplg: a block takes the tiles of one line as spans");
    start_ = start;
    rest_ = rest;
  }

  BPLG_DEVICE void load_tile() {
    find_items(Each{});
    if constexpr (tiled) stage_zeros(Each{});
    load_all(Each{});
  }

  BPLG_DEVICE auto read(int item) const { return read_all(item, Each{}); }

  template <class Result>
  BPLG_DEVICE void write(int item, const Result& result) const {
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      using Output = decltype(output);
      constexpr int k = home(inputs + decltype(j)::value);
      store<Output::bytes>(items_[k] + item * Output::bytes, stored_part<decltype(j)::value, Output>(result));
    });
  }

  template <class Amend>
  BPLG_DEVICE void store_tile(const Amend& amend) const {
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      store_each<decltype(output), inputs + decltype(j)::value>(amend);
    });
  }

  BPLG_DEVICE void store_tile() const {
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      store_span<decltype(output), inputs + decltype(j)::value>();
    });
  }

 private:
  static constexpr int inputs = sizeof...(Inputs);
  using Each = IndicesTo<inputs>;
  static constexpr bool tiled = Shape::length == 0;
  static constexpr int rows = tiled ? Shape::tile : Shape::length;

  static BPLG_DEVICE unsigned line() { return Shape::line_of(thread_index()); }
  static BPLG_DEVICE int rank() { return static_cast<int>(Shape::rank_of(thread_index())); }

  template <class Source>
  static BPLG_DEVICE constexpr StagedLayout layout() {
    if (!Source::staged) return {Source::bytes, 0};
    return span_layout(Shape::lines, Shape::ranks, Shape::items, rows, Source::bytes, Source::known_next);
  }

  // A thread's share of a span. Positions are in bytes from the thread's first word.
  template <class Source>
  struct Span {
    static constexpr bool joined = layout<Source>().joined;
    static constexpr int threads = joined ? Shape::threads : Shape::ranks;
    static constexpr int line_bytes = rows * Source::bytes;
    static constexpr int most_bytes = line_bytes + (joined ? (Shape::lines - 1) * layout<Source>().pitch : 0);
    static constexpr int word_turns =
        static_cast<int>(divide_up(most_bytes, Size{threads} * tree_word_bytes));
    static constexpr int in_sector = tree_sector_bytes / Source::bytes;
    static constexpr int end_turns = static_cast<int>(divide_up(Size{2} * in_sector, threads));

    using T = typename Source::Value;
    using Words = Values<TreeWord<T>, word_turns>;
    struct Ends {
      T values[end_turns];
      int places[end_turns];
    };
    static constexpr int nowhere = -(1 << 30);

    char* global;
    char* staged;    // the same place in shared memory
    int tail_begin;  // 0 if there is no span
    int head_bytes, tail_bytes;

    static BPLG_DEVICE int place() { return static_cast<int>(thread_index() % threads); }
    static BPLG_DEVICE int head_end() { return -place() * tree_word_bytes; }

    template <class F>
    BPLG_DEVICE void for_words(const F& f) const {
      constexpr int step = threads * tree_word_bytes;
      if constexpr (Source::staged) {
        BPLG_UNROLL
        for (int turn = 0; turn < word_turns; ++turn) {
          if (turn * step >= tail_begin) return;
          f(turn, turn * step);
        }
      }
    }

    BPLG_DEVICE bool has_ends() const {
      return Source::staged && (place() < 2 * in_sector ? head_bytes | tail_bytes : 0) != 0;
    }

    // The thread's element of the ends in a turn, or `nowhere`. Odd lines take their tails first, so that a
    // sector which two lines share is in one request.
    BPLG_DEVICE int end_place(int turn) const {
      const unsigned index = place() + turn * threads;
      const bool tail = (index / in_sector + (joined ? 0 : line())) % 2 == 1;
      const int along = static_cast<int>(index % in_sector) * Source::bytes;
      const bool present = index < 2 * in_sector && along < (tail ? tail_bytes : head_bytes);
      return in_register(!present ? nowhere : tail ? tail_begin + along : head_end() - Source::bytes - along);
    }

    BPLG_DEVICE void fetch_words(Words& words) const {
      for_words([&](int turn, int at) {
        if constexpr (has_async_copy) {
          start_copy(staged + at, global + at);
        } else {
          words.item[turn] = load<TreeWord<T>, tree_word_bytes>(global + at);
        }
      });
    }
    BPLG_DEVICE void stage_words(const Words& words) const {
      for_words([&](int turn, int at) { store<tree_word_bytes>(staged + at, words.item[turn]); });
    }
    BPLG_DEVICE void fetch_ends(Ends& ends) const {
      BPLG_UNROLL
      for (int turn = 0; turn < (Source::staged ? end_turns : 0); ++turn) {
        const int at = ends.places[turn] = end_place(turn);
        if (at != nowhere) ends.values[turn] = load<T, sizeof(T)>(global + at);
      }
    }
    BPLG_DEVICE void stage_ends(const Ends& ends) const {
      BPLG_UNROLL
      for (int turn = 0; turn < (Source::staged ? end_turns : 0); ++turn) {
        const int at = end_turns > 2 ? end_place(turn) : ends.places[turn];  // so many would spill
        if (at != nowhere) store<sizeof(T)>(staged + at, ends.values[turn]);
      }
    }
  };

  static BPLG_DEVICE constexpr int offset_of(int k) {
    constexpr StagedLayout all[] = {layout<Inputs>()..., layout<Outputs>()...};
    return staged_before(all, inputs, k);
  }

  static BPLG_DEVICE constexpr int home(int k) {
    constexpr StagedLayout all[] = {layout<Inputs>()..., layout<Outputs>()...};
    return home_of(all, inputs, k);
  }

  // Element 0 of the thread's span of array k.
  template <class Source>
  BPLG_DEVICE char* global_start(int k) const {
    return group_.first[k] + start_ * Source::bytes +
           (layout<Source>().joined ? 0 : line() * arrays_[k].next);
  }

  // Where that is staged, for array K.
  template <class Source, int K>
  BPLG_DEVICE int staged_start() const {
    constexpr int offset = offset_of(K);
    constexpr StagedLayout own = layout<Source>();
    return offset + (own.joined ? 0 : static_cast<int>(line()) * own.pitch) +
           (sector_offset(global_start<Source>(K)) & (tree_word_bytes - Source::bytes));
  }

  // Element 0 of the thread's line of array K, in shared memory.
  template <class Source, int K>
  BPLG_DEVICE char* staged_line() const {
    constexpr StagedLayout own = layout<Source>();
    return shared_ + (staged_start<Source, K>() + (own.joined ? static_cast<int>(line()) * own.pitch : 0));
  }

  // The part of the thread's span that is in memory, in bytes from element 0 of its first line.
  struct Extent {
    int begin, end;
  };
  template <class Source>
  BPLG_DEVICE Extent extent_of() const {
    using S = Span<Source>;
    if constexpr (tiled) {
      const int end = bplg::min(bplg::max(rest_ - Source::trail, 0), int{rows});
      return {start_ == 0 ? Source::lead * Source::bytes : 0, end * Source::bytes};
    }
    constexpr int pitch = layout<Source>().pitch;
    // Between lines that touch, a lead and a trail have room in memory, and copying them saves the ends.
    constexpr bool touch = !S::joined && Source::known_next == S::line_bytes;
    const int trail = touch && line() + 1 < group_.lines ? 0 : Source::trail * Source::bytes;
    return {touch && line() > 0 ? 0 : Source::lead * Source::bytes,
            S::line_bytes - trail + (S::joined ? static_cast<int>(group_.lines - 1) * pitch : 0)};
  }

  template <class Source>
  BPLG_DEVICE bool has_span() const {
    return Source::staged && (Span<Source>::joined || line() < group_.lines);
  }

  template <class Source, int K>
  BPLG_DEVICE Span<Source> span_of(int staged) const {
    using S = Span<Source>;
    if (!Source::staged) return {};
    char* const start = global_start<Source>(K);
    const auto [begin, end] = extent_of<Source>();
    int head = -(sector_offset(start) + begin) & (tree_sector_bytes - 1);
    int tail = (sector_offset(start) + end) & (tree_sector_bytes - 1);
    if (Shape::length < 2 * S::in_sector && head > end - begin) {  // it lies within one sector
      head = end - begin;
      tail = 0;
    }
    const int first = begin + head - S::head_end();
    const bool exists = has_span<Source>();
    return {global_in_register(start + first), shared_in_register(shared_ + (staged + first)),
            in_register(exists ? end - tail - first : 0), in_register(exists ? head : 0),
            in_register(exists ? tail : 0)};
  }

  // All loads come before their stores, so that many are in flight.
  template <int... K>
  BPLG_DEVICE void load_all(Indices<K...> /*inputs*/) const {
    if constexpr ((Inputs::widens || ...)) {
      if (!aligned_) return (load_unaligned<Inputs, K>(), ...);
    }
    const auto all = bplg::tuple(span_of<Inputs, K>(staged_start<Inputs, K>())...);
    Tuple<typename Span<Inputs>::Words...> words;
    if constexpr (Shape::loops) words = {};  // or they count as in use all round the loop
    (bplg::element<K>(all).fetch_words(bplg::element<K>(words)), ...);
    if ((static_cast<int>(bplg::element<K>(all).has_ends()) | ...) != 0) {
      Tuple<typename Span<Inputs>::Ends...> ends;
      if constexpr (Shape::loops) ends = {};
      (bplg::element<K>(all).fetch_ends(bplg::element<K>(ends)), ...);
      (bplg::element<K>(all).stage_ends(bplg::element<K>(ends)), ...);
    }
    if constexpr (has_async_copy) {
      await_copies();
    } else {
      (bplg::element<K>(all).stage_words(bplg::element<K>(words)), ...);
    }
  }

  // A tile's ends are not known when it is compiled, so testing for them would cost at every item.
  template <int... K>
  BPLG_DEVICE void stage_zeros(Indices<K...> /*inputs*/) const {
    (stage_zeros<Inputs, K>(), ...);
  }

  template <class Source, int K, class T = typename Source::Value>
  BPLG_DEVICE void stage_zeros() const {
    if (!Source::staged || rank() >= Source::lead + Source::trail) return;
    const bool leads = rank() < Source::lead;
    const int row = leads ? rank() : rest_ - 1 - (rank() - Source::lead);
    if (leads ? start_ == 0 : row >= 0 && row < rows)
      store<sizeof(T)>(staged_line<Source, K>() + row * Source::bytes, T{});
  }

  template <class Source, int K, class T = typename Source::Value>
  BPLG_DEVICE void load_unaligned() const {
    using S = Span<Source>;
    if (!has_span<Source>()) return;
    const Extent extent = extent_of<Source>();
    BPLG_UNROLL_BY(4)
    for (int at = extent.begin + S::place() * Source::bytes; at < extent.end;
         at += S::threads * Source::bytes)
      store<sizeof(T)>(shared_ + staged_start<Source, K>() + at,
                       load<T, alignof(T)>(global_start<Source>(K) + at));
  }

  template <class Output, int K, class Amend, class Out = typename Output::Value>
  BPLG_DEVICE void store_each(const Amend& amend) const {
    char* const first = group_.first[K] + line() * Output::next(arrays_[K]) + start_ * Output::bytes;
    BPLG_UNROLL_BY(1)
    for (int row = rank(); line() < group_.lines && row < bplg::min(rest_, int{rows}); row += Shape::ranks) {
      amend(
          line(),
          [&] { return load<Out, sizeof(Out)>(staged_line<Output, home(K)>() + row * Output::bytes); },
          [&](const Out& value) { store<alignof(Out)>(first + row * Output::bytes, value); });
    }
  }

  template <class Output, int K, class Out = typename Output::Value>
  BPLG_DEVICE void store_span() const {
    if (Output::widens && !aligned_)
      return store_each<Output, K>(
          [](unsigned /*line*/, const auto& result, const auto& put) { put(result()); });
    const int staged = staged_start<Output, home(K)>();
    const Span<Output> s = span_of<Output, K>(staged);
    // The input whose place the results took may start elsewhere within a word.
    if ((staged - sector_offset(global_start<Output>(K))) % tree_word_bytes == 0) {
      store_words<tree_word_bytes>(s);
    } else {
      store_words<sizeof(Out)>(s);
    }
    if (!s.has_ends()) return;
    BPLG_UNROLL
    for (int turn = 0; turn < Span<Output>::end_turns; ++turn) {
      const int at = s.end_place(turn);
      if (at != Span<Output>::nowhere)
        store<sizeof(Out)>(s.global + at, load<Out, sizeof(Out)>(s.staged + at));
    }
  }

  template <int PieceBytes, class Output>
  static BPLG_DEVICE void store_words(const Span<Output>& s) {
    s.for_words([&](int /*turn*/, int at) {
      store<tree_word_bytes>(s.global + at,
                             load<TreeWord<typename Output::Value>, PieceBytes>(s.staged + at));
    });
  }

  template <int... K>
  BPLG_DEVICE void find_items(Indices<K...> /*inputs*/) {
    const int row = rank() * Shape::items;
    ((items_[K] =
          Inputs::staged ? shared_in_register(staged_line<Inputs, K>() + row * Inputs::bytes) : nullptr),
     ...);
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      constexpr int k = inputs + decltype(j)::value;
      if constexpr (home(k) == k) items_[k] = staged_line<decltype(output), k>() + row * output.bytes;
    });
  }

  template <int... K>
  BPLG_DEVICE auto read_all(int item, Indices<K...> /*inputs*/) const {
    if constexpr (tiled) {
      return bplg::tuple(item_of_tile<Shape, Inputs>(items_[K], Inputs::bytes, bplg::element<K>(constants_),
                                                     item, start_ == 0, rest_)...);
    } else {
      return bplg::tuple(
          item_of_line<Shape, Inputs>(items_[K], Inputs::bytes, bplg::element<K>(constants_), item)...);
    }
  }

  const TreeArray* arrays_;
  const Group& group_;
  bool aligned_;
  char* shared_;
  char* items_[inputs + sizeof...(Outputs)] = {};  // the thread's
  Tuple<typename Inputs::Value...> constants_;
  Size start_ = 0;
  int rest_ = Shape::length;
};

}  // namespace bplg::detail::gpu
