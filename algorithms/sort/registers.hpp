// Sorting networks on K packs of W integer keys, which stay in registers.
//
// A key's place is the number of its pack and of its lane. Keys whose places differ in a bit of the former
// are compared by a minimum and a maximum. To compare by a bit of the lane, two packs first shuffle their
// keys so that this bit tells the packs apart.
#pragma once

#include <bplg/core/lanes.hpp>

namespace bplg::detail::sorting {

constexpr int log2_of(int n) { return n == 1 ? 0 : 1 + log2_of(n / 2); }

template <class V>
BPLG_FN void order(V& low, V& high) {
  const V least = bplg::min(low, high);
  high = bplg::max(low, high);
  low = least;
}

// Rotates the bits of each key's place among two packs, to the left. Before that, the keys whose lane has the
// bit `Mirrored` go to the other pack, and have the bits below it flipped.
template <int W, int Steps, int Mirrored, int Which>
struct Rotation {
  static constexpr int lane(int l) {
    const int place = Which * W + l;
    const int from = (place >> Steps | place << (log2_of(2 * W) - Steps)) % (2 * W);
    return (from & Mirrored) != 0 ? from ^ (W + Mirrored - 1) : from;
  }
};

template <int Steps, int Mirrored = 0, class Key, int W>
BPLG_FN void rotate(Pack<Key, W>& a, Pack<Key, W>& b) {
  const Pack<Key, W> first = shuffle<Rotation<W, Steps, Mirrored, 0>>(a, b, IndicesTo<W>{});
  b = shuffle<Rotation<W, Steps, Mirrored, 1>>(a, b, IndicesTo<W>{});
  a = first;
}

template <int W>
struct Reversal {
  static constexpr int lane(int l) { return W - 1 - l; }
};

// The stages of a bitonic merge that compare lanes 2^(Bits − 1), …, 2, 1 apart, in each of two packs.
template <int Bits, int Mirrored, class Key, int W>
BPLG_FN void merge_lanes(Pack<Key, W>& a, Pack<Key, W>& b) {
  rotate<log2_of(2 * W) - Bits, Mirrored>(a, b);
  BPLG_UNROLL
  for (int bit = 0; bit < Bits; ++bit) {
    order(a, b);
    rotate<1>(a, b);
  }
}

// Those that compare packs K / 2, …, 2, 1 apart.
template <class V, int K>
BPLG_FN void merge_packs(V (&x)[K]) {
  static_for<log2_of(K)>([&](auto stage) BPLG_INLINE {
    constexpr int distance = K / 2 >> decltype(stage)::value;
    BPLG_UNROLL
    for (int i = 0; i < K; ++i) {
      if ((i & distance) == 0) order(x[i], x[i + distance]);
    }
  });
}

// Sorts keys that rise and then fall.
template <class Key, int W, int K>
BPLG_FN void sort_bitonic(Pack<Key, W> (&x)[K]) {
  merge_packs(x);
  BPLG_UNROLL
  for (int i = 0; i < K; i += 2) merge_lanes<log2_of(W), 0>(x[i], x[i + 1]);
}

// Sorts the K keys of each lane, by Batcher's odd–even merges.
template <class V, int K>
BPLG_FN void sort_columns(V (&x)[K]) {
  static_for<log2_of(K)>([&](auto level) BPLG_INLINE {
    static_for<decltype(level)::value + 1>([&](auto stage) BPLG_INLINE {
      constexpr int run = 1 << decltype(level)::value;
      constexpr int distance = run >> decltype(stage)::value;
      BPLG_UNROLL
      for (int i = 0; i < K - distance; ++i) {
        if ((i & distance) == distance % run && i / (2 * run) == (i + distance) / (2 * run))
          order(x[i], x[i + distance]);
      }
    });
  });
}

// Sorts any keys. Until the last transpose, neighbours in the result share a lane, so most stages need no
// shuffle.
template <class Key, int W, int K>
BPLG_FN void sort_block(Pack<Key, W> (&x)[K]) {
  sort_columns(x);
  // Each level reverses every second run, and merges it with the one before.
  static_for<log2_of(W)>([&](auto level) BPLG_INLINE {
    constexpr int bit = decltype(level)::value;
    BPLG_UNROLL
    for (int i = 0; i < K / 2; ++i) merge_lanes<bit + 1, 1 << bit>(x[i], x[K - 1 - i]);
    merge_packs(x);
  });
  static_for<log2_of(K)>([&](auto /*round*/) BPLG_INLINE {
    Pack<Key, W> y[K];
    BPLG_UNROLL
    for (int i = 0; i < K; ++i) y[i] = x[i / 2 + i % 2 * K / 2];
    BPLG_UNROLL
    for (int i = 0; i < K; i += 2) rotate<1>(y[i], y[i + 1]);
    BPLG_UNROLL
    for (int i = 0; i < K; ++i) x[i] = y[i];
  });
}

}  // namespace bplg::detail::sorting
