// Vector accesses: loads and stores of up to 16 bytes, for values that are smaller. A vector holds either the
// same element of a thread's neighbouring nodes, or consecutive elements within its nodes. The planner asks
// for one only where it is sure to be whole and aligned.
#pragma once

#include <bplg/gpu/kernels/arrays.hpp>

namespace bplg::detail::gpu {

// An array that a stage moves in vectors of `Width`. Global memory needs its pointer aligned for them.
template <class Array, int Width, bool WithinNodes, bool IsGlobal>
struct Vectorised : Array {};

template <class Array>
struct VectorsOf {
  static constexpr int width = 1;
  static constexpr bool within_nodes = false, global = false;
};
template <class Array, int Width, bool WithinNodes, bool IsGlobal>
struct VectorsOf<Vectorised<Array, Width, WithinNodes, IsGlobal>> {
  static constexpr int width = Width;
  static constexpr bool within_nodes = WithinNodes, global = IsGlobal;
};

// Several butterflies or copies as one node. Its members are consecutive nodes of one line, or if the thread
// map goes across the lines, the same node of consecutive lines.
template <class Work, class Mapping>
struct NodeGroup : Work {
  static constexpr int count = Mapping::vector_width;
  using In = Values<typename Work::In, count>;
  using Out = Values<typename Work::Out, count>;

  template <class Source, int Alignment, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    using Access = VectorsOf<Source>;
    if constexpr (in_vectors<Access, Alignment>) {
      using Vector = Values<typename Source::Raw, Access::width>;
      BPLG_UNROLL
      for (int first = 0; first < count * Work::radix; first += Access::width) {
        const auto vector =
            load<Vector, sizeof(Vector)>(address<Source, Work::read_step>(parameters, line, node, first));
        BPLG_UNROLL
        for (int i = 0; i < Access::width; ++i) {
          const int m = member_of<Access>(first + i);
          const int item = item_of<Access>(first + i);
          const Line own = line_of(parameters, line, m);
          x.item[m].item[item] = Source::template loaded<Alignment>(
              parameters, own, Work::template base<Work::read_step>(own, node_of(node, m)),
              item * Work::read_step, vector.item[i]);
        }
      }
    } else {
      BPLG_UNROLL
      for (int m = 0; m < count; ++m)
        Work::template read<Source, Alignment>(parameters, line_of(parameters, line, m), node_of(node, m),
                                               x.item[m]);
    }
  }

  template <class Line>
  static BPLG_DEVICE Out compute(Parameters parameters, const Line& line, unsigned node, const In& x,
                                 unsigned lanes) {
    Out y;
    BPLG_UNROLL
    for (int m = 0; m < count; ++m)
      y.item[m] = Work::compute(parameters, line_of(parameters, line, m), node_of(node, m), x.item[m], lanes);
    return y;
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    using Access = VectorsOf<Destination>;
    if constexpr (in_vectors<Access, Alignment>) {
      BPLG_UNROLL
      for (int first = 0; first < count * Work::radix; first += Access::width) {
        Values<typename Destination::Raw, Access::width> vector;
        BPLG_UNROLL
        for (int i = 0; i < Access::width; ++i) {
          const int m = member_of<Access>(first + i);
          const int item = item_of<Access>(first + i);
          const Line own = line_of(parameters, line, m);
          vector.item[i] = Destination::template stored<Alignment>(
              parameters, own, Work::template base<Work::write_step>(own, node_of(node, m)),
              item * Work::write_step, y.item[m].item[item]);
        }
        store<sizeof(vector)>(address<Destination, Work::write_step>(parameters, line, node, first), vector);
      }
    } else {
      BPLG_UNROLL
      for (int m = 0; m < count; ++m) {
        Work::template write<Destination, Alignment>(parameters, line_of(parameters, line, m),
                                                     node_of(node, m), y.item[m]);
      }
    }
  }

 private:
  template <class Access, int Alignment>
  static constexpr bool in_vectors = Access::width > 1 &&
                                     (!Access::global || Alignment == aligned_for_vectors);

  template <class Line>
  static BPLG_DEVICE Line line_of(Parameters parameters, const Line& first, int member) {
    return Mapping::across && member > 0 ? Mapping::Lines::get(parameters, first.local + member) : first;
  }
  static BPLG_DEVICE unsigned node_of(unsigned first, int member) {
    return Mapping::across ? first : first + member;
  }

  // The thread's values, numbered in the order in which they make vectors.
  template <class Access>
  static BPLG_DEVICE int member_of(int value) {
    return Access::within_nodes ? value / Work::radix : value % count;
  }
  template <class Access>
  static BPLG_DEVICE int item_of(int value) {
    return Access::within_nodes ? value % Work::radix : value / count;
  }

  template <class Array, Size Step, class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, unsigned node, int value) {
    const int member = member_of<VectorsOf<Array>>(value);
    const Line own = line_of(parameters, line, member);
    return Array::address(parameters, own, Work::template base<Step>(own, node_of(node, member)),
                          item_of<VectorsOf<Array>>(value) * Step);
  }
};

}  // namespace bplg::detail::gpu
