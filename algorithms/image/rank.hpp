// The element of a given rank under a footprint. A NaN there gives NaN.
#pragma once

#include <bplg/core/floating.hpp>
#include <bplg/core/saturate.hpp>
#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// Batcher's merge exchange (Knuth's Algorithm 5.2.2 M), which sorts any N.
template <int N>
struct MergeExchange {
  int count = 0;
  int low[N * N] = {}, high[N * N] = {};

  BPLG_ANYWHERE constexpr MergeExchange() {
    int top = 1;
    while (2 * top < N) top *= 2;
    for (int p = top; p > 0; p /= 2) {
      for (int q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
        for (int i = 0; i + d < N; ++i) {
          if ((i & p) != r) continue;
          low[count] = i;
          high[count++] = i + d;
        }
      }
    }
  }
};

// The compiler drops the exchanges that do not reach the middle.
template <int Side>
struct Median {
  static constexpr const char* name = "median";
  using Network = Window<Side, Side>;

  static constexpr int size = Side * Side;

  template <class X>
  BPLG_FN auto operator()(const X& x) const {
    using V = decltype(x[0]);
    V values[size];
    BPLG_UNROLL
    for (int i = 0; i < size; ++i) values[i] = x[i];
    const V median = middle(values);
    if constexpr (is_floating<LaneOf<V>>) {
      auto lost = bplg::is_nan(x[0]);
      BPLG_UNROLL
      for (int i = 1; i < size; ++i) lost = lost || bplg::is_nan(x[i]);
      return bplg::select(lost, V(not_a_number<LaneOf<V>>()), median);
    } else {
      return median;
    }
  }

 private:
  template <int Low, int High, class V>
  static BPLG_FN void exchange(V (&values)[size]) {
    const V a = values[Low], b = values[High];
    if constexpr (is_floating<LaneOf<V>>) {
      values[Low] = smaller(a, b);
      values[High] = larger(a, b);
    } else {
      values[Low] = bplg::min(a, b);
      values[High] = bplg::max(a, b);
    }
  }

  // N values, from `First` in steps of `Step`.
  template <int N, int First, int Step, class V>
  static BPLG_FN void sort(V (&values)[size]) {
    static_for<MergeExchange<N>().count>([&](auto number) BPLG_INLINE {
      constexpr MergeExchange<N> network;
      constexpr int i = decltype(number)::value;
      exchange<First + Step * network.low[i], First + Step * network.high[i]>(values);
    });
  }

  template <class V>
  static BPLG_FN V middle(V (&values)[size]) {
    if constexpr (Side == 3) {
      // With the columns and then the rows in order, the median is that of the rising diagonal.
      static_for<3>([&](auto i) BPLG_INLINE { sort<3, decltype(i)::value, 3>(values); });
      static_for<3>([&](auto i) BPLG_INLINE { sort<3, 3 * decltype(i)::value, 1>(values); });
      sort<3, 2, 2>(values);
    } else {
      sort<size, 0, 1>(values);
    }
    return values[size / 2];
  }
};

// Radix selection. Values are numbered in order by an unsigned key. Each round counts those below a trial
// key, and so finds one bit of the greatest key that has at most `rank` below it.
//
// For floats, key 0 is −∞. A NaN counts as below everything, so a first round with that key finds it.
template <class T, class Key>
struct RadixSelect {
  static constexpr const char* name = "rank";
  using Network = Window<>;

  static constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);

  template <class V>
  struct State {
    V trial;
    Like<V, Key> key, below, lost;
    int bit;  // under trial
  };

  int bits;
  int rank;

  template <class V>
  BPLG_FN State<V> start(const V& /*centre*/) const {
    using K = Like<V, Key>;
    return tried<V>(K(0), K(0), is_floating<T> ? bits : bits - 1);
  }
  template <class V>
  BPLG_FN bool unfinished(const State<V>& state) const {
    return state.bit >= 0;
  }
  template <class V>
  BPLG_FN State<V> fold(const State<V>& state, const V& x, int /*tap*/) const {
    using K = Like<V, Key>;
    return {state.trial, state.key, K(state.below + bplg::select(x >= state.trial, K(0), K(1))), state.lost,
            state.bit};
  }
  template <class V>
  BPLG_FN State<V> review(const State<V>& state) const {
    using K = Like<V, Key>;
    if (state.bit == bits) return tried<V>(state.key, state.below, bits - 1);
    return tried<V>(bplg::select(state.below <= K(rank), with_bit(state.key, state.bit), state.key),
                    state.lost, state.bit - 1);
  }
  template <class V>
  BPLG_FN V leave(const State<V>& state) const {
    if constexpr (is_floating<T>)
      return bplg::select(state.lost != Key{0}, V(not_a_number<T>()), state.trial);
    else
      return state.trial;
  }

 private:
  template <class K>
  BPLG_FN K with_bit(const K& key, int bit) const {
    return K(key | K(bit < 0 || bit == bits ? 0 : Key{1} << bit));
  }

  template <class V, class K>
  BPLG_FN State<V> tried(const K& key, const K& lost, int bit) const {
    K word = with_bit(key, bit);
    if constexpr (is_floating<T>) {
      word = word + Key{~(sign | exponent_mask<T>)};
      word = bplg::select((word & Key{sign}) != Key{0}, K(word ^ Key{sign}), K(~word));
    } else if constexpr (is_signed<T>) {
      word = K(word ^ K(Key{sign}));
    }
    return {with_bits_of<T>(word), key, K(0), lost, bit};
  }
};

}  // namespace bplg::detail::imaging
