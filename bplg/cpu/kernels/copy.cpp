#include <bplg/cpu/kernels/copy.hpp>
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
    using T = Conditional<Each == 4, float, double>;
    constexpr int lanes = Side * Each / sizeof(T);
    const std::byte* const from = copy.from.data + row * Each + line * copy.from.tile;
    std::byte* const to = copy.to.data + row * copy.to.row + line * Each;
    Pack<T, lanes> x[Side];
    if constexpr (Each == 16 && Side == 4) {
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
  if constexpr (builds_avx512) {
    if (isa == Isa::avx512 && shorter_bytes >= 64)
      return Target<Isa::avx512>::run<Transposition<Bytes>>(&oriented);
  }
  if constexpr (has_wide_sets) {
    if (isa != Isa::baseline && shorter_bytes >= 32)
      return Target<Isa::avx2>::run<Transposition<Bytes>>(&oriented);
  }
  Target<Isa::baseline>::run<Transposition<Bytes>>(&oriented);
}

template <class From, class To>
void convert_values(const Copy& copy) {
  in_best_order(copy).each([](const std::byte* from, std::byte* to) {
    *reinterpret_cast<To*>(to) = To(*reinterpret_cast<const From*>(from));
  });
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

void widen_values(ElementType type, const Plane& from, const Plane& to, Size rows, Size lines) {
  (type == ElementType::float16 ? convert_values<Half, float>
                                : convert_values<BFloat16, float>)({from, to, rows, lines});
}

void narrow_values(ElementType type, const Plane& from, const Plane& to, Size rows, Size lines) {
  (type == ElementType::float16 ? convert_values<float, Half>
                                : convert_values<float, BFloat16>)({from, to, rows, lines});
}

}  // namespace bplg::detail::cpu
