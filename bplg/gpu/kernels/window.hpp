// The kernels of a Window. Their first four axes are the channels, x, y and z of a WindowLayout.
//
//   tiled       a block loads a tile and its halo into shared memory, and each thread takes several outputs
//   direct      for a halo that does not fit there: each thread takes one output, and loads what it reads
#pragma once

#include <bplg/gpu/kernels/volume.hpp>

namespace bplg::detail::gpu {

// The offsets of the taps in a tile, and then the centre's. Where they are known, neighbouring outputs share
// their loads.
template <int... Offset>
struct KnownTaps {
  static constexpr bool unrolled = true;

  static BPLG_DEVICE constexpr int count(Parameters /*parameters*/) { return sizeof...(Offset) - 1; }
  static BPLG_DEVICE int offset(Parameters /*parameters*/, int tap) {
    constexpr int offsets[] = {Offset...};
    return offsets[tap];
  }
};

template <int Word>
struct ListedTaps {
  static constexpr bool unrolled = false;

  static BPLG_DEVICE int count(Parameters parameters) { return static_cast<int>(parameters.number(Word)); }
  static BPLG_DEVICE int offset(Parameters parameters, int tap) {
    return load_entry<int>(parameters.pointer(Word + 1), tap);
  }
};

// Item i of a thread is `Step` elements on from the one before.
template <class V, class Offsets, int Step, class At>
struct TileTaps {
  static constexpr bool unrolled = Offsets::unrolled;

  Parameters parameters;
  const V* first;
  const At& position;

  BPLG_DEVICE int count() const { return Offsets::count(parameters); }
  BPLG_DEVICE V read(int item, int tap) const {
    return first[item * Step + Offsets::offset(parameters, tap)];
  }
  BPLG_DEVICE auto at(int item) const { return position(item); }
};

// Threads are Across × Down. Each takes `Items` rows of one column, or in a tile of one row, `Items` columns.
template <int Across, int Down, int Items, bool OneRow, int Channels, int ExtentX, int ExtentY, int ExtentZ>
struct Tile {
  static constexpr int across = Across, down = Down, threads = Across * Down, items = Items,
                       channels = Channels;
  static constexpr int columns = OneRow ? Items : 1, rows = OneRow ? 1 : Items;
  static constexpr int width = Across * columns, height = Down * rows, halo = (ExtentX - 1) * Channels;
  static constexpr int pitch = width + halo, plane_rows = height + ExtentY - 1, planes = ExtentZ;
  static constexpr int item_step = OneRow ? Across : pitch;
  // Whole rounds of rows, so that no load of the body needs a guard.
  static constexpr int rounds = (planes * plane_rows + Down - 1) / Down;
  static constexpr int elements = rounds * Down * pitch;
};

// A Window along the rows, on what the frame's operator gives. Its words are its constant, then itself.
template <class TheOp, int Word, class TheTaps>
struct SecondWindow {
  using Op = TheOp;
  using Taps = TheTaps;
  static constexpr int word = Word;
};

// In place of the Extension of y, for a tile that reaches neither end.
template <int Before>
struct Interior {
  static constexpr int before = Before;

  static BPLG_DEVICE bool is_constant(int /*i*/, int /*n*/) { return false; }
  static BPLG_DEVICE int inside(int i, int /*n*/) { return i; }
};

template <class Frame, class T, class X, class Y, class Z>
struct TileLoader {
  using In = typename Frame::In;

  Frame frame;
  typename Frame::Place block;  // its x counts the elements of a row

  BPLG_DEVICE In fetch(int row, int column) const {
    const int element = block.item[1] + column;
    const int x = element / T::channels - X::before;
    const int y = block.item[2] + (T::planes == 1 ? row : row % T::plane_rows) - Y::before;
    const int z = block.item[3] + (T::planes == 1 ? 0 : row / T::plane_rows) - Z::before;
    auto place = block;
    place.item[0] = element % T::channels;
    place.item[1] = X::inside(x, frame.input_length(1));
    place.item[2] = Y::inside(y, frame.input_length(2));
    place.item[3] = Z::inside(z, frame.input_length(3));
    return frame.read_unless(X::is_constant(x, frame.input_length(1)) ||
                                 Y::is_constant(y, frame.input_length(2)) ||
                                 Z::is_constant(z, frame.input_length(3)),
                             place);
  }

