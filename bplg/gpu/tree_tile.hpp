// The arrays of a Tree's kernel. A block copies a tile of each input to shared memory with coalesced loads,
// where it waits for the second reading, so that registers hold only the notes. The output takes the place of
// an input of its size, and leaves the same way.
//
// A line that starts within a sector would cost each warp's request a sector more. So in a flat shape, whose
// lines are dense and adjacent, the block copies them as one stretch, from the sector's boundary before it.
#pragma once

#include <bplg/gpu/tree_block.hpp>

namespace bplg::detail::gpu {

// An array's elements. The first `Lead` and the last `Trail` of a line are zero, and are not in memory.
// `Next` is TreeArray::next where knowing it makes a thread's addresses constant offsets, else −1.
template <class T, TreeAccess Access, int Lead = 0, int Trail = 0, Size Next = -1>
struct TreeSource {
  using Value = T;
  static constexpr bool staged = Access == TreeAccess::dense || Access == TreeAccess::strided;
  static constexpr bool widens = sizeof(T) > alignof(T) && staged;
  static constexpr int lead = Lead, trail = Trail;
  static constexpr int pitch = static_cast<int>(Next / Size{sizeof(T)});  // in a flat shape

  static BPLG_DEVICE Size step(const TreeArray& array) {
    return Access == TreeAccess::dense ? Size{sizeof(T)} : array.step;
  }

  static BPLG_DEVICE Size next(const TreeArray& array) { return Next == -1 ? array.next : Next; }

  // The one value of a line that is not staged.
  static BPLG_DEVICE T constant(const TreeArray& array, const char* line, bool exists) {
    if constexpr (Access == TreeAccess::by_value) return *reinterpret_cast<const T*>(array.value);
    if (Access == TreeAccess::per_line && exists) return load<T, alignof(T)>(line);
    return {};
  }

  // Whether row `row` of a tile is in memory, if the line has `rest` elements from the tile's first on.
  template <class Count>
  static BPLG_DEVICE bool covers(Count row, bool first_tile, Count rest) {
    return (Lead == 0 || row >= Lead || !first_tile) && row < rest - Trail;
  }
};

// The lines of a block: neighbours along the inner axis of the batch.
template <int Arrays>
struct TreeGroup {
  char* first[Arrays];  // element 0 of the first line
  unsigned lines;       // that exist

  template <int Outer>
  BPLG_DEVICE TreeGroup(const TreeParameters<Outer>& p, unsigned group, unsigned capacity) {
    const Size line = Size{Outer == 0 ? group : group % p.groups} * capacity;
    lines = p.lines - line < capacity ? static_cast<unsigned>(p.lines - line) : capacity;
    BPLG_UNROLL
    for (int k = 0; k < Arrays; ++k) first[k] = p.arrays[k].address + line * p.arrays[k].next;
    unsigned rest = group / p.groups;
    BPLG_UNROLL
    for (int axis = 0; axis < Outer; ++axis) {
      const auto count = static_cast<unsigned>(p.outer[axis].count);
      const unsigned index = axis + 1 == Outer ? rest : rest % count;
      rest /= count;
      BPLG_UNROLL
      for (int k = 0; k < Arrays; ++k) first[k] += index * p.outer[axis].strides[k];
    }
  }
};

template <class Shape, class Output, class... Inputs>
class TreeTile {
 public:
  using In = OneOrTuple<typename Inputs::Value...>;
  using Out = typename Output::Value;
  static constexpr int inputs = sizeof...(Inputs);
  using Group = TreeGroup<inputs + 2>;

  BPLG_DEVICE TreeTile(const TreeArray* arrays, const Group& group, bool wide, char* shared)
      : arrays_(arrays), group_(group), wide_(wide), shared_(shared), constants_(constants(Each{})) {}

  // Stages the tile that starts at element `start`, `rest` elements before the end. The block must then wait.
  BPLG_DEVICE void load_tile(Size start, int rest) {
    start_ = start;
    rest_ = rest;
    if (is_idle()) return;
    if (((Inputs::widens || ...) && !wide_) || is_short()) return load_all<false>(Each{});
    load_all<true>(Each{});
  }

  BPLG_DEVICE In read(int item) const { return read_all(item, Each{}); }

  BPLG_DEVICE void write(int item, const Out& value) const {
    store<word_bytes(sizeof(Out))>(own_item<Output>(output_offset(), item), value);
  }

