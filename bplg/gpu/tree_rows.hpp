// Copies few interleaved lines, here columns, all in one block: whole, or a tile of them. Threads follow
// memory from row to row, through whatever of a gap is not whole sectors, so each sector falls to one warp:
//
//   sectors   │· · a a a a a ·│b b b b b · c c│c c c · d d d d│d
//   threads        2 3 4 5 6   8 9 …
//
// A turn takes so many rows that the next starts at the same place in a sector. A thread thus keeps its
// column, and all its addresses are constant offsets from the first. Where it moves several columns as one
// word, they count as one here.
#pragma once

#include <bplg/gpu/tree_planes.hpp>

namespace bplg::detail::gpu {

// The members are as TreeTile's.
template <class Shape, class Output, class... Inputs>
class TreeRows : public TreePlanes<Shape, Output, Inputs...> {
  using Planes = TreePlanes<Shape, Output, Inputs...>;

 public:
  using Out = typename Output::Value;
  static constexpr int inputs = sizeof...(Inputs);

  BPLG_DEVICE TreeRows(const TreeArray* arrays, const TreeGroup<inputs + 2>& group, TreeAlignment alignment,
                       char* shared)
      : Planes(shared),
        arrays_(arrays),
        group_(group),
        aligned_(alignment != TreeAlignment::scalars),
        constants_(line_constants<Inputs...>(arrays, group, Shape::line_of(thread_index()), Each{})) {}

  BPLG_DEVICE void seek(Size start, int rest) {
    start_ = start;
    rest_ = rest;
  }

  BPLG_DEVICE void load_tile() const { load_all(Each{}); }

  BPLG_DEVICE auto read(int item) const { return read_all(item, Each{}); }

  template <class Amend>
  BPLG_DEVICE void store_tile(const Amend& amend) const {
    for_places<Output, inputs>([&](const Place<Output>& place) {
      BPLG_UNROLL
      for (int turn = 0; turn < place.turns; ++turn) {
        if (!is_in_memory(place, turn)) continue;
        BPLG_UNROLL
        for (int part = 0; part < wide; ++part) {
          const int offset = part * Output::bytes;
          amend(
              place.column * wide + part,
              [&] { return load<Out, sizeof(Out)>(place.staged_in(turn) + offset); },
              [&](const Out& value) { put(place.global_in(turn) + offset, value); });
        }
      }
    });
  }

  BPLG_DEVICE void store_tile() const {
    using U = Unit<Output>;
    for_places<Output, inputs>([&](const Place<Output>& place) {
      BPLG_UNROLL
      for (int turn = 0; turn < place.turns; ++turn)
        if (is_in_memory(place, turn)) put(place.global_in(turn), load<U, sizeof(U)>(place.staged_in(turn)));
    });
  }

 private:
  using Each = IndicesTo<inputs>;
  static constexpr int wide = Shape::wide;
  static constexpr int columns = Shape::lines / wide;

  template <class Source>
  using Unit = Values<typename Source::Value, wide>;

  template <class T>
  BPLG_DEVICE void put(char* address, const T& value) const {
    if (wide > 1 || (Output::widens && aligned_)) return store<sizeof(T)>(address, value);
    store<alignof(T)>(address, value);
  }

  // A thread's element of the first turn. It has one in each round, if a turn has more places than threads.
  template <class Source>
  struct Place {
    static constexpr int bytes = sizeof(Unit<Source>);
    static constexpr int full_sector = tree_sector_bytes / bytes;
    static constexpr int gap = static_cast<int>((Source::known_step / bytes - columns) & (full_sector - 1));

    // Sectors are ignored if the columns are not adjacent, or if most threads would fall into gaps.
    static constexpr bool follows_sectors =
        Source::known_next == Source::bytes && Source::known_step % bytes == 0 && gap <= columns;
    static constexpr int in_sector = follows_sectors ? full_sector : 1;
    static constexpr int in_row = follows_sectors ? columns + gap : columns;
    static constexpr int period = in_sector / ((in_row | in_sector) & -(in_row | in_sector));  // in rows
    static constexpr int threads = Shape::threads / in_sector * in_sector;
    static constexpr int rounds = (period * in_row + threads - 1) / threads;
    static constexpr int abreast = rounds * threads / in_row / period * period;  // the rows of a turn
    static constexpr int lag = (in_sector - 1 + in_row - 1) / in_row;  // of the first sector, in rows
    static constexpr int turns = (Planes::rows + lag + abreast - 1) / abreast;

