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
struct Interleave {
  static constexpr int lane(int l) { return l % 2 * W + Half * W / 2 + l / 2; }
};

// An array of `Stored` has packs of Computed<Stored>.
template <class Stored, bool Gathers>
void move_some(const LaneAddresses* addresses, Size begin, Size count, std::byte* packs, unsigned lanes) {
  using T = Computed<Stored>;
  const Size pack = addresses->lanes * Size{sizeof(T)};
  if (Gathers) std::memset(packs, 0, count * addresses->parts * pack);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctz(lanes);
    std::byte* staged = packs + lane * sizeof(T);
    for (Size i = begin; i < begin + count; ++i) {
      for (int part = 0; part < addresses->parts; ++part, staged += pack) {
        std::byte* const place = addresses->first[lane] + i * addresses->step + part * sizeof(Stored);
        Conditional<Gathers, Stored, T> from;
        std::memcpy(&from, Gathers ? place : staged, sizeof from);
        const auto to = static_cast<Conditional<Gathers, T, Stored>>(from);
        std::memcpy(Gathers ? staged : place, &to, sizeof to);
      }
    }
  }
}

template <class Stored, bool Gathers>
void move_each(const LaneAddresses* addresses, Size begin, Size count, std::byte* packs) {
  move_some<Stored, Gathers>(addresses, begin, count, packs, (1U << addresses->lanes) - 1);
}

// A register has as many lanes as it has scalars of `LaneBytes`.
template <class T, int LaneBytes, bool Gathers>
struct Move {
  static constexpr Size size = sizeof(T);
  static constexpr int block = 16 / size;

  // Each lane's `words` scalars are consecutive. Scalar j is in pack j · Direction, or with its two parts
  // swapped if `flip` is 1. The last square may overlap the one before it.
  template <int Direction, int W>
  static BPLG_FN void transposed(std::byte* const* lanes, Size words, Pack<T, W>* packs, int flip) {
    const auto pack = [&](Size word)
                          BPLG_INLINE { return Direction > 0 ? packs + word : packs - (word ^ flip); };
    const auto square = [&](Size word) BPLG_INLINE {
      using P = Pack<T, W>;
      if constexpr (Gathers) {
        transpose_blocks<block>([&](int j)
                                    BPLG_INLINE { return load_blocks<T, W, block>(lanes + j, word * size); },
                                [&](int j, const P& row) BPLG_INLINE { row.store(pack(word + j)); });
      } else {
        transpose_blocks<block>([&](int j) BPLG_INLINE { return P::load(pack(word + j)); },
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
      shuffle<Interleave<W, 0>>(packs[0], packs[1], all).store(memory);
      shuffle<Interleave<W, 1>>(packs[0], packs[1], all).store(memory + sizeof(P));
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
    constexpr int width = Bytes / LaneBytes;
    auto* const packs = reinterpret_cast<Pack<T, width>*>(staged);
    const Size step = addresses->step;
    const int parts = addresses->parts;
    std::byte* lanes[width];
    BPLG_UNROLL
    for (int lane = 0; lane < width; ++lane) lanes[lane] = addresses->first[lane] + begin * step;

    if constexpr (width >= block) {
      const Size words = count * parts;
      if (step == parts * size && words >= block) return transposed<1>(lanes, words, packs, 0);
      if (step == -parts * size && words >= block) {
        for (std::byte*& lane : lanes) lane += (count - 1) * step;
        return transposed<-1>(lanes, words, packs + words - 1, parts - 1);
      }
    }
    if (addresses->adjacent) {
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

template <class T, int LaneBytes>
LaneMovers movers(Isa isa) {
  using Bits = Conditional<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  return {compiled_for<Move<T, LaneBytes, true>, const LaneAddresses*, Size, Size, std::byte*>(isa),
          compiled_for<Move<T, LaneBytes, false>, const LaneAddresses*, Size, Size, std::byte*>(isa),
          move_some<Bits, true>, move_some<Bits, false>};
}

template <class Stored>
LaneMovers converting_movers() {
  return {move_each<Stored, true>, move_each<Stored, false>, move_some<Stored, true>,
          move_some<Stored, false>};
}

}  // namespace

template <class T, int LaneBytes, bool Gathers>
inline constexpr bool emulates_avx512<Move<T, LaneBytes, Gathers>> = true;

// Only bits are moved, so floats serve for integers too.
LaneMovers lane_movers(Isa isa, ElementType type, int lane_bytes) {
  if (part_type(type) == ElementType::float16) return converting_movers<Half>();
  if (part_type(type) == ElementType::bfloat16) return converting_movers<BFloat16>();
  if (facts(type).alignment == 8) return movers<double, 8>(isa);
  return lane_bytes == 4 ? movers<float, 4>(isa) : movers<float, 8>(isa);
}

}  // namespace bplg::detail::cpu
