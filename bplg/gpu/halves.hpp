// A pass whose values cross shared memory in halves, so that it needs half as much:
//
//   write the low halves | read them | write the high halves | read them
//
// with a barrier at each bar. Meanwhile the other halves wait in registers, of which a multiprocessor has up
// to four times as many bytes. A half is just bytes, so no function may come between shared memory and its
// reader.
#pragma once

#include <bplg/gpu/pass.hpp>

namespace bplg::detail::gpu {

// Other values cross whole, since their halves would be narrower than a bank.
template <class T>
inline constexpr bool has_halves = sizeof(T) % 8 == 0;

// The word in which half a T moves.
template <class T>
inline constexpr int half_word = word_bytes(sizeof(T)) / 2;

template <class T>
using HalfOf = Values<WordOf<T, half_word<T>>, sizeof(T) / 2 / half_word<T>>;

// Shared memory that holds one half of each value. A read gives zeros for the other.
template <int Which, class T, class LineDigits, class ElementDigits, int Plane>
struct SharedHalf {
  using Memory = Shared<HalfOf<T>, LineDigits, ElementDigits, Plane, half_word<T>>;
  using Raw = void;
  static constexpr bool widens = false;
  static constexpr int run_bytes = 0;

  template <int Wide, class Line>
  static BPLG_DEVICE T read(Parameters parameters, const Line& line, Size base, Size offset) {
    Values<HalfOf<T>, 2> halves{};
    halves.item[Which] = Memory::template read<Wide>(parameters, line, base, offset);
    return bit_cast<T>(halves);
  }

  template <int Wide, class Line>
  static BPLG_DEVICE void write(Parameters parameters, const Line& line, Size base, Size offset,
                                const T& value) {
    Memory::template write<Wide>(parameters, line, base, offset,
                                 bit_cast<Values<HalfOf<T>, 2>>(value).item[Which]);
  }
};

inline constexpr int both_halves = 2;

// A side of a stage, with its shared memory holding only that half.
template <int Which, class Array, bool Whole = Which == both_halves>
struct Halved {
  static_assert(Whole);
  using Type = Array;
};
template <int Which, class T, class LineDigits, class ElementDigits, int Plane, int Bytes>
struct Halved<Which, Shared<T, LineDigits, ElementDigits, Plane, Bytes>, false> {
  using Type = SharedHalf<Which, T, LineDigits, ElementDigits, Plane>;
};
template <int Which, class Inner, class Function, Size From, Size To>
struct Halved<Which, Mapped<Inner, Function, From, To>, false> {
  using Type = Mapped<typename Halved<Which, Inner>::Type, Function, From, To>;
};

// Gives each T in `x` that half of its namesake in `from`.
template <int Which, class T, class In>
BPLG_DEVICE void take_half(In& x, const In& from) {
  constexpr int count = sizeof(In) / sizeof(HalfOf<T>);
  auto halves = bit_cast<Values<HalfOf<T>, count>>(x);
  const auto others = bit_cast<Values<HalfOf<T>, count>>(from);
  BPLG_UNROLL
  for (int i = Which; i < count; i += 2) halves.item[i] = others.item[i];
  x = bit_cast<In>(halves);
}

// What a thread holds where it has no node. Unset, it would take registers from the kernel's first
// instruction on, and zeros cost an instruction each; so it is whatever those registers held before.
template <class T, class New, class Old>
BPLG_DEVICE New left_over(const Old& old) {
  if constexpr (!has_halves<T> || sizeof(New) % sizeof(T) != 0 || sizeof(Old) % sizeof(T) != 0) {
    return {};
  } else {
    constexpr int count = sizeof(New) / sizeof(HalfOf<T>);
    constexpr int old_count = sizeof(Old) / sizeof(HalfOf<T>);
    const auto before = bit_cast<Values<HalfOf<T>, old_count>>(old);
    Values<HalfOf<T>, count> halves{};
    BPLG_UNROLL
    for (int i = 0; i < (count < old_count ? count : old_count); ++i) halves.item[i] = before.item[i];
    return bit_cast<New>(halves);
  }
}

template <class TheStage, unsigned Threads>
using Inputs = Values<typename TheStage::In, TheStage::template turns<Threads>>;
template <class TheStage, unsigned Threads>
using Outputs = Values<typename TheStage::Out, TheStage::template turns<Threads>>;

// From the stage `Writer`, of which this thread is number t, to the `Reader`, of which it is number u.
template <unsigned Threads, class Writer, class Reader>
struct Handover {
  using T = typename Reader::Source::Raw;

