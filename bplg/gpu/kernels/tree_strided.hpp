// Copies a tile of a block's lines, in any layout and of any length. Threads take its elements in the order
// of memory: line after line or, across lines, row after row. They are staged in that order, with zeros for a
// lead and a trail. An input that all the lines share is staged once.
#pragma once

#include <bplg/gpu/kernels/tree_arrays.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Group, class Inputs, class Outputs>
class StridedCopy;

template <class Shape, class Group, class... Inputs, class... Outputs>
class StridedCopy<Shape, Group, List<Inputs...>, List<Outputs...>> {
 public:
  BPLG_DEVICE StridedCopy(const TreeArray* arrays, const Group& group, bool aligned, char* shared)
      : arrays_(arrays),
        group_(group),
        aligned_(aligned),
        shared_(shared),
        constants_(line_constants<Inputs...>(arrays, group, Shape::line_of(thread_index()), Each{})) {}

  // Turns to the tile that starts at element `start`, `rest` elements before the end.
  BPLG_DEVICE void seek(Size start, int rest) {
    start_ = start;
    rest_ = rest;
  }

  // Stages it. The block must then wait.
  BPLG_DEVICE void load_tile() const {
    // A compiler may read a shared input's padding along with its rows, so that is staged too.
    if (is_idle() && !(is_shared<Inputs> || ...)) return;
    if constexpr ((Inputs::widens || ...)) {
      if (!aligned_) return load_all<false>(Each{});
    }
    load_all<true>(Each{});
  }

  // The thread's item of each input, as it is stored.
  BPLG_DEVICE auto read(int item) const { return read_all(item, Each{}); }

