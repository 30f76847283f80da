#include <bplg/cpu/kernels/copy.hpp>
#include <bplg/cpu/simd/casts.hpp>
#include <bplg/cpu/simd/transpose.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace bplg::detail::cpu {
namespace {

struct Copy {
  Plane from, to;
  Size rows, lines;

  // The same copy, with the two directions renamed.
  Copy flipped() const { return {{from.data, from.tile, from.row}, {to.data, to.tile, to.row}, lines, rows}; }

  template <class Move>
  BPLG_FN void each(const Move& move) const {
    const Copy c = *this;
    for (Size line = 0; line < c.lines; ++line) {
      const std::byte* source = c.from.data + line * c.from.tile;
      std::byte* target = c.to.data + line * c.to.tile;
      for (Size row = 0; row < c.rows; ++row) move(source + row * c.from.row, target + row * c.to.row);
    }
  }
};

// The inner loop should be the one with the shorter strides, unless it would be over almost nothing.
Copy in_best_order(const Copy& copy) {
  constexpr Size few = 4;
  if (copy.rows < few || copy.lines < few) return copy.rows >= copy.lines ? copy : copy.flipped();
  const Size along = std::max(std::abs(copy.from.row), std::abs(copy.to.row));
  const Size across = std::max(std::abs(copy.from.tile), std::abs(copy.to.tile));
  return along <= across ? copy : copy.flipped();
}

template <int Bytes>
void copy_singly(const Copy& copy) {
  in_best_order(copy).each([](const std::byte* from, std::byte* to) { std::memcpy(to, from, Bytes); });
}

template <int W, int Half>
struct Zipped {
  static constexpr int lane(int l) { return l % 2 * W + Half * W / 2 + l / 2; }
};

// A perfect shuffle of all W² values turns the bits of their index by one, so log W of them transpose.
template <class T, int W>
BPLG_FN void transpose_by_zips(Pack<T, W> (&x)[W]) {
  BPLG_UNROLL
  for (int turned = 1; turned < W; turned *= 2) {
    Pack<T, W> y[W];
    BPLG_UNROLL
    for (int i = 0; i < W / 2; ++i) {
      y[2 * i] = shuffle<Zipped<W, 0>>(x[i], x[i + W / 2], IndicesTo<W>{});
      y[2 * i + 1] = shuffle<Zipped<W, 1>>(x[i], x[i + W / 2], IndicesTo<W>{});
    }
    BPLG_UNROLL
    for (int i = 0; i < W; ++i) x[i] = y[i];
  }
}

// Values of `Each` bytes, by W × W transposes. `from` is contiguous along its rows, and `to` across its
// lines. The last one of each direction steps back to end with it.
template <int Each>
struct Transposition {
  template <int Bytes>
  static BPLG_FN void run(const Copy* given) {
    constexpr int side = Bytes / Each;
    const Copy copy = *given;
    const auto each_start = [](Size count, const auto& take) BPLG_INLINE {
      for (Size i = 0; i < count; i += side) take(std::min(i, count - side));
    };
    // The longer direction goes outside, so that each array is passed over once.
    if (copy.rows >= copy.lines) {
      each_start(copy.rows, [&](Size row) BPLG_INLINE {
        each_start(copy.lines, [&](Size line) BPLG_INLINE { transpose<side>(copy, row, line); });
      });
    } else {
      each_start(copy.lines, [&](Size line) BPLG_INLINE {
        each_start(copy.rows, [&](Size row) BPLG_INLINE { transpose<side>(copy, row, line); });
      });
    }
  }

  template <int Side>
  static BPLG_FN void transpose(const Copy& copy, Size row, Size line) {
    using T = Conditional < Each<4, SignedOf<Each>, Conditional<Each == 4, float, double>>;
    constexpr int lanes = Side * Each / sizeof(T);
    const std::byte* const from = copy.from.data + row * Each + line * copy.from.tile;
    std::byte* const to = copy.to.data + row * copy.to.row + line * Each;
    Pack<T, lanes> x[Side];
    if constexpr (Each < 4) {
      BPLG_UNROLL
      for (int i = 0; i < Side; ++i) x[i] = Pack<T, lanes>::load(from + i * copy.from.tile);
      transpose_by_zips(x);
    } else if constexpr (Each == 16 && Side == 4) {
      BPLG_UNROLL
      for (int i = 0; i < Side; i += 2)
        load_chunk_pairs(x[i], x[i + 1],
                         [&](int c) BPLG_INLINE { return from + i * Each + c * copy.from.tile; });
    } else if constexpr (Each == 16) {
      BPLG_UNROLL
      for (int i = 0; i < Side; ++i) x[i] = load_chunks<T, lanes>(from + i * Each, copy.from.tile);
    } else {
      load_transposed(x, from, copy.from.tile);
    }
    BPLG_UNROLL
    for (int i = 0; i < Side; ++i) x[i].store(to + i * copy.to.row);
  }
};

template <int Bytes>
void copy_sized(Isa isa, const Copy& copy) {
  const bool rows_to_lines = copy.from.row == Bytes && copy.to.tile == Bytes;
  const bool lines_to_rows = copy.from.tile == Bytes && copy.to.row == Bytes;
  const Size shorter_bytes = std::min(copy.rows, copy.lines) * Bytes;
  if ((!rows_to_lines && !lines_to_rows) || shorter_bytes < 16) return copy_singly<Bytes>(copy);
  const Copy oriented = rows_to_lines ? copy : copy.flipped();
  if constexpr (builds_avx512 && Bytes >= 4) {
    if (isa == Isa::avx512 && shorter_bytes >= 64)
      return Target<Isa::avx512>::run<Transposition<Bytes>>(&oriented);
  }
  if constexpr (has_wide_sets && Bytes >= 4) {
    if (isa != Isa::baseline && shorter_bytes >= 32)
      return Target<Isa::avx2>::run<Transposition<Bytes>>(&oriented);
  }
  Target<Isa::baseline>::run<Transposition<Bytes>>(&oriented);
}

// Between 16-bit floats and floats, either way.
struct Cast {
  CastLoop loop;
  int parts;     // of a value
  int from, to;  // the bytes of a value

