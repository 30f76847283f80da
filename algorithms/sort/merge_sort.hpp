// A merge sort of one line on a CPU. It sorts blocks of keys in registers, and then merges runs in pairs,
// from one buffer to another, a block of the result at a time. No branch depends on the values.
#pragma once

#include <bplg/algorithms/sort/bitonic.hpp>
#include <bplg/algorithms/sort/registers.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace bplg::detail {

template <class Key, class Unsigned>
struct MergeSort {
  static constexpr const char* name = "sort";

  Rekey<Key, Unsigned> to_key, from_key;

  // A block takes half of the registers.
  static constexpr int packs_in_block(int register_bytes) { return register_bytes == 64 ? 16 : 8; }

  // A merge reads up to a block past the end of its buffer.
  static Size buffer_bytes(Size length) {
    constexpr Size block_bytes = Size{64} * packs_in_block(64);
    return round_up(length * Size{sizeof(Key)}, block_bytes) + block_bytes;
  }
  Size scratch_bytes(Size length) const { return 2 * buffer_bytes(length); }

  template <int Bytes>
  BPLG_FN void run(const std::byte* in, std::byte* out, Size length, std::byte* scratch) const {
    Pack<Key, Bytes / sizeof(Key)> x[packs_in_block(Bytes)];
    constexpr Size block = packs_in_block(Bytes) * Bytes / sizeof(Key);
    const Size padded = round_up(length, block);

    // Two runs merge as soon as both exist, while they are still in cache.
    for (Size end = block; end <= padded; end += block) {
      Key* to = reinterpret_cast<Key*>(scratch);
      Key* from = reinterpret_cast<Key*>(scratch + buffer_bytes(length));
      // The last pass gives its keys to the output.
      const auto store = [&](Size first, bool last) BPLG_INLINE {
        if (!last) return store_block(x, to + first);
        store_elements(x, out + first * sizeof(Key), length - first, to + first);
      };
      load_elements(x, in + (end - block) * sizeof(Key), length - (end - block), to + end - block);
      sorting::sort_block(x);
      store(end - block, padded == block);

      for (Size run = block; run < padded && ((end & run) == 0 || end == padded); run *= 2) {
        std::swap(from, to);
        const Size begin = (end - 1) & -(2 * run);
        const Size middle = std::min(begin + run, end);
        Size a = begin, b = middle;
        Size next = share_of_first<block>(from + a, middle - a, from + b, end - b);
        for (Size first = begin; first < end; first += block) {
          load_bitonic(x, from + a, from + b, next);
          a += next;
          b += block - next;
          // The search is a long chain of loads, so it starts early and runs beside the network.
          next = share_of_first<block>(from + a, middle - a, from + b, end - b);
          if (middle < end) sorting::sort_bitonic(x);
          store(first, 2 * run >= padded);
        }
      }
    }
  }

 private:
  // A block of keys, from up to `count` elements. A short block is padded in `spare` with the greatest key,
  // which stays at the end; any element that ties with it has the same bits.
  template <int W, int K>
  BPLG_FN void load_elements(Pack<Key, W> (&x)[K], const void* in, Size count, Key* spare) const {
    if (count < K * W) {
      BPLG_UNROLL
      for (Pack<Key, W>& pack : x) pack = from_key(std::numeric_limits<Key>::max());
      store_block(x, spare);
      in = std::memcpy(spare, in, count * sizeof(Key));
    }
    BPLG_UNROLL
    for (int i = 0; i < K; ++i)
      x[i] = to_key(Pack<Key, W>::load(static_cast<const std::byte*>(in) + i * sizeof x[0]));
  }

  template <int W, int K>
  BPLG_FN void store_elements(Pack<Key, W> (&x)[K], void* out, Size count, Key* spare) const {
    BPLG_UNROLL
    for (Pack<Key, W>& pack : x) pack = from_key(pack);
    store_block(x, count < K * W ? spare : out);
    if (count < K * W) std::memcpy(out, spare, count * sizeof(Key));
  }

  template <class V, int K>
  static BPLG_FN void store_block(const V (&x)[K], void* to) {
    BPLG_UNROLL
    for (int i = 0; i < K; ++i) x[i].store(static_cast<std::byte*>(to) + i * sizeof(V));
  }

  // How many of the least `Block` keys of two runs are in the first, by a binary search without branches.
  template <Size Block>
  static BPLG_FN Size share_of_first(const Key* a, Size a_length, const Key* b, Size b_length) {
    Size least = std::max<Size>(Block - b_length, 0);
    for (Size choices = std::min(a_length, Block) - least + 1; choices > 1; choices -= choices / 2) {
      const Size more = least + choices / 2;
      least += choices / 2 & -Size{a[more - 1] <= b[Block - more]};
    }
    return least;
  }

  // The first `taken` keys of a, and then enough of b's to fill the block, in reverse order.
  template <int W, int K>
  static BPLG_FN void load_bitonic(Pack<Key, W> (&x)[K], const Key* a, const Key* b, Size taken) {
    using V = Pack<Key, W>;
    V place = V::lane_numbers() - static_cast<Key>(taken);
    BPLG_UNROLL
    for (int i = 0; i < K; ++i, place += W) {
      const V rising = V::load(b + (K - 1 - i) * W);
      const V falling = shuffle<sorting::Reversal<W>>(rising, rising, IndicesTo<W>{});
      x[i] = falling ^ ((falling ^ V::load(a + i * W)) & (place >> (8 * sizeof(Key) - 1)));
    }
  }
};

}  // namespace bplg::detail
