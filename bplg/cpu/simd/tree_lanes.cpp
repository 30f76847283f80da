#include <bplg/core/pack.hpp>
#include <bplg/cpu/simd/tree_lanes.hpp>

#include <algorithm>
#include <cstring>

namespace bplg::detail::cpu {
namespace {

// Shuffles within 16-byte blocks of B lanes, which every instruction set does in one cheap instruction:
// groups of `Group` lanes from the lower or upper halves of two blocks, in turn.
template <int W, int B, int Group, int Half>
struct ZipBlocks {
  static constexpr int lane(int l) {
    const int group = l % B / Group;
    return group % 2 * W + l / B * B + Half * B / 2 + group / 2 * Group + l % Group;
  }
};

template <int B, int Group, int Half, class T, int W>
BPLG_FN Pack<T, W> zip(const Pack<T, W>& a, const Pack<T, W>& b) {
  return shuffle<ZipBlocks<W, B, Group, Half>>(a, b, IndicesTo<W>{});
}

// Transposes the B × B square at each block's position, from get(0 … B − 1) to put(0 … B − 1, row).
template <int B, class Get, class Put>
BPLG_FN void transpose_blocks(const Get& get, const Put& put) {
  const auto a = get(0);
  const auto b = get(1);
  if constexpr (B == 2) {
    put(0, zip<B, 1, 0>(a, b));
    put(1, zip<B, 1, 1>(a, b));
  } else {
    const auto c = get(2);
    const auto d = get(3);
    put(0, zip<B, 2, 0>(zip<B, 1, 0>(a, b), zip<B, 1, 0>(c, d)));
    put(1, zip<B, 2, 1>(zip<B, 1, 0>(a, b), zip<B, 1, 0>(c, d)));
    put(2, zip<B, 2, 0>(zip<B, 1, 1>(a, b), zip<B, 1, 1>(c, d)));
    put(3, zip<B, 2, 1>(zip<B, 1, 1>(a, b), zip<B, 1, 1>(c, d)));
  }
}

// Block k of a pack is at lanes[k · B] + offset. Loads and stores do the shuffling between blocks for free.
template <class T, int W, int B>
BPLG_FN Pack<T, W> load_blocks(std::byte* const* lanes, Size offset) {
  if constexpr (W == B) {
    return Pack<T, W>::load(lanes[0] + offset);
  } else {
    return join(load_blocks<T, W / 2, B>(lanes, offset), load_blocks<T, W / 2, B>(lanes + W / 2, offset));
  }
}

template <int B, class T, int W>
BPLG_FN void store_blocks(const Pack<T, W>& x, std::byte* const* lanes, Size offset) {
  if constexpr (W == B) {
    x.store(lanes[0] + offset);
  } else {
    store_blocks<B>(half_of<0>(x), lanes, offset);
    store_blocks<B>(half_of<1>(x), lanes + W / 2, offset);
  }
}

template <int Parity>
struct EverySecond {
  static constexpr int lane(int l) { return 2 * l + Parity; }
};
template <int W, int Half>
struct InTurn {
  static constexpr int lane(int l) { return l % 2 * W + Half * W / 2 + l / 2; }
};

template <class T, bool Gathers>
struct Move {
  static constexpr Size size = sizeof(T);
  static constexpr int block = 16 / size;

  // Each lane's `words` scalars are consecutive. The last square may overlap the one before it.
  template <int W>
  static BPLG_FN void transposed(std::byte* const* lanes, Size words, Pack<T, W>* packs) {
    const auto square = [&](Size word) BPLG_INLINE {
      using P = Pack<T, W>;
      if constexpr (Gathers) {
        transpose_blocks<block>([&](int j)
                                    BPLG_INLINE { return load_blocks<T, W, block>(lanes + j, word * size); },
                                [&](int j, const P& row) BPLG_INLINE { row.store(packs + word + j); });
      } else {
        transpose_blocks<block>([&](int j) BPLG_INLINE { return P::load(packs + word + j); },
                                [&](int j, const P& row)
                                    BPLG_INLINE { store_blocks<block>(row, lanes + j, word * size); });
      }
    };
    Size word = 0;
    for (; word + 2 * block <= words; word += 2 * block) {
      square(word);
      square(word + block);
    }
    for (; word < words; word += block) square(std::min(word, words - block));
  }

  template <int W>
  static BPLG_FN void adjacent(std::byte* memory, int parts, Pack<T, W>* packs) {
    using P = Pack<T, W>;
    constexpr IndicesTo<W> all;
    if (parts == 1 && Gathers) {
      P::load(memory).store(packs);
    } else if (parts == 1) {
      packs[0].store(memory);
    } else if (Gathers) {
      const P low = P::load(memory);
      const P high = P::load(memory + sizeof(P));
      shuffle<EverySecond<0>>(low, high, all).store(packs);
      shuffle<EverySecond<1>>(low, high, all).store(packs + 1);
    } else {
      shuffle<InTurn<W, 0>>(packs[0], packs[1], all).store(memory);
      shuffle<InTurn<W, 1>>(packs[0], packs[1], all).store(memory + sizeof(P));
    }
  }

  template <int W>
  static BPLG_FN void lane_by_lane(std::byte* const* lanes, Size offset, Pack<T, W>* pack) {
    for (int lane = 0; lane < W; ++lane) {
      std::byte* const staged = reinterpret_cast<std::byte*>(pack) + lane * size;
      std::memcpy(Gathers ? staged : lanes[lane] + offset, Gathers ? lanes[lane] + offset : staged, size);
    }
  }

  template <int Bytes>
  static BPLG_FN void run(const LaneAddresses* addresses, Size begin, Size count, std::byte* staged) {
    constexpr int width = Bytes / size;
    auto* const packs = reinterpret_cast<Pack<T, width>*>(staged);
    const Size step = addresses->step;
    const int parts = addresses->parts;
    std::byte* lanes[width];
    BPLG_UNROLL
    for (int lane = 0; lane < width; ++lane) lanes[lane] = addresses->first[lane] + begin * step;

    if (step == parts * size && count * parts >= block) {
      transposed(lanes, count * parts, packs);
    } else if (addresses->adjacent) {
      for (Size i = 0; i < count; ++i) adjacent(lanes[0] + i * step, parts, packs + i * parts);
    } else if (Gathers && addresses->shared) {
      for (Size i = 0; i < count; ++i) {
        for (int part = 0; part < parts; ++part) {
          T value;
          std::memcpy(&value, lanes[0] + i * step + part * size, size);
          Pack<T, width>(value).store(packs + i * parts + part);
        }
      }
    } else {
      const Size distinct = step == 0 && count > 0 ? 1 : count;
      for (Size i = 0; i < distinct; ++i) {
        for (int part = 0; part < parts; ++part)
          lane_by_lane(addresses->first, (begin + i) * step + part * size, packs + i * parts + part);
      }
      for (Size word = distinct * parts; word < count * parts; ++word)
        packs[word & (parts - 1)].store(packs + word);
    }
  }
};

template <class T>
LaneMovers movers(Isa isa) {
  return {compiled_for<Move<T, true>, const LaneAddresses*, Size, Size, std::byte*>(isa),
          compiled_for<Move<T, false>, const LaneAddresses*, Size, Size, std::byte*>(isa)};
}

}  // namespace

template <class T, bool Gathers>
inline constexpr bool emulates_avx512<Move<T, Gathers>> = true;

// Only bits are moved, so floats serve for integers too.
LaneMovers lane_movers(Isa isa, int lane_bytes) {
  return lane_bytes == 4 ? movers<float>(isa) : movers<double>(isa);
}

}  // namespace bplg::detail::cpu