  // Both planes are contiguous along their rows.
  void operator()(Copy copy) const {
    if (copy.from.tile == copy.rows * from && copy.to.tile == copy.rows * to)
      copy.rows *= std::exchange(copy.lines, 1);
    for (Size line = 0; line < copy.lines; ++line)
      loop(copy.from.moved(0, line).data, copy.to.moved(0, line).data, copy.rows * parts);
  }
};

// Casts take contiguous values. A side that has other strides goes through a tile on the stack.
void cast_values(Isa isa, const Cast& cast, Copy copy) {
  constexpr Size tile_bytes = 4 << 10, tile_lines = 16;  // as many lines as a transpose takes at once
  if (copy.rows <= 0 || copy.lines <= 0) return;
  const Plane halves = cast.from < cast.to ? copy.from : copy.to;
  if (copy.rows == 1 || (copy.lines > 1 && std::abs(halves.tile) < std::abs(halves.row) && halves.tile != 0))
    copy = copy.flipped();
  // Short rows are better cast as one.
  const auto suits = [&](const Plane& plane, int bytes) {
    return plane.row == bytes && (copy.rows * cast.parts >= widest_cast || plane.tile == copy.rows * bytes);
  };
  const bool gathers = !suits(copy.from, cast.from), scatters = !suits(copy.to, cast.to);
  if (!gathers && !scatters) return cast(copy);

  alignas(cache_line_bytes) std::byte before[tile_bytes], after[tile_bytes];
  const Size values = tile_bytes / std::max(cast.from, cast.to);
  const Size most_rows = std::min(copy.rows, values / std::min(copy.lines, tile_lines));
  const Size most_lines = values / most_rows;
  for (Size line = 0; line < copy.lines; line += most_lines) {
    for (Size row = 0; row < copy.rows; row += most_rows) {
      const Size rows = std::min(most_rows, copy.rows - row), lines = std::min(most_lines, copy.lines - line);
      const Plane from = copy.from.moved(row, line), to = copy.to.moved(row, line);
      const Copy tile{gathers ? Plane{before, cast.from, rows * cast.from} : from,
                      scatters ? Plane{after, cast.to, rows * cast.to} : to, rows, lines};
      if (gathers) copy_values(isa, from, tile.from, rows, lines, cast.from);
      cast(tile);
      if (scatters) copy_values(isa, tile.to, to, rows, lines, cast.to);
    }
  }
}

}  // namespace

void copy_values(Isa isa, Plane from, Plane to, Size rows, Size lines, int bytes) {
  if (rows <= 0 || lines <= 0) return;
  Copy copy{from, to, rows, lines};
  if (from.tile == bytes && to.tile == bytes && lines > 1) copy = copy.flipped();
  if (copy.from.row == bytes && copy.to.row == bytes) {
    for (Size line = 0; line < copy.lines; ++line)
      std::memmove(copy.to.data + line * copy.to.tile, copy.from.data + line * copy.from.tile,
                   copy.rows * bytes);
  } else if (bytes == 1) {
    copy_sized<1>(isa, copy);
  } else if (bytes == 2) {
    copy_sized<2>(isa, copy);
  } else if (bytes == 4) {
    copy_sized<4>(isa, copy);
  } else if (bytes == 8) {
    copy_sized<8>(isa, copy);
  } else if (bytes == 16) {
    copy_sized<16>(isa, copy);
  } else {
    in_best_order(copy).each(
        [&](const std::byte* source, std::byte* target) { std::memcpy(target, source, bytes); });
  }
}

void fill_values(const std::byte* value, Plane to, Size rows, Size lines, int bytes) {
  if (rows <= 0 || lines <= 0) return;
  if (value != nullptr)
    return copy_values(Isa::baseline, {const_cast<std::byte*>(value), 0, 0}, to, rows, lines, bytes);
  if (to.row != bytes) {
    std::swap(to.row, to.tile);
    std::swap(rows, lines);
  }
  // One of the two directions is contiguous in every plane that a loop can use.
  if (to.tile == rows * bytes) rows *= std::exchange(lines, 1);
  for (Size line = 0; line < lines; ++line) std::memset(to.data + line * to.tile, 0, rows * bytes);
}

void repeat_last_line(const Plane& plane, Size rows, Size lines, Size padded, int bytes) {
  const Plane last{plane.moved(0, lines - 1).data, plane.row, 0};
  copy_values(Isa::baseline, last, plane.moved(0, lines), rows, padded - lines, bytes);
}

void load_values(Isa isa, ElementType type, const Plane& from, const Plane& to, Size rows, Size lines) {
  const int bytes = size_of(type);
  if (!holds_halves(type)) return copy_values(isa, from, to, rows, lines, bytes);
  cast_values(isa, {widening_loop(isa, part_type(type)), bytes / 2, bytes, 2 * bytes},
              {from, to, rows, lines});
}

void store_values(Isa isa, ElementType type, const Plane& from, const Plane& to, Size rows, Size lines) {
  const int bytes = size_of(type);
  if (!holds_halves(type)) return copy_values(isa, from, to, rows, lines, bytes);
  cast_values(isa, {rounding_loop(isa, part_type(type)), bytes / 2, 2 * bytes, bytes},
              {from, to, rows, lines});
}

}  // namespace bplg::detail::cpu
