// An operator inside a kernel: where its members and its weights are, and its functions of one element.
#pragma once

#include <bplg/gpu/kernels/arrays.hpp>
#include <bplg/network/operator_traits.hpp>

namespace bplg::detail::gpu {

// The weights, or twiddles, of node k. A table is [slot][node], so that loads from it coalesce.
// If `Block` is not 0 there are two: weights for nodes below Block, then advances for its multiples.
// A thread that takes `VectorWidth` neighbouring nodes loads their weights as one vector.
template <class Op, Size Nodes, int Slots, int Block, int VectorWidth>
struct NodeMemory {
  const Op* op;
  const char* weights;
  Size k;

  template <class T>
  BPLG_DEVICE T load(const Table<T>& table, Size i) const {
    return load_entry<T>(table.data(), i);
  }

  BPLG_DEVICE auto weight(int slot) const {
    using Weight = WeightOf<Op>;
    if constexpr (VectorWidth > 1) {
      const Size first = k & -VectorWidth;
      const auto vector = load_entry<Values<Weight, VectorWidth>>(weights + first * Size{sizeof(Weight)},
                                                                  slot * Nodes / VectorWidth);
      Weight own = vector.item[0];
      BPLG_UNROLL
      for (int i = 1; i < VectorWidth; ++i) own = (k & (VectorWidth - 1)) == i ? vector.item[i] : own;
      return own;
    } else if constexpr (Block == 0) {
      return load_entry<Weight>(weights + k * Size{sizeof(Weight)}, slot * Nodes);
    } else {
      constexpr Size blocks = (Nodes + Block - 1) / Block;
      const auto node = static_cast<unsigned long long>(k);
      return op->compose(
          load_entry<Weight>(weights + node % Block * sizeof(Weight), Size{slot} * Block),
          load_entry<Weight>(weights + node / Block * sizeof(Weight), Size{Slots} * Block + slot * blocks));
    }
  }
};

// Its bytes start at `Word`, and the address of its weights, if it has any here, is in `WeightWord`.
template <class Op, int Word, int WeightWord = 0, Size Nodes = 0, int Slots = 0, int Block = 0,
          int VectorWidth = 1>
struct Operator {
  using Type = Op;

  static BPLG_DEVICE const Op& get(Parameters parameters) { return parameters.object<Op>(Word); }

  static BPLG_DEVICE NodeMemory<Op, Nodes, Slots, Block, VectorWidth> memory(Parameters parameters, Size k) {
    return {&get(parameters), Slots == 0 ? nullptr : parameters.pointer(WeightWord), k};
  }

  template <class Line>
  static BPLG_DEVICE auto at(Parameters parameters, const Line& line, Size length, Size i, Size span = 1,
                             int stage = 0) {
    return element_at(length, i, line.problem, memory(parameters, i), span, stage);
  }
};

template <class Op, Size Length>
struct Enter {
  static constexpr bool needs_alignment = false;

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto apply(Parameters parameters, const Line& line, Size base, Size offset, const T& x) {
    return detail::enter(Op::get(parameters), x, Op::at(parameters, line, Length, base + offset));
  }
};

template <class Op, Size Length>
struct Leave {
  static constexpr bool needs_alignment = false;

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto apply(Parameters parameters, const Line& line, Size base, Size offset, const T& x) {
    return detail::leave(Op::get(parameters), x, Op::at(parameters, line, Length, base + offset));
  }
};

template <class Op, Size Length, class... Inputs>
struct Apply {
  static constexpr bool needs_alignment = (Inputs::needs_alignment || ...);

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto apply(Parameters parameters, const Line& line, Size base, Size offset, const T& x) {
    return apply_map(Op::get(parameters), x, Op::at(parameters, line, Length, base + offset),
                     Inputs::template read<Alignment>(parameters, line, base, offset)...);
  }
};

// A function that counts the whole line, applied to a part of `Length` consecutive elements.
template <class Function, Size Length>
struct InPart {
  static constexpr bool needs_alignment = Function::needs_alignment;

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto apply(Parameters parameters, const Line& line, Size base, Size offset, const T& x) {
    return Function::template apply<Alignment>(parameters, line, line.part * Length + base, offset, x);
  }
};

}  // namespace bplg::detail::gpu
