// What the kernels of a Window, a Gather and a Serial share. A kernel sees `Axes` axes, the fastest first.
//
//   words      1: how many threads have work
//              from 2, for each axis: what the grid counts along it, the output's length, the input's
//              then for each input and each output: its address, and its stride on each axis
//              then the border's constant for each input, and the operator
#pragma once

#include <bplg/core/saturate.hpp>
#include <bplg/gpu/kernels/parameters.hpp>
#include <bplg/network/volume_calls.hpp>

namespace bplg::detail::gpu {

// Not by load_entry, of which the compiler would keep one for each item.
struct TableReader {
  template <class T>
  BPLG_DEVICE T load(const Table<T>& table, Size i) const {
    const char* const entries = global_pointer(reinterpret_cast<unsigned long long>(table.data()));
    return gpu::load<T, word_bytes(sizeof(T))>(entries + i * Size{sizeof(T)});
  }
};

// `Own` has the kernel's axis for each of the operator's. Bit a of `Counted` says that the grid has more than
// one along axis a. If the arrays are `Small`, 32 bits hold their offsets and the number of threads.
template <class Op, class In, int Axes, unsigned long long Counted, bool Small, class Own, class Inputs,
          class Outputs>
struct VolumeFrame;

template <class TheOp, class TheIn, int Axes, unsigned long long Counted, bool Small, int... Own,
          class... Inputs, class... Outputs>
struct VolumeFrame<TheOp, TheIn, Axes, Counted, Small, Indices<Own...>, List<Inputs...>, List<Outputs...>> {
  using Op = TheOp;
  using In = TheIn;
  using Out = VolumeResult<Op, In>;
  using Index = Conditional<Small, unsigned, unsigned long long>;
  using Offset = Conditional<Small, int, Size>;
  using Place = Values<int, Axes>;
  template <int K>
  using Input = MemberOf<Tuple<Inputs...>, K>;

  static constexpr int axes = Axes, inputs = sizeof...(Inputs), outputs = sizeof...(Outputs);
  static constexpr int first_array_word = 2 + 3 * Axes;
  static constexpr int constants_word = first_array_word + (inputs + outputs) * (1 + Axes);

  Parameters parameters;

  BPLG_DEVICE const Op& op() const { return parameters.object<Op>(constants_word + inputs); }
  BPLG_DEVICE Index threads() const { return static_cast<Index>(parameters.number(1)); }
  BPLG_DEVICE int length(int axis) const { return static_cast<int>(parameters.number(3 + 3 * axis)); }
  BPLG_DEVICE int input_length(int axis) const { return static_cast<int>(parameters.number(4 + 3 * axis)); }
  BPLG_DEVICE Offset stride(int array, int axis) const {
    return static_cast<Offset>(parameters.number(first_array_word + array * (1 + Axes) + 1 + axis));
  }

  template <int Threads>
  static BPLG_DEVICE Index thread() {
    return static_cast<Index>(block_index()) * Threads + thread_index();
  }

  BPLG_DEVICE Place place_of(Index number) const {
    Place place = {};
    BPLG_UNROLL
    for (int axis = 0; axis < Axes; ++axis) {
      if ((Counted >> axis & 1) == 0) continue;
      const auto count = static_cast<Index>(parameters.number(2 + 3 * axis));
      const Index rest = Counted >> axis == 1 ? 0 : number / count;
      place.item[axis] = static_cast<int>(number - rest * count);
      number = rest;
    }
    return place;
  }

  BPLG_DEVICE char* address(int array, const Place& place) const {
    Offset offset = 0;
    BPLG_UNROLL
    for (int axis = 0; axis < Axes; ++axis) offset += place.item[axis] * stride(array, axis);
    return parameters.pointer(first_array_word + array * (1 + Axes)) + offset;
  }

  BPLG_DEVICE VolumeAt<TableReader> at([[maybe_unused]] const Place& place) const {
    return {{}, {place.item[Own]...}, {length(Own)...}};
  }

  // Member K of a value, from an element of its array.
  template <int K, class Element>
  static BPLG_DEVICE void set(In& x, const Element& element) {
    Members<In>::template get<K>(x) = saturate<MemberOf<In, K>>(element);
  }

  template <bool Unchanging = true>
  BPLG_DEVICE In read(const Place& place) const {
    In x;
    static_for<inputs>([&](auto k) {
      using Element = Stored<Input<decltype(k)::value>>;
      set<decltype(k)::value>(x, load<Element, sizeof(Element), Unchanging>(address(k.value, place)));
    });
    return x;
  }

  // Or the border's constant. The place must be within the array even then.
  template <bool Unchanging = true>
  BPLG_DEVICE In read_unless(bool outside, const Place& place) const {
    In x = read<Unchanging>(place);
    static_for<inputs>([&](auto k) {
      auto& member = Members<In>::template get<decltype(k)::value>(x);
      member = outside ? constant(member, constants_word + k.value) : member;
    });
    return x;
  }

  template <class T>
  BPLG_DEVICE T constant(const T& /*like*/, int word) const {
    return bit_cast<Values<T, 8 / sizeof(T)>>(parameters.word[word]).item[0];
  }

  // Member k of a result, as its array holds it.
  template <int K, class Y>
  static BPLG_DEVICE auto stored(const Y& y) {
    return saturate<Stored<MemberOf<Tuple<Outputs...>, K>>>(Members<Y>::template get<K>(y));
  }

  template <class Y>
  BPLG_DEVICE void write(const Place& place, const Y& y) const {
    static_for<outputs>([&](auto k) {
      const auto value = stored<decltype(k)::value>(y);
      store<sizeof value>(address(inputs + k.value, place), value);
    });
  }
};

// How a kernel's axis is extended. Unless it is `Far`, a window reaches at most one reflection out, and a
// place further out is only for threads past the end.
template <Border Mode, int Before, bool Far>
struct Extension {
  static constexpr int before = Before;

  static BPLG_DEVICE bool is_constant(int i, int n) {
    return Mode == Border::constant && static_cast<unsigned>(i) >= static_cast<unsigned>(n);
  }

  static BPLG_DEVICE int inside(int i, int n) {
    if constexpr (Mode != Border::constant && Mode != Border::nearest) {
      if constexpr (Far) return border_index(i, n, Mode);
      constexpr int shared_end = Mode == Border::reflect ? 1 : 0;
      if constexpr (Mode == Border::wrap)
        i = i < 0 ? i + n : i >= n ? i - n : i;
      else
        i = bplg::min(bplg::max(i, -shared_end - i), 2 * n - 2 + shared_end - i);
    }
    return bplg::max(bplg::min(i, n - 1), 0);
  }
};

}  // namespace bplg::detail::gpu