  // Calls amend(line, result, put) for each element: result() gives what was written, and put(value) stores.
  template <class Amend>
  BPLG_DEVICE void store_tile(const Amend& amend) const {
    if (is_idle()) return;
    if ((Output::widens && !wide_) || is_short()) return store_all<false>(amend);
    store_all<true>(amend);
  }

 private:
  using Each = IndicesTo<inputs>;
  static constexpr int items = Shape::items;

  // Where input k is staged.
  static BPLG_DEVICE constexpr int input_offset(int k) {
    constexpr int bytes[] = {
        (Inputs::staged ? staged_bytes(Shape::threads, items, sizeof(typename Inputs::Value)) : 0)...};
    int offset = 0;
    for (int j = 0; j < k; ++j) offset += bytes[j];
    return offset;
  }

  static BPLG_DEVICE constexpr int output_offset() {
    constexpr bool fits[] = {(Inputs::staged && sizeof(typename Inputs::Value) == sizeof(Out) &&
                              (!Shape::flat || Inputs::pitch == Output::pitch))...};
    int k = 0;
    while (k < inputs && !fits[k]) ++k;
    return input_offset(k);
  }

  // The element that a thread moves in a turn is at own + offset: one part that depends on the thread and one
  // that is constant. Across, it is the thread's own item; otherwise the block's elements are dealt in order.
  struct Place {
    unsigned line, row;
  };
  static BPLG_DEVICE Place own_place() {
    const unsigned t = thread_index() % Shape::threads;
    if constexpr (Shape::across) return {Shape::line_of(t), Shape::run_of(t) * items};
    return {t / Shape::tile, t % Shape::tile};
  }
  static BPLG_DEVICE constexpr Place offset_place(unsigned turn) {
    if constexpr (Shape::across) return {0, turn};
    return {turn * Shape::threads / Shape::tile, turn * Shape::threads % Shape::tile};
  }

  BPLG_DEVICE bool is_idle() const {
    return !Shape::full && !Shape::flat && static_cast<int>(own_place().row) >= rest_;
  }

  // Whether a flat stretch lacks some of its lines.
  BPLG_DEVICE bool is_short() const { return Shape::flat && Shape::lines > 1 && group_.lines < Shape::lines; }

  // The elements from the first of a flat stretch to its last in memory.
  template <class Source>
  static BPLG_DEVICE constexpr int stretch_end(int lines) {
    return (lines - 1) * Source::pitch + Shape::length - Source::trail;
  }

  template <class Source>
  static BPLG_DEVICE constexpr int most_skew() {
    return (tree_sector_bytes - 1) / static_cast<int>(sizeof(typename Source::Value));
  }

  template <class Source>
  static BPLG_DEVICE constexpr int turns() {
    if (!Shape::flat || !Source::staged) return items;
    return (most_skew<Source>() + stretch_end<Source>(Shape::lines) + Shape::threads - 1) / Shape::threads;
  }

  // A stretch is staged as it lies, unless a round pitch would start all the lines of a warp in a few banks.
  template <class Source>
  static BPLG_DEVICE constexpr int line_gap() {
    const bool apart = Source::pitch >= Shape::length - Source::lead - Source::trail;
    const bool collide = Source::pitch % 16 == 0 && Shape::runs < int{warp_size};
    return apart && collide ? Shape::tile - Source::pitch : 0;
  }

  template <class Source, class T = typename Source::Value>
  BPLG_DEVICE char* own_item(int offset, int item) const {
    if constexpr (Shape::flat) {
      const unsigned first = Shape::line_of(thread_index()) * (Source::pitch + line_gap<Source>()) +
                             Shape::run_of(thread_index()) * items;
      return shared_ + offset + first * unsigned{sizeof(T)} + item * sizeof(T);
    }
    return shared_ + offset + staged_offset(thread_index() * items, items, sizeof(T)) + item * sizeof(T);
  }
  template <class Source, int K, class T = typename Source::Value>
  BPLG_DEVICE char* staged(int offset, int turn) const {
    if constexpr (Shape::across) return own_item<Source>(offset, turn);
    if constexpr (Shape::flat) {
      char* const first = shared_ + offset + first_of_stretch<Source, K>() * int{sizeof(T)};
      const unsigned gaps = line_in_stretch<Source, K>(turn) * unsigned{line_gap<Source>() * sizeof(T)};
      return first + turn * Shape::threads * int{sizeof(T)} + gaps;
    }
    return shared_ + offset + staged_offset(thread_index(), items, sizeof(T)) +
           staged_offset(turn * Shape::threads, items, sizeof(T));
  }

