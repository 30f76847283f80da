// What a stage reads from and writes to. Each kind of array has
//
//   read<Alignment>(parameters, line, base, offset)
//   write<Alignment>(parameters, line, base, offset, value)
//
// for element base + offset of a line. `offset` is a constant, so one address serves all of a node's
// elements. `Alignment` is that of the pointers, as in word 0; it matters only to one that `needs_alignment`.
// The arguments are not a struct, since NVRTC 13.0 then shares less of the arithmetic on addresses.
//
// Those that allow vector accesses also give the `address` of an element, which holds a `Raw`, and turn that
// into a value and back by `loaded` and `stored`. Global memory also has `read_run` and `write_run`, which
// move consecutive elements in one access, if the launch found such runs aligned and whole.
#pragma once

#include <bplg/core/tuple.hpp>
#include <bplg/gpu/kernels/lines.hpp>

namespace bplg::detail::gpu {

// Memory that holds values as they are.
template <class T>
struct Plain {
  using Raw = T;

  template <int Alignment, class Line>
  static BPLG_DEVICE T loaded(Parameters /*parameters*/, const Line& /*line*/, Size /*base*/, Size /*offset*/,
                              const T& raw) {
    return raw;
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE T stored(Parameters /*parameters*/, const Line& /*line*/, Size /*base*/, Size /*offset*/,
                              const T& value) {
    return value;
  }
};

// Shared memory. A value of several words is stored as planes, `Plane` words apart, so that its size has no
// bearing on bank conflicts. The planner picks digits between which no base + offset carries.
template <class T, class LineDigits, class ElementDigits, int Plane, int Bytes = word_bytes(sizeof(T))>
struct Shared : Plain<T> {
  static constexpr bool needs_alignment = false;
  static constexpr int contiguous_bytes = 0;
  static constexpr unsigned bytes = Bytes;

  template <class Line>
  static BPLG_DEVICE char* address(Parameters /*parameters*/, const Line& line, Size base, Size offset) {
    const unsigned word = LineDigits::template of<unsigned>(line.local) +
                          ElementDigits::template of<unsigned>(static_cast<unsigned>(base));
    return shared_memory() + word * bytes +
           ElementDigits::template of<unsigned>(static_cast<unsigned>(offset)) * bytes;
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE T read(Parameters parameters, const Line& line, Size base, Size offset) {
    return load<T, bytes>(address(parameters, line, base, offset), Plane * bytes);
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    store<bytes>(address(parameters, line, base, offset), value, Plane * bytes);
  }
};

// One array in global memory, whose address is in `Word`. Strides are in bytes. Its elements are aligned to
// `Narrow` bytes; if the pointer allows, its lines are to `Widest`.
template <class Stored, int Word, int Narrow, int Widest, class Stride, class... LineStrides>
struct Global : Plain<Stored> {
  static constexpr int element_word =
      word_bytes(sizeof(Stored)) < Widest ? word_bytes(sizeof(Stored)) : Widest;
  template <int Alignment>
  static constexpr int word = Alignment != 0 ? element_word : Narrow;
  static constexpr bool needs_alignment = Widest > Narrow;
  // The most that one access can take of consecutive elements.
  static constexpr int contiguous_bytes =
      same<Stored, Computed<Stored>> && same<Stride, Known<sizeof(Stored)>> ? Widest : 0;

  template <class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, Size base, Size offset) {
    const Size stride = Stride::get(parameters);
    return parameters.pointer(Word) + offset_of<LineStrides...>(parameters, line) + base * stride +
           offset * stride;
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE Computed<Stored> read(Parameters parameters, const Line& line, Size base, Size offset) {
    return static_cast<Computed<Stored>>(
        load<Stored, word<Alignment>>(address(parameters, line, base, offset)));
  }

  template <int Alignment, class Line, class Value>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const Value& value) {
    store<word<Alignment>>(address(parameters, line, base, offset), static_cast<Stored>(value));
  }

  template <class Line, class T, int N>
  static BPLG_DEVICE void read_run(Parameters parameters, const Line& line, Size base, Size offset,
                                   T (&x)[N]) {
    const auto run = load<Values<Stored, N>, N * sizeof(Stored)>(address(parameters, line, base, offset));
    static_for<N>([&](auto i) { x[i.value] = static_cast<T>(run.item[i.value]); });
  }

  template <class Line, class T, int N>
  static BPLG_DEVICE void write_run(Parameters parameters, const Line& line, Size base, Size offset,
                                    const T (&y)[N]) {
    Values<Stored, N> run;
    static_for<N>([&](auto i) { run.item[i.value] = static_cast<Stored>(y[i.value]); });
    store<sizeof(run)>(address(parameters, line, base, offset), run);
  }
};

// Several arrays, each holding one member of T.
template <class T, class... Arrays>
struct Zipped {
  using Raw = void;
  static constexpr bool needs_alignment = (Arrays::needs_alignment || ...);
  static constexpr int contiguous_bytes = 0;

  template <int Alignment, class Line>
  static BPLG_DEVICE T read(Parameters parameters, const Line& line, Size base, Size offset) {
    return bit_cast<T>(bplg::tuple(Arrays::template read<Alignment>(parameters, line, base, offset)...));
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    using Each = Tuple<decltype(Arrays::template read<Alignment>(parameters, line, base, offset))...>;
    write_members<Alignment>(parameters, line, base, offset, bit_cast<Each>(value),
                             IndicesTo<sizeof...(Arrays)>{});
  }

