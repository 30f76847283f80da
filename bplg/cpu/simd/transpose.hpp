// Transposes of packs, in registers and on their way to or from memory.
//
// Shuffles are cheap only within the 16-byte chunks of a register. So the chunks cross over as they are
// loaded or stored, and small transpositions within chunks do the rest.
//
// Only bits move, so float and double stand for every type of their size. No pack here may be wider than a
// register of the loop that it is inlined into.
#pragma once

#include <bplg/core/ramp.hpp>

#include <cstddef>

namespace bplg::detail::cpu {

// GCC folds no load or store into these shuffles by itself, and shuffle units are what the loops run out of.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define BPLG_AVX_BY_HAND 1
#else
#define BPLG_AVX_BY_HAND 0
#endif

// A file that compiles AVX-512's packs for AVX2, as tests do, must define one of these two.
#if BPLG_AVX_BY_HAND && !defined(BPLG_EMULATE_AVX512) && !defined(BPLG_EMULATE_SOME_AVX512)
#define BPLG_AVX512_BY_HAND 1
#else
#define BPLG_AVX512_BY_HAND 0
#endif

struct __attribute__((may_alias)) Chunk {
  std::byte bytes[16];
};
struct __attribute__((may_alias)) TwoChunks {
  std::byte bytes[32];
};

// Chunk c comes from chunk(First + c).
template <class T, int W, int First = 0, class Where>
BPLG_FN Pack<T, W> load_chunks(const Where& chunk) {
  constexpr int chunks = sizeof(T) * W / 16;
  if constexpr (chunks == 1) {
    return Pack<T, W>::load(chunk(First));
#if BPLG_AVX_BY_HAND
  } else if constexpr (chunks == 2) {
    typename Pack<T, W>::Vector both;
    asm("vmovups %1, %x0\n\tvinsertf128 $1, %2, %0, %0"
        : "=x"(both)
        : "m"(*reinterpret_cast<const Chunk*>(chunk(First))),
          "m"(*reinterpret_cast<const Chunk*>(chunk(First + 1))));
    return {FromVector{}, both};
#endif
  } else {
    return join(load_chunks<T, W / 2, First>(chunk), load_chunks<T, W / 2, First + chunks / 2>(chunk));
  }
}

// Chunk c comes from from + c · step.
template <class T, int W>
BPLG_FN Pack<T, W> load_chunks(const std::byte* from, Size step) {
  return load_chunks<T, W>([&](int c) BPLG_INLINE { return from + c * step; });
}

template <class T, int W>
BPLG_FN void store_chunks(const Pack<T, W>& x, std::byte* to, Size step) {
  constexpr int chunks = sizeof(T) * W / 16;
  if constexpr (chunks == 1) {
    x.store(to);
#if BPLG_AVX_BY_HAND
  } else if constexpr (chunks == 2) {
    asm("vmovups %x2, %0\n\tvextractf128 $1, %2, %1"
        : "=m"(*reinterpret_cast<Chunk*>(to)), "=m"(*reinterpret_cast<Chunk*>(to + step))
        : "x"(x.v));
#endif
  } else {
    store_chunks(half_of<0>(x), to, step);
    store_chunks(half_of<1>(x), to + chunks / 2 * step, step);
  }
}

// The even or the odd chunks of two packs, whose chunks have `Width` lanes.
template <int Width, int Parity>
struct EveryOtherChunk {
  static constexpr int lane(int l) { return (l / Width * 2 + Parity) * Width + l % Width; }
};

// The inverse, for packs of four chunks: one half of the chunks.
template <int W, int Half>
struct ChunksInTurn {
  static constexpr int lane(int l) {
    const int chunk = l / (W / 4);
    return chunk % 2 * W + (2 * Half + chunk / 2) * (W / 4) + l % (W / 4);
  }
};

template <class T, int W>
BPLG_FN Pack<T, W> load_halves(const std::byte* low, const std::byte* high) {
#if BPLG_AVX512_BY_HAND
  typename Pack<T, W>::Vector both;
  asm("vmovups %1, %t0\n\tvinsertf64x4 $1, %2, %0, %0"
      : "=v"(both)
      : "m"(*reinterpret_cast<const TwoChunks*>(low)), "m"(*reinterpret_cast<const TwoChunks*>(high)));
  return {FromVector{}, both};
#else
  return join(Pack<T, W / 2>::load(low), Pack<T, W / 2>::load(high));
#endif
}

template <class T, int W>
BPLG_FN void store_halves(const Pack<T, W>& x, std::byte* low, std::byte* high) {
#if BPLG_AVX512_BY_HAND
  asm("vmovups %t2, %0\n\tvextractf64x4 $1, %2, %1"
      : "=m"(*reinterpret_cast<TwoChunks*>(low)), "=m"(*reinterpret_cast<TwoChunks*>(high))
      : "v"(x.v));
#else
  half_of<0>(x).store(low);
  half_of<1>(x).store(high);
#endif
}

// Each chunk and the one after it. Packs of 64 bytes then need half as many loads.
template <class T, int W, class Where>
BPLG_FN void load_chunk_pairs(Pack<T, W>& first, Pack<T, W>& second, const Where& chunk) {
  const Pack<T, W> a = load_halves<T, W>(chunk(0), chunk(1));
  const Pack<T, W> b = load_halves<T, W>(chunk(2), chunk(3));
  first = shuffle<EveryOtherChunk<W / 4, 0>>(a, b, IndicesTo<W>{});
  second = shuffle<EveryOtherChunk<W / 4, 1>>(a, b, IndicesTo<W>{});
}

template <class T, int W>
BPLG_FN void store_chunk_pairs(const Pack<T, W>& first, const Pack<T, W>& second, std::byte* to, Size step) {
  store_halves(shuffle<ChunksInTurn<W, 0>>(first, second, IndicesTo<W>{}), to, to + step);
  store_halves(shuffle<ChunksInTurn<W, 1>>(first, second, IndicesTo<W>{}), to + 2 * step, to + 3 * step);
}

// One scalar from memory, in every lane.
template <class T, int W>
BPLG_FN Pack<T, W> load_repeated(const std::byte* from) {
  typedef T Scalar __attribute__((may_alias));  // NOLINT(modernize-use-using)
  const Scalar& scalar = *reinterpret_cast<const Scalar*>(from);
#if BPLG_AVX_BY_HAND
  if constexpr (sizeof(T) * W == 32 || (sizeof(T) * W == 64 && BPLG_AVX512_BY_HAND)) {
    typename Pack<T, W>::Vector all;
    if constexpr (sizeof(T) == 4) {
      asm("vbroadcastss %1, %0" : "=v"(all) : "m"(scalar));
    } else {
      asm("vbroadcastsd %1, %0" : "=v"(all) : "m"(scalar));
    }
    return {FromVector{}, all};
  }
#endif
  return static_cast<T>(scalar);
}

// Each chunk of the result takes the listed lanes from that chunk of a followed by that chunk of b.
template <int W, int... Pattern>
struct InChunks {
  static constexpr int lane(int l) {
    constexpr int width = sizeof...(Pattern);
    constexpr int pattern[] = {Pattern...};
    return pattern[l % width] / width * W + l / width * width + pattern[l % width] % width;
  }
};

template <int... Pattern, class T, int W>
BPLG_FN Pack<T, W> in_chunks(const Pack<T, W>& a, const Pack<T, W>& b) {
  return shuffle<InChunks<W, Pattern...>>(a, b, IndicesTo<W>{});
}

template <class T, int W>
BPLG_FN void transpose_chunks(Pack<T, W> (&x)[2]) {
  const Pack<T, W> low = in_chunks<0, 2>(x[0], x[1]);
  x[1] = in_chunks<1, 3>(x[0], x[1]);
  x[0] = low;
}

template <class T, int W>
BPLG_FN void transpose_chunks(Pack<T, W> (&x)[4]) {
  const Pack<T, W> low01 = in_chunks<0, 4, 1, 5>(x[0], x[1]);
  const Pack<T, W> high01 = in_chunks<2, 6, 3, 7>(x[0], x[1]);
  const Pack<T, W> low23 = in_chunks<0, 4, 1, 5>(x[2], x[3]);
  const Pack<T, W> high23 = in_chunks<2, 6, 3, 7>(x[2], x[3]);
  x[0] = in_chunks<0, 1, 4, 5>(low01, low23);
  x[1] = in_chunks<2, 3, 6, 7>(low01, low23);
  x[2] = in_chunks<0, 1, 4, 5>(high01, high23);
  x[3] = in_chunks<2, 3, 6, 7>(high01, high23);
}

// Lane l of x[f] trades places with lane f of x[l].
template <class T, int W>
BPLG_FN void transpose(Pack<T, W> (&x)[W]) {
  constexpr int width = 16 / sizeof(T);
  BPLG_UNROLL
  for (int first = 0; first < W; first += width) {
    Pack<T, W> square[width];
    BPLG_UNROLL
    for (int l = 0; l < width; ++l) square[l] = x[first + l];
    transpose_chunks(square);
    BPLG_UNROLL
    for (int l = 0; l < width; ++l) x[first + l] = square[l];
  }
  BPLG_UNROLL
  for (int done = width; done < W; done *= 2) {
    Pack<T, W> next[W];
    BPLG_UNROLL
    for (int i = 0; i < W / 2; ++i) {
      const int a = i / width * 2 * width + i % width;
      next[i] = shuffle<EveryOtherChunk<width, 0>>(x[a], x[a + width], IndicesTo<W>{});
      next[i + W / 2] = shuffle<EveryOtherChunk<width, 1>>(x[a], x[a + width], IndicesTo<W>{});
    }
    BPLG_UNROLL
    for (int i = 0; i < W; ++i) x[i] = next[i];
  }
}

// Lane l of x[f] is scalar f at row(lane_order(l)).
template <bool Swapped = false, class T, int W, int F, class Where>
BPLG_FN void load_transposed(Pack<T, W> (&x)[F], const Where& row) {
  using Order = LaneOrder<W, Swapped>;
  constexpr int width = 16 / sizeof(T);
  [[maybe_unused]] const auto chunks = [&](int l, int f) BPLG_INLINE {
    return [&row, l, f](int c) BPLG_INLINE { return row(Order::lane(l + c * width)) + f * sizeof(T); };
  };
  if constexpr (F >= width && W % width == 0) {
    constexpr int paired = sizeof(T) * W == 64 ? F / (2 * width) * (2 * width) : 0;
    if constexpr (paired > 0) {
      BPLG_UNROLL
      for (int f = 0; f < paired; f += 2 * width) {
        Pack<T, W> squares[2][width];
        BPLG_UNROLL
        for (int l = 0; l < width; ++l) load_chunk_pairs(squares[0][l], squares[1][l], chunks(l, f));
        transpose_chunks(squares[0]);
        transpose_chunks(squares[1]);
        BPLG_UNROLL
        for (int l = 0; l < 2 * width; ++l) x[f + l] = squares[l / width][l % width];
      }
    }
    BPLG_UNROLL
    for (int next = paired; next < F; next += width) {
      const int f = next < F - width ? next : F - width;
      Pack<T, W> square[width];
      BPLG_UNROLL
      for (int l = 0; l < width; ++l) square[l] = load_chunks<T, W>(chunks(l, f));
      transpose_chunks(square);
      BPLG_UNROLL
      for (int l = 0; l < width; ++l) x[f + l] = square[l];
    }
  } else {
    T scalars[F][W];
    for (int l = 0; l < W; ++l) {
      BPLG_UNROLL
      for (int f = 0; f < F; ++f)
        __builtin_memcpy(&scalars[f][l], row(Order::lane(l)) + f * sizeof(T), sizeof(T));
    }
    BPLG_UNROLL
    for (int f = 0; f < F; ++f) x[f] = Pack<T, W>::load(scalars[f]);
  }
}

// The rows are `step` apart.
template <bool Swapped = false, class T, int W, int F>
BPLG_FN void load_transposed(Pack<T, W> (&x)[F], const std::byte* from, Size step) {
  load_transposed<Swapped>(x, [&](int l) BPLG_INLINE { return from + l * step; });
}

template <bool Swapped = false, class T, int W, int F>
BPLG_FN void store_transposed(const Pack<T, W> (&x)[F], std::byte* to, Size step) {
  using Order = LaneOrder<W, Swapped>;
  constexpr int width = 16 / sizeof(T);
  if constexpr (F >= width && W % width == 0) {
    constexpr int paired = sizeof(T) * W == 64 ? F / (2 * width) * (2 * width) : 0;
    if constexpr (paired > 0) {
      BPLG_UNROLL
      for (int f = 0; f < paired; f += 2 * width) {
        Pack<T, W> squares[2][width];
        BPLG_UNROLL
        for (int l = 0; l < 2 * width; ++l) squares[l / width][l % width] = x[f + l];
        transpose_chunks(squares[0]);
        transpose_chunks(squares[1]);
        BPLG_UNROLL
        for (int l = 0; l < width; ++l)
          store_chunk_pairs(squares[0][l], squares[1][l], to + l * step + f * sizeof(T), width * step);
      }
    }
    BPLG_UNROLL
    for (int next = paired; next < F; next += width) {
      const int f = next < F - width ? next : F - width;
      Pack<T, W> square[width];
      BPLG_UNROLL
      for (int l = 0; l < width; ++l) square[l] = x[f + l];
      transpose_chunks(square);
      BPLG_UNROLL
      for (int l = 0; l < width; ++l)
        store_chunks(square[l], to + Order::lane(l) * step + f * sizeof(T), Order::lane(width) * step);
    }
  } else {
    T scalars[F][W];
    BPLG_UNROLL
    for (int f = 0; f < F; ++f) x[f].store(scalars[f]);
    for (int l = 0; l < W; ++l) {
      BPLG_UNROLL
      for (int f = 0; f < F; ++f)
        __builtin_memcpy(to + Order::lane(l) * step + f * sizeof(T), &scalars[f][l], sizeof(T));
    }
  }
}

}  // namespace bplg::detail::cpu
