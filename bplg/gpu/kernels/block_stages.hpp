// The stages of a BlockButterfly. A thread takes whole nodes, so each radix divides its number of items.
// Its item j + q · items / R is value q of node t = thread + j · Threads. With t = g L + k, that is
//
//   element g R L + k + q L   on the node's merged side, and on both sides of Halves,
//   element t + q N / R       on the divided side of Interleaved, which is the striped order.
//
// The two agree where R L = N. Weights lie by stage, then slot, then k: those of span L start at L − 1.
#pragma once

#include <bplg/gpu/kernels/thread.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::gpu {

// The largest radix that a thread can take from what is `left` of the length, and still finish; or 0.
BPLG_ANYWHERE constexpr int block_radix(unsigned long long native, int items, int left) {
  for (int radix = max_radix; radix >= 2; --radix) {
    if (items % radix != 0 || left % radix != 0 || inner_radix(native, radix) == 0) continue;
    if (radix == left || block_radix(native, items, left / radix) != 0) return radix;
  }
  return 0;
}

// The span of the stage that yields sub-results of length `merged`.
BPLG_ANYWHERE constexpr int span_below(unsigned long long native, int items, int length, int merged) {
  int span = 1;
  while (span * block_radix(native, items, length / span) < merged)
    span *= block_radix(native, items, length / span);
  return span;
}

// Which element each of a thread's items is.
struct Striped {
  template <int Length, int Threads>
  static BPLG_DEVICE unsigned element(unsigned thread, int item) {
    return thread + item * Threads;
  }
};

template <int Span, int R>
struct ByNodes {
  template <int Length, int Threads>
  static BPLG_DEVICE unsigned element(unsigned thread, int item) {
    constexpr int nodes = Length / Threads / R;
    const unsigned node = thread + item % nodes * Threads;
    return node / Span * (Span * R) + node % Span + item / nodes * Span;
  }
};

// Tables and weights in whatever memory the caller keeps them.
template <class Weight>
struct StridedMemory {
  const Weight* first;
  int pitch;

  template <class T>
  BPLG_FN T load(const Table<T>& table, Size i) const {
    return table.data()[i];
  }
  BPLG_FN auto weight(int slot) const {
    const Weight whole = first[slot * pitch];
    return whole.value;
  }
};

template <class Weight>
struct alignas(word_bytes(sizeof(Weight))) AlignedWeight {
  Weight value;
};

// On the host: the weights of node k, in the order that apply_node reads them. Gives the next slot's place.
template <class Op, class Weight>
Weight* write_node_weights(const Op& op, unsigned long long native, Node node, int pitch, Weight* slot) {
  const int r = inner_radix(native, node.radix);
  for (int q = 1; q < r; ++q, slot += pitch)
    slot->value = op.weight(q, Node{node.length, node.span, r, node.index});
  for (int k = 0; k < r && r != node.radix; ++k) {
    const Node inner{node.length, node.span * r, node.radix / r, node.index + node.span * k};
    slot = write_node_weights(op, native, inner, pitch, slot);
  }
  return slot;
}

}  // namespace bplg::detail::gpu
