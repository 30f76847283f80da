// The nodes whose elements lie at fixed distances: those of a Route and a Stencil, and the plain copy that
// stages data through shared memory. They address the whole line, of which a block may take only some nodes.
#pragma once

#include <bplg/gpu/kernels/functions.hpp>

namespace bplg::detail::gpu {

// Part p of a line has nodes p · Chunk onwards, of `Count` in all.
template <Size Count, Size Chunk>
struct Chunks {
  static constexpr Size count = Count;
  static constexpr bool shuffles = false;

  template <class Line>
  static BPLG_DEVICE Size index(const Line& line, unsigned node) {
    return Count == Chunk ? Size{node} : line.part * Chunk + node;
  }

  template <class Line>
  static BPLG_DEVICE bool exists(const Line& line, unsigned node) {
    return Count % Chunk == 0 || index(line, node) < Count;
  }
};

template <class T, class Nodes>
struct Copy : Nodes {
  using In = Values<T, 1>;
  using Out = In;
  static constexpr int radix = 1;
  static constexpr Size read_step = 0, write_step = 0;

  template <Size Step, class Line>
  static BPLG_DEVICE Size base(const Line& line, unsigned node) {
    return Nodes::index(line, node);
  }

  template <class Source, int Alignment, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    x.item[0] = Source::template read<Alignment>(parameters, line, Nodes::index(line, node), 0);
  }

  template <class Line>
  static BPLG_DEVICE Out compute(Parameters /*parameters*/, const Line& /*line*/, unsigned /*node*/,
                                 const In& x, unsigned /*lanes*/) {
    return x;
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    Destination::template write<Alignment>(parameters, line, Nodes::index(line, node), 0, y.item[0]);
  }
};

template <class Op, class State, class Nodes, Size Length, int Stage, Size Stride, Size First, Size Step>
struct Neighbours : Nodes {
  using In = Values<State, 3>;
  using Out = State;

  template <class Line>
  static BPLG_DEVICE Size element(const Line& line, unsigned node) {
    return First + Nodes::index(line, node) * Step;
  }

  template <class Source, int Alignment, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    const Size i = element(line, node);
    x.item[0] = x.item[2] = Op::get(parameters).template boundary<State>();
    if (i >= Stride) x.item[0] = Source::template read<Alignment>(parameters, line, i - Stride, 0);
    x.item[1] = Source::template read<Alignment>(parameters, line, i, 0);
    if (i + Stride < Length) x.item[2] = Source::template read<Alignment>(parameters, line, i + Stride, 0);
  }

  template <class Line>
  static BPLG_DEVICE State compute(Parameters parameters, const Line& line, unsigned node, const In& x,
                                   unsigned /*lanes*/) {
    return Op::get(parameters)(x.item[0], x.item[1], x.item[2],
                               Op::at(parameters, line, Length, element(line, node), Stride, Stage));
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const State& y) {
    Destination::template write<Alignment>(parameters, line, element(line, node), 0, y);
  }
};

// A port whose node k starts at Offset + Direction · Width · k, on a line of `Length`. Past an end it reads
// the line again if it `Wraps`, and else zeros.
template <int Direction, int Width, Size Offset, Size Nodes, Size Length, bool Wraps>
struct PortOn {
  static constexpr int width = Width;
  static constexpr Size lowest = Offset - (Direction > 0 ? 0 : (Nodes - 1) * Width);
  static constexpr Size end = lowest + Nodes * Width;
  static constexpr bool inside = lowest >= 0 && end <= Length;
  using Index = Conditional<(Length < (1 << 28) && lowest > -(1 << 29) && end < (1 << 29)), int, Size>;

  template <class Array, int Alignment, class T>
  static constexpr bool is_vector = Alignment != 0 && inside&& Width > 1 && Offset % Width == 0 &&
                                    Array::contiguous_bytes >= word_bytes(Width * sizeof(T));

  static BPLG_DEVICE Index first(Size k) {
    return Index{Offset} + static_cast<Index>(k) * (Direction * Width);
  }
  static BPLG_DEVICE bool holds(Index i) { return inside || (i >= 0 && i < Index{Length}); }