 private:
  template <int Alignment, class Line, class Each, int... I>
  static BPLG_DEVICE void write_members(Parameters parameters, const Line& line, Size base, Size offset,
                                        const Each& values, Indices<I...> /*members*/) {
    (Arrays::template write<Alignment>(parameters, line, base, offset, bplg::element<I>(values)), ...);
  }
};

// An array that does not cover the line. From `Word`: the index of its first element, its length, and the
// value that is read elsewhere. Writes elsewhere are dropped. If `Short`, every index and length is below
// 2^31.
template <class Inner, int Word, bool Short>
struct BoundsChecked {
  using Raw = void;
  static constexpr bool needs_alignment = Inner::needs_alignment;
  static constexpr int contiguous_bytes = 0;

  static BPLG_DEVICE bool covers(Parameters parameters, Size i) {
    using Index = Conditional<Short, unsigned, unsigned long long>;
    return static_cast<Index>(i) - static_cast<Index>(parameters.word[Word]) <
           static_cast<Index>(parameters.word[Word + 1]);
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    using T = decltype(Inner::template read<Alignment>(parameters, line, base, offset));
    if (!covers(parameters, base + offset)) return T(parameters.object<T>(Word + 2));
    return Inner::template read<Alignment>(parameters, line, base - parameters.number(Word), offset);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    if (!covers(parameters, base + offset)) return;
    Inner::template write<Alignment>(parameters, line, base - parameters.number(Word), offset, value);
  }

  template <class Line, class T, int N>
  static BPLG_DEVICE void read_run(Parameters parameters, const Line& line, Size base, Size offset,
                                   T (&x)[N]) {
    static_for<N>([&](auto i) { x[i.value] = parameters.object<T>(Word + 2); });
    if (covers(parameters, base + offset))
      Inner::read_run(parameters, line, base - parameters.number(Word), offset, x);
  }

  template <class Line, class T, int N>
  static BPLG_DEVICE void write_run(Parameters parameters, const Line& line, Size base, Size offset,
                                    const T (&y)[N]) {
    if (covers(parameters, base + offset))
      Inner::write_run(parameters, line, base - parameters.number(Word), offset, y);
  }
};

// An array whose element i lies at place Order(i). It lets a stage leave its results where the first pass of
// an interleaved network will want them, so that this pass too can work in place.
template <class Inner, class Order>
struct Reordered {
  using Raw = void;
  static constexpr bool needs_alignment = Inner::needs_alignment;
  static constexpr int contiguous_bytes = 0;

  static BPLG_DEVICE Size place(Size i) { return Order::template of<Size>(static_cast<unsigned>(i)); }

  template <int Alignment, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::template read<Alignment>(parameters, line, place(base + offset), 0);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    Inner::template write<Alignment>(parameters, line, place(base + offset), 0, value);
  }
};

// Part p of a long line: its element i is element Start(p) + i · Step of the whole.
template <class Inner, class Start, Size Step>
struct Part {
  using Raw = typename Inner::Raw;
  static constexpr bool needs_alignment = Inner::needs_alignment;
  static constexpr int contiguous_bytes = 0;

  template <class Line>
  static BPLG_DEVICE Size in_whole(const Line& line, Size base) {
    return Start::template of<Size>(line.part) + base * Step;
  }

  template <int Alignment, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::template read<Alignment>(parameters, line, in_whole(line, base), offset * Step);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    Inner::template write<Alignment>(parameters, line, in_whole(line, base), offset * Step, value);
  }

  template <class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::address(parameters, line, in_whole(line, base), offset * Step);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto loaded(Parameters parameters, const Line& line, Size base, Size offset,
                                 const T& raw) {
    return Inner::template loaded<Alignment>(parameters, line, in_whole(line, base), offset * Step, raw);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE Raw stored(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    return Inner::template stored<Alignment>(parameters, line, in_whole(line, base), offset * Step, value);
  }
};

// A function of one element, applied on the way in or out. It takes lines of `From` elements and gives lines
// of `To`. Only a source can grow, with zeros; only a destination needs to drop what is cut off.
template <class Inner, class Function, Size From, Size To>
struct Mapped {
  using Raw = typename Inner::Raw;
  static constexpr bool needs_alignment = Inner::needs_alignment || Function::needs_alignment;
  static constexpr int contiguous_bytes = 0;

  template <int Alignment, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    const auto apply = [&] {
      return Function::template apply<Alignment>(
          parameters, line, base, offset, Inner::template read<Alignment>(parameters, line, base, offset));
    };
    if (To > From && base + offset >= From) return decltype(apply()){};
    return apply();
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    if (To < From && base + offset >= To) return;
    Inner::template write<Alignment>(
        parameters, line, base, offset,
        Function::template apply<Alignment>(parameters, line, base, offset, value));
  }

  template <class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::address(parameters, line, base, offset);
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE auto loaded(Parameters parameters, const Line& line, Size base, Size offset,
                                 const T& raw) {
    return Function::template apply<Alignment>(
        parameters, line, base, offset,
        Inner::template loaded<Alignment>(parameters, line, base, offset, raw));
  }

  template <int Alignment, class Line, class T>
  static BPLG_DEVICE Raw stored(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    return Inner::template stored<Alignment>(
        parameters, line, base, offset,
        Function::template apply<Alignment>(parameters, line, base, offset, value));
  }
};

}  // namespace bplg::detail::gpu