    int row;  // from −lag
    unsigned column;
    char* global;
    char* staged;

    BPLG_DEVICE char* global_in(int turn) const { return global + turn * abreast * Source::known_step; }
    BPLG_DEVICE char* staged_in(int turn) const { return staged + turn * abreast * columns * bytes; }

    // Between two constants, for which only the first turns and the last need a test.
    BPLG_DEVICE bool is_within(int turn, int begin, int end) const {
      const int first = turn * abreast;
      return (first - lag >= begin || row >= begin - first) && (first + abreast <= end || row < end - first);
    }
  };

  template <class Source, int K, class F>
  BPLG_DEVICE void for_places(const F& f) const {
    using P = Place<Source>;
    char* const first = group_.first[K] + start_ * Source::known_step;
    const unsigned before = static_cast<unsigned>(sector_offset(first)) / P::bytes % P::in_sector;
    const unsigned thread = Shape::loops ? fresh_thread_index() : thread_index();
    BPLG_UNROLL
    for (int round = 0; round < P::rounds; ++round) {
      const int taken = bplg::min(P::abreast * P::in_row - round * P::threads, int{P::threads});
      const unsigned index = thread + (round * P::threads + P::lag * P::in_row) - before;
      const unsigned column = index % P::in_row;
      if ((taken < Shape::threads && static_cast<int>(thread) >= taken) || column >= columns) continue;
      const int row = static_cast<int>(index / P::in_row) - P::lag;
      f(P{row, column, first + row * Source::known_step + column * wide * Source::next(arrays_[K]),
          this->template plane<K>() + (row * columns + static_cast<int>(column)) * P::bytes});
    }
  }

  template <class Source>
  BPLG_DEVICE bool is_in_memory(const Place<Source>& place, int turn) const {
    if (Shape::length > 0) return place.is_within(turn, Source::lead, Shape::length - Source::trail);
    const int first = turn * place.abreast;
    const bool begun = first - place.lag >= Source::lead || start_ > 0 || place.row + first >= Source::lead;
    return begun && place.is_within(turn, 0, Planes::rows) && first < rest_ - Source::trail - place.row;
  }

  template <int... K>
  BPLG_DEVICE void load_all(Indices<K...> /*inputs*/) const {
    (load_one<Inputs, K>(), ...);
  }

  // A lead and a trail are staged as zeros.
  template <class Source, int K, class T = Unit<Source>>
  BPLG_DEVICE void load_one() const {
    if constexpr (Source::staged) {
      for_places<Source, K>([&](const Place<Source>& place) {
        Values<T, Place<Source>::turns> values{};
        BPLG_UNROLL
        for (int turn = 0; turn < place.turns; ++turn) {
          if (!is_in_memory(place, turn)) continue;
          values.item[turn] = wide > 1 || (Source::widens && aligned_)
                                  ? load<T, sizeof(T)>(place.global_in(turn))
                                  : load<T, alignof(T)>(place.global_in(turn));
        }
        BPLG_UNROLL
        for (int turn = 0; turn < place.turns; ++turn)
          if (place.is_within(turn, 0, Planes::rows))
            store<sizeof(T)>(place.staged_in(turn), values.item[turn]);
      });
    }
  }

  template <int... K>
  BPLG_DEVICE auto read_all(int item, Indices<K...> /*inputs*/) const {
    return one_or_tuple(
        item_of_tile<Shape, Inputs>(this->template own_run<Inputs, K>(), Shape::lines * Inputs::bytes,
                                    bplg::element<K>(constants_), item, start_ == 0, rest_)...);
  }

  const TreeArray* arrays_;
  const TreeGroup<inputs + 2>& group_;
  bool aligned_;
  Tuple<typename Inputs::Value...> constants_;
  Size start_ = 0;
  int rest_ = Shape::length;
};

}  // namespace bplg::detail::gpu
