// The loops of a Window, a Gather and a Serial. They see dense buffers of the operator's own types, so one
// loop serves arrays of every type and layout.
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
inline constexpr int volume_lanes = Bytes /
                                    std::max(widest_of(typename Members<In>::Types{}),
                                             widest_of(typename Members<VolumeResult<Op, In> >::Types{}));

template <class T, int W>
BPLG_FN Wide<T, W> load_members(const std::byte* const* arrays, Size i) {
  Wide<T, W> value;
  static_for<Members<T>::count>([&](auto m) BPLG_INLINE {
    auto& member = Members<Wide<T, W> >::template get<decltype(m)::value>(value);
    using Member = std::remove_reference_t<decltype(member)>;
    const std::byte* const from = arrays[m.value] + i * Size{sizeof(LaneOf<Member>)};
    if constexpr (W == 0)
      member = *reinterpret_cast<const Member*>(from);
    else
      member = Member::load(from);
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
    if constexpr (W == 0)
      *reinterpret_cast<Number*>(to) = static_cast<Number>(member);
    else if constexpr (same<Number, bool>)
      Pack<unsigned char, W>(bplg::convert<unsigned char>(member)).store(to);
    else
      Pack<Number, W>(member).store(to);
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
    const Pack<int, W> element = Pack<int, W>::lane_numbers() + first;
    if (axis == call.channel_axis) return element % call.channels;
    if (axis != call.row_axis) return call.index[axis];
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

  static BPLG_FN Size offset_of(const VolumeCall& call, int tap) {
    const Size offset = call.taps[tap] + call.turn;
    return offset < call.ring ? offset : offset - call.ring;
  }

  template <int... Extent>
  static constexpr int taps_of(Window<Extent...> /*network*/) {
    return (Extent * ... * 1);
  }
  static constexpr int taps_of(Map /*network*/) { return 1; }

  template <int W>
  struct Taps {
    static constexpr bool unrolled = false;

    const VolumeCall& call;
    const Size* offsets;  // of a Window with extents
    int first;

    BPLG_FN int count() const { return call.steps; }
    BPLG_FN Wide<In, W> read(int item, int tap) const {
      return load_members<In, W>(call.in,
                                 (folds_window<Op> ? offset_of(call, tap) : offsets[tap]) + first + item * W);
    }
    BPLG_FN RowAt<W> at(int item) const { return {{}, call, call.first + first + item * W}; }
  };

  // Enough folds at once to hide the latency of each, while their states stay in registers.
  static constexpr int items() {
    if constexpr (folds_window<Op>)
      return sizeof(start_at(some<const Op&>(), some<Probe<In> >(), 0)) <= sizeof(In) ? 8 : 4;
    else
      return 1;
  }
  template <int Bytes>
  static constexpr int block = volume_lanes<Op, In, Bytes>* items();

  template <int Bytes>
  static BPLG_FN void run(const VolumeCall* given) {
    constexpr int W = volume_lanes<Op, In, Bytes>;
    const VolumeCall call = *given;
    const Op op = *reinterpret_cast<const Op*>(call.op);
    Size offsets[taps_of(typename Op::Network{})];
    int tap = 0;
    for (Size& offset : offsets) offset = offset_of(call, tap++);
    each_block(call.count, block<Bytes>, [&](int first) BPLG_INLINE {
      if constexpr (!folds_window<Op>) {  // a fold loses as often as it gains
        for (const VolumeCall::Upcoming& row : call.upcoming)
          __builtin_prefetch(reinterpret_cast<const void*>(
              row.address + first * row.stride));  // NOLINT(performance-no-int-to-ptr)
      }
      run_window<items()>(op, Taps<W>{call, offsets, first}, [&](int item, const auto& y) BPLG_INLINE {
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

    // An offset that all lanes share is kept apart, so that the corners of a cell need only one list of them.
    struct Position {
      Pack<int, W> lanes;
      const In* data;
    };

    BPLG_FN Position origin() const { return {0, reinterpret_cast<const In*>(call.in[0])}; }
    BPLG_FN int length(int axis) const { return call.input_length[axis]; }
    BPLG_FN int pitch(int axis) const { return axis == rank - 1 ? 1 : call.input_pitch[axis]; }
    template <class Index>
    BPLG_FN Position moved(const Position& position, int axis, const Index& i) const {
      if constexpr (is_pack<Index>)
        return {position.lanes + i * pitch(axis), position.data};
      else
        return {position.lanes, position.data + i * pitch(axis)};
    }

    // Gather instructions are slower than these loads on most processors.
    BPLG_FN Pack<In, W> read(const Position& position) const {
      In values[W];
      BPLG_UNROLL
      for (int lane = 0; lane < W; ++lane) values[lane] = position.data[position.lanes[lane]];
      return Pack<In, W>::load(values);
    }

    // A pair is one load. Each 16 bytes of two packs get the pairs of their own lanes, for one shuffle.
    BPLG_FN auto read_pair(const Position& position) const {
      if constexpr (is_floating<In> && sizeof(In) * W >= 16) {
        const auto pairs = [&](int half) BPLG_INLINE {
          const auto chunk = [&](int c) BPLG_INLINE {
            const int lane = c * chunk_lanes + half * chunk_lanes / 2;
            const auto word = [&](int l) BPLG_INLINE {
              return *reinterpret_cast<const typename VectorOf<double, 1>::Loose*>(position.data +
                                                                                   position.lanes[l]);
            };
            if constexpr (sizeof(In) == 8)
              return Pack<In, 2>::load(position.data + position.lanes[lane]);
            else
              return reinterpret<Pack<In, 4> >(Pack<double, 2>(
                  FromVector{}, typename Pack<double, 2>::Vector{word(lane)[0], word(lane + 1)[0]}));
          };
          if constexpr (W == chunk_lanes)
            return chunk(0);
          else
            return join(chunk(0), chunk(1));
        };
        const Pack<In, W> low = pairs(0), high = pairs(1);
        return bplg::tuple(shuffle<Parted<0> >(low, high, IndicesTo<W>{}),
                           shuffle<Parted<1> >(low, high, IndicesTo<W>{}));
      } else {
        return bplg::tuple(read(position), read(moved(position, rank - 1, 1)));
      }
    }

   private:
    static constexpr int chunk_lanes = 16 / sizeof(In);

    template <int Parity>
    struct Parted {
      static constexpr int lane(int l) {
        const int own = 2 * (l % chunk_lanes);
        return own / chunk_lanes * W + l / chunk_lanes * chunk_lanes + own % chunk_lanes + Parity;
      }
    };
  };

  // Each step of the fold is taken for this many packs, which then share the cache lines that they read.
  static constexpr int items = 4;
  template <int Bytes>
  static constexpr int lanes = std::min(volume_lanes<Op, In, Bytes>, Bytes / 4);
  template <int Bytes>
  static constexpr int block = lanes<Bytes>* items;

  template <int Bytes>
  static BPLG_FN void run(const VolumeCall* given) {
    constexpr int W = lanes<Bytes>;
    const VolumeCall call = *given;
    const Op op = *reinterpret_cast<const Op*>(call.op);
    const Sampler<Source<W>, rank> x{{call}};
    each_block(call.count, block<Bytes>, [&](int first) BPLG_INLINE {
      const auto at = [&](int item) BPLG_INLINE { return RowAt<W>{{}, call, call.first + first + item * W}; };
      decltype(op.template start<Pack<In, W> >(at(0))) states[items];
      for (int item = 0; item < items; ++item) states[item] = op.template start<Pack<In, W> >(at(item));
      for (int step = 0; step < call.steps; ++step) {
        for (int item = 0; item < items; ++item) fold_into(op, states[item], x, step, at(item));
      }
      for (int item = 0; item < items; ++item)
        store_members<VolumeResult<Op, In>, W>(call.out, Size{first} + item * W,
                                               detail::leave(op, states[item], at(item)));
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
    BPLG_FN Value read(int i) const {
      return load_members<In, W>(call.in, place(i - call.origin, call.pitch));
    }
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
    if (volume_isa(isa) == Isa::avx2)
      return {Target<Isa::avx2>::run<Loop, const VolumeCall*>, Loop::template block<32>};
  }
  return {Target<narrowest_set>::run<Loop, const VolumeCall*>,
          Loop::template block<register_bytes(narrowest_set)>};
}

template <class Op, class In, Kind K = NetworkOf<Op>::kind>
inline constexpr VolumeKernels volume_kernels = {
    volume_loop<Conditional<K == Kind::gather, GatherLoop<Op, In>,
                            Conditional<K == Kind::serial, SerialLoop<Op, In>, WindowLoop<Op, In> > > >};

template <class Op, class In>
const VolumeKernels* volume_kernels_for() {
  return &volume_kernels<Op, In>;
}

#endif

}  // namespace bplg::detail::cpu
