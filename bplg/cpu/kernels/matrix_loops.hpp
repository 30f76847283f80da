// The loop of a product with a matrix. See matrix.hpp.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/cpu/simd/isa.hpp>

#include <algorithm>

namespace bplg::detail::cpu {

// A line's sums stay in registers until all its inputs are read, so it may be overwritten.
inline constexpr int most_matrix_packs = 12;

// Strides and offsets are in bytes.
struct Product {
  const std::byte* rows;  // for each input, a pack for each pack of a line's output
  const Size* inputs;     // where in a line they lie
  Size input_count;
  Size last_pack;  // it steps back to end with the line
  Size from_line, to_line;
};

using ProductLoop = void (*)(const Product*, const std::byte* from, std::byte* to, Size lines);

template <class T, int PackBytes, int Packs>
struct ProductOf {
  using P = Pack<T, PackBytes / sizeof(T)>;

  template <int Bytes>
  static BPLG_FN void run(const Product* given, const std::byte* from, std::byte* to, Size lines) {
    // Several lines share the loads of a row, and hide the latency of each other's sums. The row takes one
    // register, and a line one for each sum and one for its input.
    constexpr int registers = PackBytes == 64 ? 32 : 16;
    constexpr int together = std::min(4, (registers - 1) / (Packs + 1));
    const Product product = *given;
    for (; lines >= together; lines -= together) take<together>(product, from, to);
    if constexpr (together > 1) {
      for (; lines > 0; --lines) take<1>(product, from, to);
    }
  }

  template <int Lines>
  static BPLG_FN void take(const Product& product, const std::byte*& from, std::byte*& to) {
    P sums[Lines * Packs];
    BPLG_UNROLL
    for (P& sum : sums) sum = P(T{0});
    const std::byte* row = product.rows;
    for (Size j = 0; j < product.input_count; ++j, row += Size{Packs} * PackBytes) {
      T x[Lines];
      BPLG_UNROLL
      for (int line = 0; line < Lines; ++line)
        x[line] = *reinterpret_cast<const T*>(from + line * product.from_line + product.inputs[j]);
      BPLG_UNROLL
      for (int p = 0; p < Packs; ++p) {
        const P entries = P::load(row + Size{p} * PackBytes);
        BPLG_UNROLL
        for (int line = 0; line < Lines; ++line) sums[line * Packs + p].v += entries.v * x[line];
      }
    }
    BPLG_UNROLL
    for (int line = 0; line < Lines; ++line) {
      BPLG_UNROLL
      for (int p = 0; p < Packs; ++p)
        sums[line * Packs + p].store(to + (p + 1 < Packs ? Size{p} * PackBytes : product.last_pack));
      from += product.from_line;
      to += product.to_line;
    }
  }
};

}  // namespace bplg::detail::cpu
