// Between memory, where each lane's F scalars lie side by side, and F packs.
//
// Shuffles are cheap only within the 16-byte chunks of a register. So the chunks cross over on their way to
// or from memory, where that is nearly free, and small transpositions within chunks do the rest:
//
//   memory   a0 b0 a1 b1 | a2 b2 a3 b3 | a4 b4 a5 b5 | a6 b6 a7 b7
//   loaded   a0 b0 a1 b1 | a4 b4 a5 b5       a2 b2 a3 b3 | a6 b6 a7 b7
//   packs    a0 a1 a2 a3 | a4 a5 a6 a7       b0 b1 b2 b3 | b4 b5 b6 b7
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

struct __attribute__((may_alias)) Chunk {
  std::byte bytes[16];
};

// Chunk c comes from from + c · step.
template <class T, int W>
BPLG_FN Pack<T, W> load_chunks(const std::byte* from, Size step) {
  constexpr int chunks = sizeof(T) * W / 16;
  if constexpr (chunks == 1) {
    return Pack<T, W>::load(from);
#if BPLG_AVX_BY_HAND
  } else if constexpr (chunks == 2) {
    typename Pack<T, W>::Vector both;
    asm("vmovups %1, %x0\n\tvinsertf128 $1, %2, %0, %0"
        : "=x"(both)
        : "m"(*reinterpret_cast<const Chunk*>(from)), "m"(*reinterpret_cast<const Chunk*>(from + step)));
    return {FromVector{}, both};
#endif
  } else {
    return join(load_chunks<T, W / 2>(from, step), load_chunks<T, W / 2>(from + chunks / 2 * step, step));
  }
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

// One scalar from memory, in every lane.
template <class T, int W>
BPLG_FN Pack<T, W> load_repeated(const std::byte* from) {
  typedef T Scalar __attribute__((may_alias));  // NOLINT(modernize-use-using)
  const Scalar& scalar = *reinterpret_cast<const Scalar*>(from);
#if BPLG_AVX_BY_HAND
  if constexpr (sizeof(T) * W == 32) {
    typename Pack<T, W>::Vector all;
    if constexpr (sizeof(T) == 4) {
      asm("vbroadcastss %1, %0" : "=x"(all) : "m"(scalar));
    } else {
      asm("vbroadcastsd %1, %0" : "=x"(all) : "m"(scalar));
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

// Lane l of x[f] is scalar f at from + lane_order(l) · step.
template <bool Swapped = false, class T, int W, int F>
BPLG_FN void load_transposed(Pack<T, W> (&x)[F], const std::byte* from, Size step) {
  using Order = LaneOrder<W, Swapped>;
  constexpr int width = 16 / sizeof(T);
  if constexpr (F >= width && W % width == 0) {
    BPLG_UNROLL
    for (int next = 0; next < F; next += width) {
      const int f = next < F - width ? next : F - width;
      Pack<T, W> square[width];
      BPLG_UNROLL
      for (int l = 0; l < width; ++l)
        square[l] =
            load_chunks<T, W>(from + Order::lane(l) * step + f * sizeof(T), Order::lane(width) * step);
      transpose_chunks(square);
      BPLG_UNROLL
      for (int l = 0; l < width; ++l) x[f + l] = square[l];
    }
  } else {
    T scalars[F][W];
    for (int l = 0; l < W; ++l) {
      BPLG_UNROLL
      for (int f = 0; f < F; ++f)
        __builtin_memcpy(&scalars[f][l], from + Order::lane(l) * step + f * sizeof(T), sizeof(T));
    }
    BPLG_UNROLL
    for (int f = 0; f < F; ++f) x[f] = Pack<T, W>::load(scalars[f]);
  }
}

template <bool Swapped = false, class T, int W, int F>
BPLG_FN void store_transposed(const Pack<T, W> (&x)[F], std::byte* to, Size step) {
  using Order = LaneOrder<W, Swapped>;
  constexpr int width = 16 / sizeof(T);
  if constexpr (F >= width && W % width == 0) {
    BPLG_UNROLL
    for (int next = 0; next < F; next += width) {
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

// How the lanes of packs follow W adjacent records: upwards from the first or downwards, and in order or
// swapped. With swapped lanes, pairs in 32-byte packs need no chunk to cross.
template <int Direction, bool Swapped>
struct Walk {
  static constexpr int direction = Direction;
  static constexpr bool swapped = Swapped;

  // A lane's record, counting from the lowest in memory. It is its own inverse.
  static constexpr int record(int lane, int lanes) {
    const int position = lane_order(lane, lanes, Swapped);
    return Direction > 0 ? position : lanes - 1 - position;
  }
};

// Field `Field` of W records of F fields.
template <int W, int F, int Field, class Way>
struct Unzipping {
  static constexpr int lane(int l) { return Way::record(l, W) * F + Field; }
};

// The inverse for two fields: one half of the records.
template <int W, int Half, class Way>
struct Zipping {
  static constexpr int lane(int l) { return l % 2 * W + Way::record(Half * W / 2 + l / 2, W); }
};

template <int W>
struct ReversingPairs {
  static constexpr int lane(int l) { return W - 2 - l / 2 * 2 + l % 2; }
};

template <class Way, class T, int W>
BPLG_FN Pack<T, W> pairs_in_order(const Pack<T, W>& x) {
  if constexpr (Way::direction > 0) {
    return x;
  } else if constexpr (sizeof(T) == 4) {
    const auto pairs = reinterpret<Pack<double, W / 2>>(x);
    return reinterpret<Pack<T, W>>(
        shuffle<Unzipping<W / 2, 1, 0, Walk<-1, false>>>(pairs, pairs, IndicesTo<W / 2>{}));
  } else {
    return shuffle<ReversingPairs<W>>(x, x, IndicesTo<W>{});
  }
}

// Lane l of x has the record of F scalars at first + direction · lane_order(l) · F · sizeof(T).
template <class Way, class T, int W, int F>
BPLG_FN void load_records(Pack<T, W> (&x)[F], const std::byte* first) {
  using P = Pack<T, W>;
  constexpr int direction = Way::direction;
  constexpr Size record = F * sizeof(T);
  [[maybe_unused]] const std::byte* const lowest = direction > 0 ? first : first - (W - 1) * record;
  if constexpr (F == 1) {
    x[0] = P::load(lowest);
    x[0] = shuffle<Unzipping<W, 1, 0, Way>>(x[0], x[0], IndicesTo<W>{});
  } else if constexpr (F == 2 && sizeof(P) != 32) {
    // Only AVX2 lacks a shuffle of any lanes from two registers.
    const P low = P::load(lowest);
    const P high = P::load(lowest + sizeof(P));
    x[0] = shuffle<Unzipping<W, 2, 0, Way>>(low, high, IndicesTo<W>{});
    x[1] = shuffle<Unzipping<W, 2, 1, Way>>(low, high, IndicesTo<W>{});
  } else if constexpr (F == 2 && Way::swapped) {
    const P near = pairs_in_order<Way>(P::load(lowest + (direction > 0 ? 0 : sizeof(P))));
    const P far = pairs_in_order<Way>(P::load(lowest + (direction > 0 ? sizeof(P) : 0)));
    if constexpr (W == 8) {
      x[0] = in_chunks<0, 2, 4, 6>(near, far);
      x[1] = in_chunks<1, 3, 5, 7>(near, far);
    } else {
      x[0] = in_chunks<0, 2>(near, far);
      x[1] = in_chunks<1, 3>(near, far);
    }
  } else if constexpr (record == 8) {
    constexpr int near = direction > 0 ? 0 : 2;  // the lane of a chunk's first record
    constexpr int far = 2 - near;
    const std::byte* const chunk = first - near * sizeof(T);
    const P a = load_chunks<T, W>(chunk, direction * 32);
    const P b = load_chunks<T, W>(chunk + direction * 16, direction * 32);
    x[0] = in_chunks<near, far, near + 4, far + 4>(a, b);
    x[1] = in_chunks<near + 1, far + 1, near + 5, far + 5>(a, b);
  } else {
    load_transposed<Way::swapped>(x, first, direction * record);
  }
}

template <class Way, class T, int W, int F>
BPLG_FN void store_records(const Pack<T, W> (&x)[F], std::byte* first) {
  using P = Pack<T, W>;
  constexpr int direction = Way::direction;
  constexpr Size record = F * sizeof(T);
  [[maybe_unused]] std::byte* const lowest = direction > 0 ? first : first - (W - 1) * record;
  if constexpr (F == 1) {
    shuffle<Unzipping<W, 1, 0, Way>>(x[0], x[0], IndicesTo<W>{}).store(lowest);
  } else if constexpr (F == 2 && sizeof(P) != 32) {
    shuffle<Zipping<W, 0, Way>>(x[0], x[1], IndicesTo<W>{}).store(lowest);
    shuffle<Zipping<W, 1, Way>>(x[0], x[1], IndicesTo<W>{}).store(lowest + sizeof(P));
  } else if constexpr (F == 2 && Way::swapped) {
    std::byte* const near = lowest + (direction > 0 ? 0 : sizeof(P));
    std::byte* const far = lowest + (direction > 0 ? sizeof(P) : 0);
    if constexpr (W == 8) {
      pairs_in_order<Way>(in_chunks<0, 4, 1, 5>(x[0], x[1])).store(near);
      pairs_in_order<Way>(in_chunks<2, 6, 3, 7>(x[0], x[1])).store(far);
    } else {
      pairs_in_order<Way>(in_chunks<0, 2>(x[0], x[1])).store(near);
      pairs_in_order<Way>(in_chunks<1, 3>(x[0], x[1])).store(far);
    }
  } else if constexpr (record == 8 && direction > 0) {
    store_chunks(in_chunks<0, 4, 1, 5>(x[0], x[1]), first, 32);
    store_chunks(in_chunks<2, 6, 3, 7>(x[0], x[1]), first + 16, 32);
  } else if constexpr (record == 8) {
    const P a = in_chunks<0, 4, 1, 5>(x[0], x[1]);
    const P b = in_chunks<2, 6, 3, 7>(x[0], x[1]);
    store_chunks(in_chunks<2, 3, 0, 1>(a, a), lowest + 48, -32);
    store_chunks(in_chunks<2, 3, 0, 1>(b, b), lowest + 32, -32);
  } else {
    store_transposed<Way::swapped>(x, first, direction * record);
  }
}

}  // namespace bplg::detail::cpu
