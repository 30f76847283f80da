// What a stage reads from and writes to. Each has
//
//   read<Wide>(parameters, line, base, offset)            write<Wide>(parameters, line, base, offset, value)
//
// for element base + offset of a line. `offset` is a constant, so one address serves all of a node's
// elements. `Wide` says that the pointers are aligned for wide accesses; it matters only where `widens`.
#pragma once

#include <bplg/core/tuple.hpp>
#include <bplg/gpu/lines.hpp>

namespace bplg::detail::gpu {

// Shared memory. A value of several words is stored as planes, `Plane` words apart, so that its size has no
// bearing on bank conflicts. The planner picks digits between which no base + offset carries.
template <class T, class LineDigits, class ElementDigits, int Plane>
struct Shared {
  static constexpr bool widens = false;
  static constexpr int run_bytes = 0;
  static constexpr unsigned bytes = word_bytes(sizeof(T));

  template <class Line>
  static BPLG_DEVICE char* address(const Line& line, Size base, Size offset) {
    const unsigned word = LineDigits::template of<unsigned>(line.local) +
                          ElementDigits::template of<unsigned>(static_cast<unsigned>(base));
    return shared_memory() + word * bytes +
           ElementDigits::template of<unsigned>(static_cast<unsigned>(offset)) * bytes;
  }

  template <bool Wide, class Line>
  static BPLG_DEVICE T read(Parameters /*parameters*/, const Line& line, Size base, Size offset) {
    return load<T, bytes>(address(line, base, offset), Plane * bytes);
  }

  template <bool Wide, class Line>
  static BPLG_DEVICE void write(Parameters /*parameters*/, const Line& line, Size base, Size offset,
                                const T& value) {
    store<bytes>(address(line, base, offset), value, Plane * bytes);
  }
};

// One array in global memory, whose address is in `Word`. Strides are in bytes. Its elements are aligned to
// `Narrow` bytes; if the pointer allows, its lines are to `Widest`.
template <class Stored, int Word, int Narrow, int Widest, class Stride, class... LineStrides>
struct Global {
  static constexpr int element_word =
      word_bytes(sizeof(Stored)) < Widest ? word_bytes(sizeof(Stored)) : Widest;
  static constexpr bool widens = Widest > Narrow;
  // The most that one access can take of consecutive elements.
  static constexpr int run_bytes =
      same<Stored, Computed<Stored>> && same<Stride, Known<sizeof(Stored)>> ? Widest : 0;

  template <class Line>
  static BPLG_DEVICE char* address(Parameters parameters, const Line& line, Size base, Size offset) {
    const Size stride = Stride::get(parameters);
    return parameters.pointer(Word) + offset_of<LineStrides...>(parameters, line) + base * stride +
           offset * stride;
  }

  template <bool Wide, class Line>
  static BPLG_DEVICE Computed<Stored> read(Parameters parameters, const Line& line, Size base, Size offset) {
    return static_cast<Computed<Stored>>(
        load < Stored, Wide ? element_word : Narrow > (address(parameters, line, base, offset)));
  }

  template <bool Wide, class Line, class Value>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const Value& value) {
    store<Wide ? element_word : Narrow>(address(parameters, line, base, offset), static_cast<Stored>(value));
  }
};

// Several arrays, each holding one member of T.
template <class T, class... Arrays>
struct Zipped {
  static constexpr bool widens = (Arrays::widens || ...);
  static constexpr int run_bytes = 0;

  template <bool Wide, class Line>
  static BPLG_DEVICE T read(Parameters parameters, const Line& line, Size base, Size offset) {
    return bit_cast<T>(bplg::tuple(Arrays::template read<Wide>(parameters, line, base, offset)...));
  }

  template <bool Wide, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    using Each = Tuple<decltype(Arrays::template read<Wide>(parameters, line, base, offset))...>;
    write_members<Wide>(parameters, line, base, offset, bit_cast<Each>(value),
                        IndicesTo<sizeof...(Arrays)>{});
  }

 private:
  template <bool Wide, class Line, class Each, int... I>
  static BPLG_DEVICE void write_members(Parameters parameters, const Line& line, Size base, Size offset,
                                        const Each& values, Indices<I...> /*members*/) {
    (Arrays::template write<Wide>(parameters, line, base, offset, bplg::element<I>(values)), ...);
  }
};

// An array that does not cover the line. From `Word`: the index of its first element, its length, and the
// value that is read elsewhere. Writes elsewhere are dropped.
template <class Inner, int Word>
struct Window {
  static constexpr bool widens = Inner::widens;
  static constexpr int run_bytes = 0;

  static BPLG_DEVICE bool covers(Parameters parameters, Size i) {
    return static_cast<unsigned long long>(i - parameters.number(Word)) < parameters.word[Word + 1];
  }

  template <bool Wide, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    using T = decltype(Inner::template read<Wide>(parameters, line, base, offset));
    if (!covers(parameters, base + offset)) return T(parameters.object<T>(Word + 2));
    return Inner::template read<Wide>(parameters, line, base - parameters.number(Word), offset);
  }

  template <bool Wide, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    if (!covers(parameters, base + offset)) return;
    Inner::template write<Wide>(parameters, line, base - parameters.number(Word), offset, value);
  }
};

// Part p of a long line: its element i is element Start(p) + i · Step of the whole.
template <class Inner, class Start, Size Step>
struct Part {
  static constexpr bool widens = Inner::widens;
  static constexpr int run_bytes = 0;

  template <bool Wide, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    return Inner::template read<Wide>(parameters, line, Start::template of<Size>(line.part) + base * Step,
                                      offset * Step);
  }

  template <bool Wide, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    Inner::template write<Wide>(parameters, line, Start::template of<Size>(line.part) + base * Step,
                                offset * Step, value);
  }
};

// A function of one element, applied on the way in or out. It takes lines of `From` elements and gives lines
// of `To`. Only a source can grow, with zeros; only a destination needs to drop what is cut off.
template <class Inner, class Function, Size From, Size To>
struct Mapped {
  static constexpr bool widens = Inner::widens || Function::widens;
  static constexpr int run_bytes = 0;

  template <bool Wide, class Line>
  static BPLG_DEVICE auto read(Parameters parameters, const Line& line, Size base, Size offset) {
    const auto apply = [&] {
      return Function::template apply<Wide>(parameters, line, base, offset,
                                            Inner::template read<Wide>(parameters, line, base, offset));
    };
    if (To > From && base + offset >= From) return decltype(apply()){};
    return apply();
  }

  template <bool Wide, class Line, class T>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    if (To < From && base + offset >= To) return;
    Inner::template write<Wide>(parameters, line, base, offset,
                                Function::template apply<Wide>(parameters, line, base, offset, value));
  }
};

}  // namespace bplg::detail::gpu
