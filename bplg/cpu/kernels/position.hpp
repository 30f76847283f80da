// The At that loops hand to an operator. Everything is inlined, so what the operator does not read is never
// computed.
#pragma once

#include <bplg/cpu/kernels/values.hpp>

namespace bplg::detail::cpu {

// The count's values in the lanes of one tile.
template <int W, bool Swapped>
BPLG_FN auto in_lanes(const Count& count, const Call& call, Size tile, Size origin = 0) {
  const Size first = origin + count.base + tile * count.tile;
  if constexpr (W == 0) {
    return first;
  } else {
    const Size last = call.lanes - 1 - tile * W;
    if (last < 0) return Ramp<W, Swapped>{first + last * count.lane, count.lane, 0};
    const int most = call.tile_lanes < W ? call.tile_lanes : W;
    return Ramp<W, Swapped>{first, count.lane, last < most ? static_cast<int>(last) : most - 1};
  }
}

// Whether weights of this type can lie in packs.
template <class Weight, int W>
inline constexpr bool packs_weights = is_uniform<Weight, Wide<Weight, W>, W>;

template <class T, int W>
BPLG_FN auto repeated(const std::byte* from) {
  // Fields of any other width would not be one register each.
  if constexpr (packs_weights<T, W>) {
    Pack<Bits<T>, W> fields[field_count<T>];
    BPLG_UNROLL
    for (int f = 0; f < field_count<T>; ++f) fields[f] = load_repeated<Bits<T>, W>(from + f * alignof(T));
    Wide<T, W> value;
    set_fields(value, fields);
    return value;
  } else {
    return *reinterpret_cast<const T*>(from);
  }
}

template <class T, int W, class I>
BPLG_FN void gather_fields(Bits<T> (&fields)[field_count<T>][W], const T* table, const I& i) {
  for (int lane = 0; lane < W; ++lane) {
    const std::byte* const entry = bytes_at(table[i[lane]]);
    BPLG_UNROLL
    for (int f = 0; f < field_count<T>; ++f)
      __builtin_memcpy(&fields[f][lane], entry + f * alignof(T), alignof(T));
  }
}

// A stage of radix 16 may read a table 128 times. Inlined there, this would double the time to compile.
template <class T, int W, bool Swapped>
[[gnu::noinline]] void gather_strided(Bits<T> (&fields)[field_count<T>][W], const T* table, Size base,
                                      Size step, int last) {
  gather_fields<T, W>(fields, table, Ramp<W, Swapped>{base, step, last});
}

// Tables, and the weights of one node, or of one node per lane if `Lanewise`. `Bytes` is the width of a
// register.
template <class Weight, int W, int Bytes, bool Lanewise, bool InStage = false>
struct Memory {
  const std::byte* weights;

  static constexpr Size weight_bytes = sizeof(Weight) * (Lanewise ? W : 1);

  BPLG_FN auto weight(int slot) const {
    if constexpr (Lanewise) {
      return reinterpret_cast<const Wide<Weight, W>*>(weights)[slot];
    } else if constexpr (W != 0 && alignof(Weight) * W == Bytes) {
      return repeated<Weight, W>(weights + slot * weight_bytes);
    } else {
      return reinterpret_cast<const Weight*>(weights)[slot];
    }
  }

  template <class T, class I>
  BPLG_FN auto load(const Table<T>& table, const I& i) const {
    if constexpr (!is_pack<I>) {
      return table.data()[i];
    } else if constexpr (is_number<T> && sizeof(T) < 4) {
      Pack<T, W> value = 0;
      for (int lane = 0; lane < W; ++lane) value.v[lane] = table.data()[i[lane]];
      return Pack<int, W>(value);
    } else {
      static_assert(
          is_uniform<T, Wide<T, W>, W>,
          "bplg: on the CPU a table is read a pack at a time, so it must hold numbers, or a template "
          "on one number type such as `template <class T> struct Pair { T a, b; }`");
      Wide<T, W> value;
      if constexpr (is_ramp<I> && alignof(T) * W <= Bytes) {
        if (i.step == 0) return repeated<T, W>(bytes_at(table.data()[i.base]));
        if (i.step == 1 && i.last == W - 1) {
          load_values<T, W, Walk<1, I::swapped>>(&value, bytes_at(table.data()[i.base]));
          return value;
        }
      }
      Bits<T> scalars[field_count<T>][W];
      if constexpr (InStage && is_ramp<I>) {
        gather_strided<T, W, I::swapped>(scalars, table.data(), i.base, i.step, i.last);
      } else {
        gather_fields<T, W>(scalars, table.data(), i);
      }
      __builtin_memcpy(static_cast<void*>(&value), scalars, sizeof value);
      return value;
    }
  }
};

// The types of a step of Merge, Split or Stencil, for registers of `Bytes`, or for scalars if that is 0.
template <class Op, class In, int Bytes>
struct StepTypes {
  using Scalar = StateOf<Op, In>;
  using Out = decltype(detail::leave(some<const Op&>(), some<Scalar>(), some<ScalarAt<Op>>()));

  // The widest scalar fills a register.
  static constexpr int lanes = Bytes / (alignof(In) > 4 || alignof(Scalar) > 4 || alignof(Out) > 4 ? 8 : 4);

  static constexpr bool swapped = swaps_lanes<lanes, In, Out>;

  using Index = Conditional<lanes == 0, Size, Ramp<lanes, swapped>>;
  template <bool Lanewise>
  using Reader = Memory<WeightOf<Op>, lanes, Bytes, Lanewise, true>;
  using ElementAt = At<Index, Size, Index, Reader<false>>;
  using State = decltype(detail::enter(some<const Op&>(), some<Wide<In, lanes>>(), some<ElementAt>()));

  // Whether states can be transposed, so that lanes go from holding sub-problems to holding nodes.
  static constexpr bool can_transpose =
      is_uniform<Scalar, State, lanes> && packs_weights<WeightOf<Op>, lanes>;
};

}  // namespace bplg::detail::cpu