  // The port's values are those of the node from `At` on.
  template <class Source, int Alignment, int At, class Line, class T, int N>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, Size k, T (&x)[N]) {
    if constexpr (is_vector<Source, Alignment, T>) {
      const auto vector = load<Values<T, Width>, word_bytes(Width * sizeof(T))>(
          Source::address(parameters, line, first(k), 0));
      static_for<Width>([&](auto w) { x[At + w.value] = vector.item[w.value]; });
    } else {
      static_for<Width>([&](auto w) {
        x[At + w.value] = read_one<Source, Alignment, T>(parameters, line, first(k) + w.value);
      });
    }
  }

  template <class Destination, int Alignment, int At, class Line, class T, int N>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size k, const T (&y)[N]) {
    if constexpr (is_vector<Destination, Alignment, T>) {
      Values<T, Width> vector;
      static_for<Width>([&](auto w) { vector.item[w.value] = y[At + w.value]; });
      store<word_bytes(Width * sizeof(T))>(Destination::address(parameters, line, first(k), 0), vector);
    } else {
      static_for<Width>([&](auto w) {
        const Index i = first(k) + w.value;
        if (holds(i)) Destination::template write<Alignment>(parameters, line, i, 0, y[At + w.value]);
      });
    }
  }

 private:
  template <class Source, int Alignment, class T, class Line>
  static BPLG_DEVICE T read_one(Parameters parameters, const Line& line, Index i) {
    if constexpr (Wraps) {
      if (lowest < -Length || end > 2 * Length) i %= Index{Length};
      if (lowest < 0 && i < 0) i += Index{Length};
      if (end > Length && i >= Index{Length}) i -= Index{Length};
    }
    if (!holds(i)) return T{};
    return Source::template read<Alignment>(parameters, line, i, 0);
  }
};

template <class Op, class T, class Nodes, Size Length, class From, class To>
struct Routes;

template <class Op, class T, class Nodes, Size Length, class... From, class... To>
struct Routes<Op, T, Nodes, Length, List<From...>, List<To...>> : Nodes {
  using In = Values<T, (From::width + ...)>;
  using Out = Values<Routed<typename Op::Type, T>, (To::width + ...)>;

  template <class Source, int Alignment, class Line>
  static BPLG_DEVICE void read(Parameters parameters, const Line& line, unsigned node, In& x) {
    read_ports<Source, Alignment, 0, From...>(parameters, line, Nodes::index(line, node), x);
  }

  template <class Line>
  static BPLG_DEVICE Out compute(Parameters parameters, const Line& line, unsigned node, const In& x,
                                 unsigned /*lanes*/) {
    Out y;
    apply_route(Op::get(parameters), x.item, y.item,
                Op::at(parameters, line, Length, Nodes::index(line, node)));
    return y;
  }

  template <class Destination, int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, unsigned node, const Out& y) {
    write_ports<Destination, Alignment, 0, To...>(parameters, line, Nodes::index(line, node), y);
  }

 private:
  template <class Source, int Alignment, int At, class Port, class... Later, class Line>
  static BPLG_DEVICE void read_ports(Parameters parameters, const Line& line, Size k, In& x) {
    Port::template read<Source, Alignment, At>(parameters, line, k, x.item);
    if constexpr (sizeof...(Later) > 0)
      read_ports<Source, Alignment, At + Port::width, Later...>(parameters, line, k, x);
  }

  // Last port first, so that an earlier one wins.
  template <class Destination, int Alignment, int At, class Port, class... Later, class Line>
  static BPLG_DEVICE void write_ports(Parameters parameters, const Line& line, Size k, const Out& y) {
    if constexpr (sizeof...(Later) > 0)
      write_ports<Destination, Alignment, At + Port::width, Later...>(parameters, line, k, y);
    Port::template write<Destination, Alignment, At>(parameters, line, k, y.item);
  }
};

// An array seen through a Route from T whose node i turns the array's run i of `Run` elements into element i,
// or the reverse. Such a Route needs no stage of its own.
template <class Inner, class Op, class T, Size Length, int Run, bool InOneAccess>
struct InRuns {
  using Raw = void;
  using Result = Routed<typename Op::Type, T>;
  static constexpr bool needs_alignment = Inner::needs_alignment;
  static constexpr int contiguous_bytes = 0;

  template <int Alignment, class Line>
  static BPLG_DEVICE Result read(Parameters parameters, const Line& line, Size base, Size offset) {
    T x[Run];
    if constexpr (InOneAccess && Alignment != 0) {
      Inner::read_run(parameters, line, base * Run, offset * Run, x);
    } else {
      static_for<Run>([&](auto i) {
        x[i.value] = Inner::template read<Alignment>(parameters, line, base * Run, offset * Run + i.value);
      });
    }
    Result y[1];
    apply_route(Op::get(parameters), x, y, Op::at(parameters, line, Length, base + offset));
    return y[0];
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    const T x[1] = {value};
    Result y[Run];
    apply_route(Op::get(parameters), x, y, Op::at(parameters, line, Length, base + offset));
    if constexpr (InOneAccess && Alignment != 0) {
      Inner::write_run(parameters, line, base * Run, offset * Run, y);
    } else {
      static_for<Run>([&](auto i) {
        Inner::template write<Alignment>(parameters, line, base * Run, offset * Run + i.value, y[i.value]);
      });
    }
  }
};

}  // namespace bplg::detail::gpu