  static BPLG_DEVICE Inputs<Reader, Threads> run(Parameters parameters, unsigned t, unsigned u,
                                                 const Outputs<Writer, Threads>& y) {
    auto x = left_over<T, Inputs<Reader, Threads>>(y);
    if constexpr (has_halves<T>) {
      cross<0>(parameters, t, u, y, x);
      fence<Reader::before>();
      cross<1>(parameters, t, u, y, x);
    } else {
      cross<both_halves>(parameters, t, u, y, x);
    }
    return x;
  }

 private:
  template <int Which>
  static BPLG_DEVICE void cross(Parameters parameters, unsigned t, unsigned u,
                                const Outputs<Writer, Threads>& y, Inputs<Reader, Threads>& x) {
    using Destination = typename Halved<Which, typename Writer::Destination>::Type;
    using Source = typename Halved<Which, typename Reader::Source>::Type;
    Writer::template each_node<Threads>(
        parameters, t, [&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) {
          Writer::template write<Destination>(parameters, line, node, y.item[turn]);
        });
    fence<Reader::before>();
    Reader::template each_node<Threads>(
        parameters, u, [&](int turn, const auto& line, unsigned node, unsigned /*lanes*/) {
          typename Reader::In read;
          Reader::Work::template read<Source, aligned_for_elements>(parameters, line, node, read);
          if constexpr (Which == both_halves) {
            x.item[turn] = read;
          } else {
            take_half<Which, T>(x.item[turn], read);
          }
        });
  }
};

// Runs `This` stage on the values x that thread t has read, and then the later ones. `FromShared` says that
// others may still be reading theirs.
template <unsigned Threads, bool FromShared, class This>
BPLG_DEVICE void run_in_halves(Parameters parameters, unsigned t, const Inputs<This, Threads>& x) {
  This::template each_node<Threads>(
      parameters, t, [&](int turn, const auto& line, unsigned node, unsigned lanes) {
        This::write(parameters, line, node, This::Work::compute(parameters, line, node, x.item[turn], lanes));
      });
}

template <unsigned Threads, bool FromShared, class This, class Next, class... Later>
BPLG_DEVICE void run_in_halves(Parameters parameters, unsigned t, const Inputs<This, Threads>& x) {
  auto y = left_over<typename Next::Source::Raw, Outputs<This, Threads>>(x);
  This::template each_node<Threads>(
      parameters, t, [&](int turn, const auto& line, unsigned node, unsigned lanes) {
        y.item[turn] = This::Work::compute(parameters, line, node, x.item[turn], lanes);
      });
  if constexpr (FromShared) block_barrier();
  const unsigned u = stage_thread<Threads>();
  run_in_halves<Threads, true, Next, Later...>(parameters, u,
                                               Handover<Threads, This, Next>::run(parameters, t, u, y));
}

// As pass_kernel.
template <int WordCount, int Threads, int Blocks, class First, class... Rest>
BPLG_KERNEL(Threads, Blocks)
void halves_kernel(const Words<WordCount> words) {
  const Parameters parameters{words.item};
  const unsigned t = stage_thread<Threads>();
  Inputs<First, Threads> x{};
  First::template read_global<Threads>(parameters, t, x.item);
  run_in_halves<Threads, false, First, Rest...>(parameters, t, x);
}

}  // namespace bplg::detail::gpu
