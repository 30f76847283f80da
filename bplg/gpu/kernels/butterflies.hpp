// The nodes of Merge and Split. Between stages, sub-result g of length L lies at g L … g L + L − 1, so node
// t = g L + k of radix R has
//
//   its merged side at   g R L + k + q L,
//   its divided side at  t + q N / R  if interleaved (Stockham's order), and else where the merged side is.
//
// Like every kind of node, it offers read, compute and write, for one node of one line.
#pragma once

#include <bplg/gpu/kernels/functions.hpp>
#include <bplg/network/node.hpp>

namespace bplg::detail::gpu {

// How a stage of the block's own line lies in the whole network. Its node (g, k) of part p is
// node k · Base + Index(p) of merge g · GroupStep + Group(p).
template <Size Segment, int Stage, Size Base = 1, class Index = Digits<>, Size GroupStep = 1,
          class Group = Digits<>>
struct Placement {
  template <int R, unsigned Span, unsigned Length, class Op, class State, class Line>
  static BPLG_DEVICE void apply(Parameters parameters, const Line& line, unsigned node, State (&x)[R]) {
    constexpr Size span = Span * Base;
    constexpr bool one_group = Span * R == Length;
    const Size k = (one_group ? node : node % Span) * Base + Index::template of<Size>(line.part);
    const Size g = (one_group ? 0 : node / Span) * GroupStep + Group::template of<Size>(line.part);
    apply_node(Op::get(parameters), x,
               node_at<span == 1>(Segment, span, Stage, k, g, line.problem, Op::memory(parameters, k)),
               Segment / (span * R));
  }
};

template <class Op, class State, int R, unsigned Length, unsigned Span, class Place>
struct Butterfly {
  using In = Values<State, R>;
  using Out = In;
  static constexpr int radix = R;
  static constexpr bool shuffles = false;
  static constexpr bool merges = NetworkOf<typename Op::Type>::kind == Kind::merge;
  static constexpr bool interleaved = NetworkOf<typename Op::Type>::interleaved;

  template <class Line>
  static BPLG_DEVICE bool exists(const Line& /*line*/, unsigned /*node*/) {
    return true;
  }

  static constexpr Size read_step = interleaved && merges ? Length / R : Span;
  static constexpr Size write_step = interleaved && !merges ? Length / R : Span;

  // Of a side whose elements are `Step` apart.
  template <Size Step, class Line>
  static BPLG_DEVICE Size base(const Line& /*line*/, unsigned node) {
    constexpr auto step = static_cast<unsigned>(Step);
    return step * R == Length ? node : node / step * (step * R) + node % step;
  }

  template <class Source, int Alignment, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    BPLG_UNROLL
    for (int q = 0; q < R; ++q)
      x.item[q] =
          Source::template read<Alignment>(parameters, line, base<read_step>(line, node), q * read_step);
  }

  template <class Line>
  static BPLG_DEVICE Out compute(Parameters parameters, const Line& line, unsigned node, In x,
                                 unsigned /*lanes*/) {
    Place::template apply<R, Span, Length, Op>(parameters, line, node, x.item);
    return x;
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    BPLG_UNROLL
    for (int q = 0; q < R; ++q)
      Destination::template write<Alignment>(parameters, line, base<write_step>(line, node), q * write_step,
                                             y.item[q]);
  }
};

// Two stages with no memory between them. `Link` hands the first one's values to the second.
template <class First, class Link, class Second>
struct Joined : First {
  using Out = typename Second::Out;
  static constexpr bool shuffles = Link::shuffles;

  template <class Line>
  static BPLG_DEVICE Out compute(Parameters parameters, const Line& line, unsigned node,
                                 const typename First::In& x, unsigned lanes) {
    const auto y = First::compute(parameters, line, node, x, lanes);
    return Second::compute(parameters, line, node,
                           Link::template pass<First, Second>(parameters, line, node, y, lanes), lanes);
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    Second::template write<Destination, Alignment>(parameters, line, node, y);
  }
};

// A stage whose nodes take consecutive elements, after a `Short` one whose nodes do too, and so lie within
// them.
template <class Short, class Link, class Long>
struct Preceded : Long {
  template <class Line>
  static BPLG_DEVICE auto compute(Parameters parameters, const Line& line, unsigned node,
                                  const typename Long::In& x, unsigned lanes) {
    constexpr int count = Long::radix / Short::radix;
    typename Long::In y;
    BPLG_UNROLL
    for (int m = 0; m < count; ++m) {
      typename Short::In part;
      static_for<Short::radix>([&](auto q) { part.item[q.value] = x.item[m * Short::radix + q.value]; });
      part = Short::compute(parameters, line, node * count + m, part, lanes);
      static_for<Short::radix>([&](auto q) { y.item[m * Short::radix + q.value] = part.item[q.value]; });
    }
    return Long::compute(parameters, line, node,
                         Link::template pass<Long, Long>(parameters, line, node, y, lanes), lanes);
  }
};

// The link where node t reads just what node t wrote, as when one network ends and the next begins.
template <class... Functions>
struct InRegisters {
  static constexpr bool shuffles = false;

  template <class First, class Second, class Line>
  static BPLG_DEVICE auto pass(Parameters parameters, const Line& line, unsigned node,
                               const typename First::Out& y, unsigned /*lanes*/) {
    typename Second::In x;
    with_alignment<(Functions::needs_alignment || ...)>(parameters, [&](auto alignment) {
      const Size base = First::template base<First::write_step>(line, node);
      BPLG_UNROLL
      for (int q = 0; q < First::radix; ++q) {
        x.item[q] = through<decltype(alignment)::value>(List<Functions...>{}, parameters, line, base,
                                                        q * First::write_step, y.item[q]);
      }
    });
    return x;
  }

 private:
  template <int Alignment, class Line, class T>
  static BPLG_DEVICE T through(List<> /*none*/, Parameters /*parameters*/, const Line& /*line*/,
                               Size /*base*/, Size /*offset*/, const T& x) {
    return x;
  }

  template <int Alignment, class Next, class... Rest, class Line, class T>
  static BPLG_DEVICE auto through(List<Next, Rest...> /*functions*/, Parameters parameters, const Line& line,
                                  Size base, Size offset, const T& x) {
    return through<Alignment>(List<Rest...>{}, parameters, line, base, offset,
                              Next::template apply<Alignment>(parameters, line, base, offset, x));
  }
};

// The link within a line of R · R, held by R neighbouring lanes: a transposition. Each round swaps one bit of
// the lane with that bit of the item, and moves half of the data.
struct ByShuffles {
  static constexpr bool shuffles = true;

  template <class First, class Second, class Line, class State, int R>
  static BPLG_DEVICE auto pass(Parameters /*parameters*/, const Line& /*line*/, unsigned node,
                               const Values<State, R>& y, unsigned lanes) {
    constexpr int words = sizeof(State) / sizeof(unsigned);
    auto x = bit_cast<Values<Values<unsigned, words>, R>>(y);
    BPLG_UNROLL
    for (int bit = 1; bit < R; bit *= 2) {
      const bool upper = (node & bit) != 0;
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) {
        if ((q & bit) != 0) continue;
        BPLG_UNROLL
        for (int w = 0; w < words; ++w) {
          unsigned& low = x.item[q].item[w];
          unsigned& high = x.item[q + bit].item[w];
          const unsigned received = shuffle_xor(lanes, upper ? low : high, bit);
          low = upper ? received : low;
          high = upper ? high : received;
        }
      }
    }
    return bit_cast<Values<State, R>>(x);
  }
};

}  // namespace bplg::detail::gpu