  template <class Result>
  BPLG_DEVICE void write(int item, const Result& result) const {
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      using Output = decltype(output);
      constexpr int offset = array_offset(inputs + decltype(j)::value);
      store<Output::bytes>(own_item<Output>(offset, item), stored_part<decltype(j)::value, Output>(result));
    });
  }

  // Calls amend(line, result, put) for each element of each output: result() gives what was written, and
  // put(value) stores.
  template <class Amend>
  BPLG_DEVICE void store_tile(const Amend& amend) const {
    if (is_idle()) return;
    for_each_source(List<Outputs...>{}, [&](auto j, auto output) {
      using Output = decltype(output);
      constexpr int k = inputs + decltype(j)::value;
      if constexpr (Output::widens) {
        if (!aligned_) return store_all<Output, k, alignof(typename Output::Value)>(amend);
      }
      store_all<Output, k, Output::bytes>(amend);
    });
  }

  BPLG_DEVICE void store_tile() const {
    store_tile([](unsigned /*line*/, const auto& result, const auto& put) { put(result()); });
  }

 private:
  static constexpr int inputs = sizeof...(Inputs);
  using Each = IndicesTo<inputs>;
  static constexpr int items = Shape::items;

  static constexpr int width = Shape::across ? Shape::lines : 1;  // the elements of a staged row

  template <class Source>
  static constexpr bool is_shared = Source::staged&& Source::known_next == 0;

  template <class Source>
  static BPLG_DEVICE constexpr StagedLayout layout() {
    if (!Source::staged) return {Source::bytes, 0};
    return strided_layout(Shape::lines, Shape::ranks, items, Shape::across, Source::bytes, is_shared<Source>);
  }

  // Where array k is staged.
  static BPLG_DEVICE constexpr int array_offset(int k) {
    constexpr StagedLayout all[] = {layout<Inputs>()..., layout<Outputs>()...};
    return staged_before(all, inputs, home_of(all, inputs, k));
  }

  // The element that a thread moves in a turn is at own + offset: one part that depends on the thread and one
  // that is constant.
  struct Place {
    unsigned line, row;
  };
  static BPLG_DEVICE Place own_place() {
    const unsigned t = thread_index() % Shape::threads;
    if constexpr (Shape::across) return {Shape::line_of(t), Shape::rank_of(t)};
    return {t / Shape::tile, t % Shape::tile};
  }
  static BPLG_DEVICE constexpr Place offset_place(unsigned turn) {
    if constexpr (Shape::across) return {0, turn * Shape::ranks};
    return {turn * Shape::threads / Shape::tile, turn * Shape::threads % Shape::tile};
  }

  BPLG_DEVICE bool is_idle() const { return !Shape::full && static_cast<int>(own_place().row) >= rest_; }

  template <class Source>
  static BPLG_DEVICE unsigned offset_of(unsigned element) {
    return staged_offset(element, items, width, Source::bytes);
  }

  template <class Source>
  BPLG_DEVICE char* shared_row(int offset, unsigned row) const {
    return shared_ + offset + staged_offset(row, items, 1, Source::bytes);
  }

  // Calls f(turn, row) for each of the thread's elements of a shared input.
  template <class F>
  static BPLG_DEVICE void for_shared_rows(const F& f) {
    BPLG_UNROLL
    for (int turn = 0; turn * Shape::threads < Shape::tile; ++turn) {
      const int row = turn * Shape::threads + static_cast<int>(thread_index());
      if ((turn + 1) * Shape::threads <= Shape::tile || row < Shape::tile) f(turn, row);
    }
  }

  template <class Source>
  BPLG_DEVICE char* own_item(int offset, int item) const {
    const unsigned t = thread_index();
    if (is_shared<Source>) return shared_row<Source>(offset, Shape::rank_of(t) * items);
    return shared_ + offset + offset_of<Source>(t / width * width * items + t % width) +
           item * width * Source::bytes;
  }

  // Of the element that the thread moves in a turn.
  template <class Source>
  BPLG_DEVICE char* staged(int offset, int turn) const {
    return shared_ + offset + offset_of<Source>(thread_index()) + offset_of<Source>(turn * Shape::threads);
  }

  // Calls f(turn, line, address) for each of the thread's elements of array K that is in memory.
  template <class Source, int K, class F>
  BPLG_DEVICE void for_turns(const F& f) const {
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
  template <bool Aligned, int... K>
  BPLG_DEVICE void load_all(Indices<K...> /*inputs*/) const {
    const auto values = bplg::tuple(fetch<Inputs, K, Aligned>()...);
    (stage<Inputs, K>(bplg::element<K>(values)), ...);
  }

  template <class Source, int K, bool Aligned, class T = typename Source::Value>
  BPLG_DEVICE Values<T, items> fetch() const {
    Values<T, items> values{};
    const auto take = [&](int turn, unsigned /*line*/, const char* address) {
      values.item[turn] = load<T, (Aligned ? sizeof(T) : alignof(T))>(address);
    };
    if constexpr (is_shared<Source>) {
      for_shared_rows([&](int turn, int row) {
        if (Source::covers(row, start_ == 0, rest_))
          take(turn, 0, group_.first[K] + (start_ + row) * Source::step(arrays_[K]));
      });
    } else if constexpr (Source::staged) {
      for_turns<Source, K>(take);
    }
    return values;
  }

  template <class Source, int K, class T>
  BPLG_DEVICE void stage(const Values<T, items>& values) const {
    constexpr int offset = array_offset(K);
    if constexpr (is_shared<Source>) {
      for_shared_rows(
          [&](int turn, int row) { store<sizeof(T)>(shared_row<Source>(offset, row), values.item[turn]); });
    } else if constexpr (Source::staged) {
      BPLG_UNROLL
      for (int turn = 0; turn < items; ++turn)
        store<sizeof(T)>(staged<Source>(offset, turn), values.item[turn]);
    }
  }

  template <int... K>
  BPLG_DEVICE auto read_all(int item, Indices<K...> /*inputs*/) const {
    return bplg::tuple(read_one<Inputs, K>(item)...);
  }

  template <class Source, int K>
  BPLG_DEVICE auto read_one(int item) const {
    constexpr int offset = array_offset(K);
    return item_of_tile<Shape, Source>(own_item<Source>(offset, 0),
                                       (is_shared<Source> ? 1 : width) * Source::bytes,
                                       bplg::element<K>(constants_), item, start_ == 0, rest_);
  }

  template <class Output, int K, int Bytes, class Amend>
  BPLG_DEVICE void store_all(const Amend& amend) const {
    using Out = typename Output::Value;
    for_turns<Output, K>([&](int turn, unsigned line, char* address) {
      constexpr int offset = array_offset(K);
      const auto result = [&] { return load<Out, sizeof(Out)>(staged<Output>(offset, turn)); };
      amend(line, result, [&](const Out& value) { store<Bytes>(address, value); });
    });
  }

  const TreeArray* arrays_;
  const Group& group_;
  bool aligned_;
  char* shared_;
  Tuple<typename Inputs::Value...> constants_;
  Size start_ = 0;
  int rest_ = Shape::length;
};

}  // namespace bplg::detail::gpu
