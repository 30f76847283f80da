// Between memory, where each lane's F scalars lie side by side, and F packs.
//
// AVX2 moves whole chunks as it loads, and then shuffles within them:
//
//   memory   a0 b0 a1 b1 | a2 b2 a3 b3 | a4 b4 a5 b5 | a6 b6 a7 b7
//   loaded   a0 b0 a1 b1 | a4 b4 a5 b5       a2 b2 a3 b3 | a6 b6 a7 b7
//   packs    a0 a1 a2 a3 | a4 a5 a6 a7       b0 b1 b2 b3 | b4 b5 b6 b7
#pragma once

#include <bplg/cpu/simd/transpose.hpp>

namespace bplg::detail::cpu {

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
  } else if constexpr (F == 4 && sizeof(P) == 64) {
    // The even and the odd scalars, twice over.
    BPLG_UNROLL
    for (int half = 0; half < 2; ++half) {
      P parities[2];
      load_records<Walk<1, false>>(parities, lowest + 2 * sizeof(P) * half);
      x[2 * half] = parities[0];
      x[2 * half + 1] = parities[1];
    }
    BPLG_UNROLL
    for (int f = 0; f < 2; ++f) {
      const P low = x[f];
      x[f] = shuffle<Unzipping<W, 2, 0, Way>>(low, x[f + 2], IndicesTo<W>{});
      x[f + 2] = shuffle<Unzipping<W, 2, 1, Way>>(low, x[f + 2], IndicesTo<W>{});
    }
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
  } else if constexpr (F == 4 && sizeof(P) == 64) {
    const P low[] = {shuffle<Zipping<W, 0, Way>>(x[0], x[2], IndicesTo<W>{}),
                     shuffle<Zipping<W, 0, Way>>(x[1], x[3], IndicesTo<W>{})};
    const P high[] = {shuffle<Zipping<W, 1, Way>>(x[0], x[2], IndicesTo<W>{}),
                      shuffle<Zipping<W, 1, Way>>(x[1], x[3], IndicesTo<W>{})};
    store_records<Walk<1, false>>(low, lowest);
    store_records<Walk<1, false>>(high, lowest + 2 * sizeof(P));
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