  // Where the lines of a stretch meet: after their lead, if memory has no room for it.
  template <class Source>
  static BPLG_DEVICE constexpr int seam() {
    return Source::pitch < Shape::length ? Source::lead : 0;
  }

  // The thread's element in turn 0, which may lie before the stretch. A round pitch keeps the array's own
  // alignment, so it goes without a skew, which would make its gaps dear to find.
  template <class Source, int K>
  BPLG_DEVICE int first_of_stretch() const {
    if (line_gap<Source>() != 0) return static_cast<int>(thread_index()) + seam<Source>();
    const auto skew = static_cast<unsigned>(reinterpret_cast<Size>(group_.first[K])) % tree_sector_bytes;
    return static_cast<int>(thread_index()) - static_cast<int>(skew / sizeof(typename Source::Value));
  }

  // It has a meaning only where lines do not overlap.
  template <class Source, int K>
  BPLG_DEVICE unsigned line_in_stretch(int turn) const {
    constexpr unsigned pitch = Source::pitch > 0 ? Source::pitch : 1;
    const unsigned ahead = turn * Shape::threads;
    if (line_gap<Source>() == 0) return (first_of_stretch<Source, K>() - seam<Source>() + ahead) / pitch;
    // Dividing the two parts separately leaves one comparison a turn.
    const unsigned t = thread_index() % Shape::threads;
    const unsigned to_next = pitch - ahead % pitch;
    return ahead / pitch + t / pitch + (t % pitch >= to_next ? 1 : 0);
  }

  // Calls f(turn, line, address) for each of the thread's elements of array K that is in memory. In the
  // `Usual` case, elements are aligned to their size and a flat stretch has all its lines.
  template <class Source, int K, bool Usual, class F>
  BPLG_DEVICE void for_turns(const F& f) const {
    if constexpr (Shape::flat) {
      for_turns_of_stretch<Source, K, Usual>(f);
    } else if constexpr (Shape::across && Shape::length > Source::trail) {
      for_turns_of_run<Source, K>(f);
    } else {
      for_turns_of_lines<Source, K>(f);
    }
  }

  template <class Source, int K, bool Usual, class F>
  BPLG_DEVICE void for_turns_of_stretch(const F& f) const {
    constexpr Size step = sizeof(typename Source::Value);
    const int first = first_of_stretch<Source, K>();
    const int end = stretch_end<Source>(Usual ? Shape::lines : static_cast<int>(group_.lines));
    char* const address = group_.first[K] + first * step;
    BPLG_UNROLL
    for (int turn = 0; turn < turns<Source>(); ++turn) {
      const int ahead = turn * Shape::threads;
      // The first half of each test is constant, so the turns in the middle test nothing.
      const bool begun = ahead >= Source::lead + most_skew<Source>() || first >= Source::lead - ahead;
      const bool unfinished =
          (Usual && seam<Source>() + ahead + Shape::threads <= end) || first < end - ahead;
      if (begun && unfinished) f(turn, line_in_stretch<Source, K>(turn), address + ahead * step);
    }
  }

  // Only the last run is short, and by a known amount.
  template <class Source, int K, class F>
  BPLG_DEVICE void for_turns_of_run(const F& f) const {
    constexpr int last = Shape::length - Source::trail - 1;
    constexpr unsigned last_run = last - last % items;
    const Place own = own_place();
    const Size step = Source::step(arrays_[K]);
    char* address = group_.first[K] + own.line * Source::next(arrays_[K]) + own.row * step;
    if ((Shape::lines > 1 && own.line >= group_.lines) || own.row > last_run) return;
    BPLG_UNROLL
    for (int turn = 0; turn < items; ++turn, address += step) {
      if (turn == last % items + 1 && own.row == last_run) return;
      if (turn >= Source::lead || static_cast<int>(own.row) + turn >= Source::lead)
        f(turn, own.line, address);
    }
  }

