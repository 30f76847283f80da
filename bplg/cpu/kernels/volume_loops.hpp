// The loops of a Window, a Gather and a Serial. They see dense buffers of the operator's own types, so one loop
// serves arrays of every type and layout.
#pragma once

#include <bplg/cpu/kernels/volume_call.hpp>

#if !defined(__CUDACC__)
#include <bplg/cpu/kernels/values.hpp>
#endif

namespace bplg::detail::cpu {

#if defined(__CUDACC__)

// nvcc does not compile packs. The namespace keeps this function apart from the real one.
inline namespace without_packs {

template <class Op, class In>
const VolumeKernels* volume_kernels_for() {
  return nullptr;
}

}  // namespace without_packs

#else

template <class... T>
constexpr int widest_of(List<T...> /*members*/) {
  return std::max({static_cast<int>(sizeof(T))...});
}

// The widest number of the input and the output fills a register.
template <class Op, class In, int Bytes>
inline constexpr int volume_lanes = Bytes / std::max(widest_of(typename Members<In>::Types{}),
                                                     widest_of(typename Members<VolumeResult<Op, In>>::Types{}));

template <class T, int W>
BPLG_FN Wide<T, W> load_members(const std::byte* const* arrays, Size i) {
  Wide<T, W> value;
  static_for<Members<T>::count>([&](auto m) BPLG_INLINE {
    auto& member = Members<Wide<T, W>>::template get<decltype(m)::value>(value);
    using Member = std::remove_reference_t<decltype(member)>;
    const std::byte* const from = arrays[m.value] + i * Size{sizeof(LaneOf<Member>)};
    if constexpr (W == 0) member = *reinterpret_cast<const Member*>(from);
    else member = Member::load(from);
  });
  return value;
}

// `value` may have scalars where T has packs, and masks where it has bools.
template <class T, int W, class Value>
BPLG_FN void store_members(std::byte* const* arrays, Size i, const Value& value) {
  static_for<Members<T>::count>([&](auto m) BPLG_INLINE {
    constexpr int k = decltype(m)::value;
    using Number = MemberOf<T, k>;
    const auto& member = Members<Value>::template get<k>(value);
    std::byte* const to = arrays[k] + i * Size{sizeof(Number)};
    if constexpr (W == 0) *reinterpret_cast<Number*>(to) = static_cast<Number>(member);
    else if constexpr (same<Number, bool>) Pack<unsigned char, W>(bplg::convert<unsigned char>(member)).store(to);
    else Pack<Number, W>(member).store(to);
  });
}

struct TableReader {
  template <class T, class I>
  BPLG_FN auto load(const Table<T>& table, const I& i) const {
    if constexpr (is_pack<I>) {
      static_assert(is_number<T>, "bplg: a table that a Window or a Gather reads by lanes must hold numbers");
      constexpr int W = LaneFacts<I>::count;
      T entries[W];
      BPLG_UNROLL
      for (int lane = 0; lane < W; ++lane) entries[lane] = table.data()[i[lane]];
      return Pack<T, W>::load(entries);
    } else {
      return table.data()[i];
    }
  }
};

// The position of W outputs of a row, from element `first`. Spare lanes repeat the last one.
template <int W>
struct RowAt : TableReader {
  const VolumeCall& call;
  int first;

  BPLG_FN Pack<int, W> index(int axis) const {
    if (axis != call.row_axis) return call.index[axis];
    const Pack<int, W> element = Pack<int, W>::lane_numbers() + first;
    const Pack<int, W> last = call.length[axis] - 1;
    return bplg::min(call.channels == 1 ? element : element / call.channels, last);
  }
  BPLG_FN int length(int axis) const { return call.length[axis]; }
};

// The last block steps back to end with the row.
template <class F>
BPLG_FN void each_block(int count, int block, const F& f) {
  const int last = std::max(count - block, 0);
  for (int next = 0; next < count; next += block) f(std::min(next, last));
}

template <class Op, class In>
struct WindowLoop {
  using Out = VolumeResult<Op, In>;

  template <int W>
  struct Taps {
    static constexpr bool unrolled = false;