  // The first loads of the halo are in flight with those of the body.
  BPLG_DEVICE void load(In* tile, int column, int row) const {
    constexpr int halo = T::halo > 0 ? T::halo : 1, halo_elements = T::halo * T::planes * T::plane_rows;
    const auto from_halo = [&](int i) { return fetch(i / halo, T::width + i % halo); };
    const auto in_halo = [&](int i) -> In& { return tile[i / halo * T::pitch + T::width + i % halo]; };
    const auto thread = static_cast<int>(thread_index());
    In first{};
    if constexpr (halo_elements > 0) first = from_halo(bplg::min(thread, halo_elements - 1));

    constexpr int loads = T::rounds * T::columns;
    BPLG_UNROLL_BY(loads < 24 ? loads : 8)
    for (int i = 0; i < loads; ++i) {
      const int r = row + i / T::columns * T::down, c = column + i % T::columns * T::across;
      tile[r * T::pitch + c] = fetch(r, c);
    }
    if (thread < halo_elements) in_halo(thread) = first;
    BPLG_UNROLL_BY(4)
    for (int i = thread + T::threads; i < halo_elements; i += T::threads) in_halo(i) = from_halo(i);
  }
};

template <int WordCount, class Frame, class T, class X, class Y, class Z, class Taps, class Second>
BPLG_KERNEL(T::threads, 1)
void tiled_window_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  using In = typename Frame::In;
  const Frame frame{{words.item}};
  auto block = frame.place_of(block_index());
  block.item[1] *= T::width;
  block.item[2] *= T::height;
  const auto column = static_cast<int>(thread_index() % T::across),
             row = static_cast<int>(thread_index() / T::across);
  In* const tile = reinterpret_cast<In*>(shared_memory());
  const int top = block.item[2] - Y::before;
  if (T::rows > 1 && top >= 0 && top + T::plane_rows + T::down - 1 <= frame.input_length(2)) {
    TileLoader<Frame, T, X, Interior<Y::before>, Z>{frame, block}.load(tile, column, row);
  } else {
    TileLoader<Frame, T, X, Y, Z>{frame, block}.load(tile, column, row);
  }
  block_barrier();

  const auto place_of = [&](int item) {
    auto place = block;
    const int element = block.item[1] + column + item % T::columns * T::across;
    place.item[0] = element % T::channels;
    place.item[1] = element / T::channels;
    place.item[2] += row * T::rows + item % T::rows;
    return place;
  };
  // An operator may index a table by its position, so that of a spare thread is the last one's.
  const auto near = [&](int i, int axis) { return bplg::min(i, frame.length(axis) - 1); };
  const auto at_on = [&](int axis, int i) {
    return VolumeAt<TableReader>{{}, {near(i, axis)}, {frame.length(axis)}};
  };
  const auto emit = [&](int item, const auto& y) {
    const auto place = place_of(item);
    if (place.item[1] < frame.length(1) && place.item[2] < frame.length(2)) frame.write(place, y);
  };
  const int first = row * T::rows * T::pitch + column;
  if constexpr (same<Second, void>) {
    const auto at = [&](int item) {
      auto place = place_of(item);
      place.item[1] = near(place.item[1], 1);
      place.item[2] = near(place.item[2], 2);
      return frame.at(place);
    };
    run_window<T::items>(
        frame.op(), TileTaps<In, Taps, T::item_step, decltype(at)>{frame.parameters, tile + first, at}, emit);
  } else {
    using Between = typename Frame::Out;
    auto* const between =
        reinterpret_cast<Between*>(shared_memory() + round_up(T::elements * sizeof(In), 16));
    const auto down_columns = [&](int r, int c) {
      const auto at = [&](int item) { return at_on(2, block.item[2] + r + item); };
      const bool outside =
          X::is_constant((block.item[1] + c) / T::channels - X::before, frame.input_length(1));
      run_window<T::items>(
          frame.op(),
          TileTaps<In, Taps, T::pitch, decltype(at)>{frame.parameters, tile + r * T::pitch + c, at},
          [&](int item, const Between& y) {
            between[(r + item) * T::pitch + c] = outside ? frame.constant(y, Second::word) : y;
          });
    };
    BPLG_UNROLL_BY(1)
    for (int i = static_cast<int>(thread_index()); i < T::down * T::pitch; i += T::threads)
      down_columns(i / T::pitch * T::rows, i % T::pitch);
    block_barrier();
    const auto at = [&](int item) { return at_on(1, place_of(item).item[1]); };
    run_window<T::items>(frame.parameters.template object<typename Second::Op>(Second::word + 1),
                         TileTaps<Between, typename Second::Taps, T::pitch, decltype(at)>{
                             frame.parameters, between + first, at},
                         emit);
  }
}

// The table has x, y and z for each tap.
template <class Frame, class X, class Y, class Z, class Offsets>
struct DirectTaps {
  static constexpr bool unrolled = false;

  Frame frame;
  typename Frame::Place output;

  BPLG_DEVICE int count() const { return Offsets::count(frame.parameters); }
  BPLG_DEVICE auto at(int /*item*/) const { return frame.at(output); }
  BPLG_DEVICE auto read(int /*item*/, int tap) const {
    auto place = output;
    bool outside = false;
    const auto move = [&](auto extension, int axis) {
      const int i =
          output.item[axis] + Offsets::offset(frame.parameters, 3 * tap + axis - 1) - extension.before;
      outside = outside || extension.is_constant(i, frame.input_length(axis));
      place.item[axis] = extension.inside(i, frame.input_length(axis));
    };
    move(X{}, 1);
    move(Y{}, 2);
    move(Z{}, 3);
    return frame.read_unless(outside, place);
  }
};

template <int WordCount, class Frame, int Threads, class X, class Y, class Z, class Offsets>
BPLG_KERNEL(Threads, 1)
void direct_window_kernel(const BPLG_GRID_CONSTANT Words<WordCount> words) {
  const Frame frame{{words.item}};
  const auto thread = Frame::template thread<Threads>();
  if (thread >= frame.threads()) return;
  const auto place = frame.place_of(thread);
  run_window<1>(frame.op(), DirectTaps<Frame, X, Y, Z, Offsets>{frame, place},
                [&](int /*item*/, const auto& y) { frame.write(place, y); });
}

}  // namespace bplg::detail::gpu
