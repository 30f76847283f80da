// Accesses of up to 16 bytes for values that are smaller. A run is a few values that one thread holds and
// that are neighbours in memory: either one element of several nodes that the thread takes abreast, or
// consecutive elements within nodes. The planner asks for a run only where it is sure to be whole and
// aligned.
#pragma once

#include <bplg/gpu/kernels/arrays.hpp>

namespace bplg::detail::gpu {

// An array that a stage moves in runs of `Length`. Global memory needs its pointer aligned for them.
template <class Array, int Length, bool Within, bool IsGlobal>
struct Runs : Array {};

template <class Array>
struct RunsOf {
  static constexpr int length = 1;
  static constexpr bool within = false, global = false;
};
template <class Array, int Length, bool Within, bool IsGlobal>
struct RunsOf<Runs<Array, Length, Within, IsGlobal>> {
  static constexpr int length = Length;
  static constexpr bool within = Within, global = IsGlobal;
};

// Several butterflies or copies as one node: those that follow in the line, or namesakes in the lines that
// follow.
template <class Work, class TheDeal>
struct Abreast {
  static constexpr int count = TheDeal::abreast;
  using In = Values<typename Work::In, count>;
  using Out = Values<typename Work::Out, count>;
  static constexpr bool shuffles = false;

  template <class Line>
  static BPLG_DEVICE bool exists(const Line& line, unsigned node) {
    return Work::exists(line, node);
  }

  template <class Source, int Wide, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    using Shape = RunsOf<Source>;
    if constexpr (in_runs<Shape, Wide>) {
      using Run = Values<typename Source::Raw, Shape::length>;
      BPLG_UNROLL
      for (int first = 0; first < count * Work::radix; first += Shape::length) {
        const auto run =
            load<Run, sizeof(Run)>(address<Source, Work::read_step>(parameters, line, node, first));
        BPLG_UNROLL
        for (int i = 0; i < Shape::length; ++i) {
          const int m = member_of<Shape>(first + i);
          const int item = item_of<Shape>(first + i);
          const Line own = line_of(parameters, line, m);
          x.item[m].item[item] = Source::template loaded<Wide>(
              parameters, own, Work::template base<Work::read_step>(own, node_of(node, m)),
              item * Work::read_step, run.item[i]);
        }
      }
    } else {
      BPLG_UNROLL
      for (int m = 0; m < count; ++m)
        Work::template read<Source, Wide>(parameters, line_of(parameters, line, m), node_of(node, m),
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

  template <class Destination, int Wide, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    using Shape = RunsOf<Destination>;
    if constexpr (in_runs<Shape, Wide>) {
      BPLG_UNROLL
      for (int first = 0; first < count * Work::radix; first += Shape::length) {
        Values<typename Destination::Raw, Shape::length> run;
        BPLG_UNROLL
        for (int i = 0; i < Shape::length; ++i) {
          const int m = member_of<Shape>(first + i);
          const int item = item_of<Shape>(first + i);
          const Line own = line_of(parameters, line, m);
          run.item[i] = Destination::template stored<Wide>(
              parameters, own, Work::template base<Work::write_step>(own, node_of(node, m)),
              item * Work::write_step, y.item[m].item[item]);
        }
        store<sizeof(run)>(address<Destination, Work::write_step>(parameters, line, node, first), run);
      }
    } else {
      BPLG_UNROLL
      for (int m = 0; m < count; ++m) {
        Work::template write<Destination, Wide>(parameters, line_of(parameters, line, m), node_of(node, m),
                                                y.item[m]);
      }
    }
  }

 private:
  template <class Shape, int Wide>
  static constexpr bool in_runs = Shape::length > 1 && (!Shape::global || Wide == aligned_for_runs);

  template <class Line>
  static BPLG_DEVICE Line line_of(Parameters parameters, const Line& first, int member) {
    return TheDeal::across && member > 0 ? TheDeal::Lines::get(parameters, first.local + member) : first;
  }
  static BPLG_DEVICE unsigned node_of(unsigned first, int member) {
    return TheDeal::across ? first : first + member;
  }

  // The thread's values, numbered in the order in which they make runs.
  template <class Shape>
  static BPLG_DEVICE int member_of(int value) {
    return Shape::within ? value / Work::radix : value % count;
  }
  template <class Shape>
  static BPLG_DEVICE int item_of(int value) {
    return Shape::within ? value % Work::radix : value / count;
  }

  template <class Array, Size Step, class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, unsigned node, int value) {
    const int member = member_of<RunsOf<Array>>(value);
    const Line own = line_of(parameters, line, member);
    return Array::address(parameters, own, Work::template base<Step>(own, node_of(node, member)),
                          item_of<RunsOf<Array>>(value) * Step);
  }
};

}  // namespace bplg::detail::gpu