    const VolumeCall& call;
    int first;

    BPLG_FN int count() const { return call.steps; }
    BPLG_FN Wide<In, W> read(int item, int tap) const {
      Size offset = 0;
      if constexpr (NetworkOf<Op>::kind != Kind::map) {
        offset = call.taps[tap] + call.turn;
        offset -= offset < call.ring ? 0 : call.ring;
      }
      return load_members<In, W>(call.in, offset + first + item * W);
    }
    BPLG_FN RowAt<W> at(int item) const { return {{}, call, call.first + first + item * W}; }
  };

  // Enough folds at once to hide the latency of each, while their states stay in registers.
  static constexpr int items() {
    if constexpr (folds_window<Op>)
      return sizeof(start_at(some<const Op&>(), some<Probe<In>>(), 0)) <= sizeof(In) ? 8 : 4;
    else return 1;
  }
  template <int Bytes>
  static constexpr int block = volume_lanes<Op, In, Bytes> * items();

  template <int Bytes>
  static BPLG_FN void run(const VolumeCall* given) {
    constexpr int W = volume_lanes<Op, In, Bytes>;
    const VolumeCall call = *given;
    const Op op = *reinterpret_cast<const Op*>(call.op);
    each_block(call.count, block<Bytes>, [&](int first) BPLG_INLINE {
      run_window<items()>(op, Taps<W>{call, first}, [&](int item, const auto& y) BPLG_INLINE {
        store_members<Out, W>(call.out, Size{first} + item * W, y);
      });
    });
  }
};

template <class Op, class In>
struct GatherLoop {
  static constexpr int rank = NetworkOf<Op>::rank;

  template <int W>
  struct Source {
    const VolumeCall& call;

    BPLG_FN int origin() const { return 0; }
    BPLG_FN int length(int axis) const { return call.input_length[axis]; }
    template <class Position, class Index>
    BPLG_FN auto moved(const Position& position, int axis, const Index& i) const {
      return position + (axis == rank - 1 ? i : i * call.input_pitch[axis]);
    }

    // Gather instructions are slower than this on most processors.
    template <class T, int N>
    BPLG_FN Pack<T, N> each(const int* positions) const {
      if constexpr (sizeof(T) * N > 16) {
        return join(each<T, N / 2>(positions), each<T, N / 2>(positions + N / 2));
      } else {
        typename Pack<T, N>::Vector vector = {};
        BPLG_UNROLL
        for (int lane = 0; lane < N; ++lane) {
          T number;
          __builtin_memcpy(&number, call.in[0] + Size{positions[lane]} * Size{sizeof(In)}, sizeof number);
          vector[lane] = number;
        }
        return {FromVector{}, vector};
      }
    }

    BPLG_FN Pack<In, W> read(const Pack<int, W>& position) const {
      int positions[W];
      position.store(positions);
      return each<In, W>(opaque(+positions));
    }

    BPLG_FN auto read_pair(const Pack<int, W>& position) const {
      if constexpr (sizeof(In) == 4) {  // a pair is one load
        int positions[W];
        position.store(positions);
        const int* const from = opaque(+positions);
        const auto low = reinterpret<Pack<In, W>>(each<double, W / 2>(from));
        const auto high = reinterpret<Pack<In, W>>(each<double, W / 2>(from + W / 2));
        return bplg::tuple(shuffle<EveryOtherChunk<1, 0>>(low, high, IndicesTo<W>{}),
                           shuffle<EveryOtherChunk<1, 1>>(low, high, IndicesTo<W>{}));
      } else {
        return bplg::tuple(read(position), read(position + 1));
      }
    }
  };

  // Each step of the fold is taken for this many packs, which then share the cache lines that they read.
  static constexpr int items = 4;
  template <int Bytes>
  static constexpr int lanes = std::min(volume_lanes<Op, In, Bytes>, Bytes / 4);
  template <int Bytes>
  static constexpr int block = lanes<Bytes> * items;