  template <class Source, int K, class F>
  BPLG_DEVICE void for_turns_of_lines(const F& f) const {
    const Place own = own_place();
    const Size step = Source::step(arrays_[K]);
    const Size next_line = Source::next(arrays_[K]);
    char* address = group_.first[K] + own.line * next_line + (start_ + own.row) * step;
    BPLG_UNROLL
    for (int turn = 0; turn < items; ++turn) {
      const Place offset = offset_place(turn);
      const bool exists = Shape::lines == 1 || own.line + offset.line < group_.lines;
      if (exists && Source::covers(static_cast<int>(own.row + offset.row), start_ == 0, rest_))
        f(turn, own.line + offset.line, address);
      const Place next = offset_place(turn + 1);
      address += (next.line - offset.line) * next_line + (Size{next.row} - offset.row) * step;
    }
  }

  // All loads come first, so that many are in flight.
  template <bool Usual, int... K>
  BPLG_DEVICE void load_all(Indices<K...> /*inputs*/) const {
    const auto values = bplg::tuple(fetch<Inputs, K, Usual>()...);
    (stage<Inputs, K, Usual>(bplg::element<K>(values)), ...);
  }

  template <class Source, int K, bool Usual, class T = typename Source::Value>
  BPLG_DEVICE auto fetch() const {
    Values<T, turns<Source>()> values{};
    if constexpr (Source::staged) {
      for_turns<Source, K, Usual>([&](int turn, unsigned /*line*/, const char* address) {
        values.item[turn] = load<T, (Usual ? sizeof(T) : alignof(T))>(address);
      });
    }
    return values;
  }

  template <class Source, int K, bool Usual, class T, int Turns>
  BPLG_DEVICE void stage(const Values<T, Turns>& values) const {
    if constexpr (Source::staged) {
      constexpr int offset = input_offset(K);
      const auto put = [&](int turn, auto... /*place*/) {
        store<sizeof(T)>(staged<Source, K>(offset, turn), values.item[turn]);
      };
      if constexpr (Shape::flat) {
        for_turns<Source, K, Usual>(put);
      } else {
        BPLG_UNROLL
        for (int turn = 0; turn < items; ++turn) put(turn);
      }
    }
  }

  template <int... K>
  BPLG_DEVICE Tuple<typename Inputs::Value...> constants(Indices<K...> /*inputs*/) const {
    const unsigned line = Shape::line_of(thread_index());
    return bplg::tuple(
        Inputs::constant(arrays_[K], group_.first[K] + line * arrays_[K].next, line < group_.lines)...);
  }

  template <int... K>
  BPLG_DEVICE In read_all(int item, Indices<K...> /*inputs*/) const {
    return one_or_tuple(read_one<Inputs, K>(item)...);
  }

  // In a flat stretch, the place of a line's lead or trail holds whatever lies there in memory.
  template <class Source>
  static BPLG_DEVICE bool is_zero_end(int item) {
    bool found = false;
    BPLG_UNROLL
    for (int k = -Source::trail; k < Source::lead; ++k) {
      const int row = k < 0 ? Shape::length + k : k;
      found =
          found || (item == row % items && static_cast<int>(Shape::run_of(thread_index())) == row / items);
    }
    return found;
  }

  template <class Source, int K, class T = typename Source::Value>
  BPLG_DEVICE T read_one(int item) const {
    if constexpr (Source::staged) {
      constexpr int offset = input_offset(K);
      if (Shape::flat && is_zero_end<Source>(item)) return T{};
      return load<T, sizeof(T)>(own_item<Source>(offset, item));
    } else {
      const int row = static_cast<int>(Shape::run_of(thread_index())) * items + item;
      const bool present = Source::lead + Source::trail == 0 || Source::covers(row, start_ == 0, rest_);
      return present ? bplg::element<K>(constants_) : T{};
    }
  }

  template <bool Usual, class Amend>
  BPLG_DEVICE void store_all(const Amend& amend) const {
    for_turns<Output, inputs, Usual>([&](int turn, unsigned line, char* address) {
      constexpr int offset = output_offset();
      const auto result = [&] { return load<Out, sizeof(Out)>(staged<Output, inputs>(offset, turn)); };
      amend(line, result,
            [&](const Out& value) { store<(Usual ? sizeof(Out) : alignof(Out))>(address, value); });
    });
  }

  const TreeArray* arrays_;
  const Group& group_;
  bool wide_;
  char* shared_;
  Tuple<typename Inputs::Value...> constants_;
  Size start_ = 0;
  int rest_ = 0;
};

}  // namespace bplg::detail::gpu