  template <int Bytes>
  static BPLG_FN void run(const VolumeCall* given) {
    constexpr int W = lanes<Bytes>;
    const VolumeCall call = *given;
    const Op op = *reinterpret_cast<const Op*>(call.op);
    const Sampler<Source<W>, rank> x{{call}};
    each_block(call.count, block<Bytes>, [&](int first) BPLG_INLINE {
      const auto at = [&](int item) BPLG_INLINE { return RowAt<W>{{}, call, call.first + first + item * W}; };
      decltype(op.template start<Pack<In, W>>(at(0))) states[items];
      for (int item = 0; item < items; ++item) states[item] = op.template start<Pack<In, W>>(at(item));
      for (int step = 0; step < call.steps; ++step) {
        for (int item = 0; item < items; ++item) fold_into(op, states[item], x, step, at(item));
      }
      for (int item = 0; item < items; ++item)
        store_members<VolumeResult<Op, In>, W>(call.out, Size{first} + item * W, detail::leave(op, states[item], at(item)));
    });
  }
};

template <class Op, class In>
struct SerialLoop {
  using Out = VolumeResult<Op, In>;

  // W lines, or with W = 0 one.
  template <int W>
  struct Line : TableReader {
    using Value = Wide<In, W>;
    using State = SerialState<Op, Value>;

    const VolumeCall& call;
    int line, length, first, last;

    BPLG_FN Size place(Size i, Size pitch) const { return W == 0 ? line * pitch + i : i * pitch + line; }
    BPLG_FN Value read(int i) const { return load_members<In, W>(call.in, place(i - call.origin, call.pitch)); }
    template <class Y>
    BPLG_FN void write(int i, const Y& y) const {
      store_members<Out, W>(call.out, place(i - call.output_origin, call.output_pitch), y);
    }
    BPLG_FN State& state(int j) const { return reinterpret_cast<State*>(call.states)[j]; }
  };

  template <int Bytes>
  static constexpr int block = takes_scalars<Op>() ? 1 : volume_lanes<Op, In, Bytes>;

  template <int Bytes>
  static BPLG_FN void run(const VolumeCall* given) {
    const VolumeCall call = *given;
    const Op op = *reinterpret_cast<const Op*>(call.op);
    constexpr int skew = NetworkOf<Op>::skew;
    if constexpr (skew == 0) {
      constexpr int W = takes_scalars<Op>() ? 0 : block<Bytes>;
      static_assert(sizeof(typename Line<W>::State) <= sizeof(SerialState<Op, In>) * block<Bytes>,
                    "bplg: the State of a Serial must be fields of one size, unless it branches");
      const int end = call.first + call.count;
      for (int first = call.first; first < end; first += call.part) {
        for (int line = 0; line < call.lines; line += block<Bytes>)
          op(Line<W>{{}, call, line, call.length[0], first, std::min(first + call.part, end)});
      }
    } else {
      // One line. The states of the one before start at `origin`, and its own at `output_origin`.
      using State = SerialState<Op, In>;
      State* const states = reinterpret_cast<State*>(call.states);
      State left{};
      for (int i = 0; i < call.count; ++i) {
        left = op(left, Above<State, skew>{states + call.origin + i - skew}, load_members<In, 0>(call.in, i));
        states[call.output_origin + i] = left;
        store_members<Out, 0>(call.out, i, detail::leave(op, left, NotCallable{}));
      }
    }
  }
};

template <class Loop>
VolumeLoop volume_loop([[maybe_unused]] Isa isa) {
  if constexpr (has_wide_sets) {
    if (volume_isa(isa) == Isa::avx2) return {Target<Isa::avx2>::run<Loop, const VolumeCall*>, Loop::template block<32>};
  }
  return {Target<Isa::baseline>::run<Loop, const VolumeCall*>, Loop::template block<16>};
}

template <class Op, class In, Kind K = NetworkOf<Op>::kind>
inline constexpr VolumeKernels volume_kernels = {volume_loop<
    Conditional<K == Kind::gather, GatherLoop<Op, In>, Conditional<K == Kind::serial, SerialLoop<Op, In>, WindowLoop<Op, In>>>>};

template <class Op, class In>
const VolumeKernels* volume_kernels_for() {
  return &volume_kernels<Op, In>;
}

#endif

}  // namespace bplg::detail::cpu
