// One way to call the operator of a Window, a Gather or a Serial, for every back end.
//
// A thread takes several outputs, or items, in step, so that their folds overlap. For a Window the back end
// gives their `Taps`:
//
//   static constexpr bool unrolled;     whether count() is a constant
//   int  count() const;
//   V    read(int item, int tap) const;        tap count() is the centre
//   auto at(int item) const;
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/network/operator_traits.hpp>

namespace bplg::detail {

inline constexpr int max_volume_rank = 3;

// The position of one scalar.
template <class Memory>
struct VolumeAt : Memory {
  int indices[max_volume_rank], lengths[max_volume_rank];

  BPLG_FN int index(int axis) const { return indices[axis]; }
  BPLG_FN int length(int axis) const { return lengths[axis]; }
};

template <class Op>
struct Starting {
  const Op& op;
  template <class... A>
  BPLG_FN auto operator()(const A&... a) const
      -> decltype(some<const Conditional<sizeof...(A) != 0, Op, void>&>().start(a...)) {
    return op.start(a...);
  }
};
template <class Op>
struct Folding {
  const Op& op;
  template <class... A>
  BPLG_FN auto operator()(const A&... a) const
      -> decltype(some<const Conditional<sizeof...(A) != 0, Op, void>&>().fold(a...)) {
    return op.fold(a...);
  }
};

template <class Op, class State, class X, class Position>
BPLG_FN auto fold_into(const Op& op, State& state, const X& x, int step, const Position& at) {
  const auto next = call_with_optional_at(Folding<Op>{op}, at, state, x, step);
  static_assert(!same<decltype(next), const NotCallable>,
                "bplg: this network needs `State fold(State, x, int) const`, then an optional At");
  if constexpr (!same<decltype(next), const NotCallable>) state = next;
  return next;
}

// The `x` of a Window with extents.
template <class Taps, int... Extent>
struct Neighbours {
  const Taps& taps;
  int item;

  BPLG_FN auto operator[](int tap) const { return taps.read(item, tap); }

  template <class... Offset>
  BPLG_FN auto operator()(Offset... offset) const {
    static_assert(sizeof...(Offset) == sizeof...(Extent),
                  "bplg: x takes an offset for each axis of the Window");
    int tap = 0;
    ((tap = tap * Extent + Extent / 2 + offset), ...);
    return (*this)[tap];
  }
};

template <class Op, class State>
using DeclaredRounds = decltype(some<const Op&>().unfinished(some<const State&>()));

template <int Items, class Op, class Taps, class State>
BPLG_FN void fold_taps(const Op& op, const Taps& taps, State (&states)[Items]) {
  const auto fold = [&](int tap) BPLG_INLINE {
    BPLG_UNROLL
    for (int item = 0; item < Items; ++item)
      fold_into(op, states[item], taps.read(item, tap), tap, taps.at(item));
  };
  if constexpr (Taps::unrolled) {
    BPLG_UNROLL
    for (int tap = 0; tap < taps.count(); ++tap) fold(tap);
  } else {
    for (int tap = 0; tap < taps.count(); ++tap) fold(tap);
  }
}

template <class Op, class Taps>
BPLG_FN auto start_at(const Op& op, const Taps& taps, int item) {
  auto state = call_with_optional_at(Starting<Op>{op}, taps.at(item), taps.read(item, taps.count()));
  static_assert(!same<decltype(state), NotCallable>,
                "bplg: a Window<> needs `State start(V centre) const`, then an optional At");
  return state;
}

// One item of an operator that does not fold.
template <class Op, class Taps>
BPLG_FN auto whole_window(const Op& op, const Taps& taps, int item, Map /*network*/) {
  return apply_map(op, taps.read(item, 0), taps.at(item));
}
template <class Op, class Taps, int... Extent>
BPLG_FN auto whole_window(const Op& op, const Taps& taps, int item, Window<Extent...> /*network*/) {
  auto y = call_with_optional_at(op, taps.at(item), Neighbours<Taps, Extent...>{taps, item});
  static_assert(!same<decltype(y), NotCallable>,
                "bplg: a Window with extents needs `template <class X> auto operator()(const X& x) const`");
  return y;
}

template <class Op>
inline constexpr bool folds_window = same<typename Op::Network, Window<>>;

// Calls emit(item, result) for each item.
template <int Items, class Op, class Taps, class Emit>
BPLG_FN void run_window(const Op& op, const Taps& taps, const Emit& emit) {
  if constexpr (folds_window<Op>) {
    using State = decltype(start_at(op, taps, 0));
    State states[Items];
    BPLG_UNROLL
    for (int item = 0; item < Items; ++item) states[item] = start_at(op, taps, item);
    if constexpr (valid<DeclaredRounds, Op, State>) {
      for (;;) {
        bool more = false;
        BPLG_UNROLL
        for (int item = 0; item < Items; ++item) more = more || detail::any(op.unfinished(states[item]));
        if (!more) break;
        fold_taps(op, taps, states);
        BPLG_UNROLL
        for (int item = 0; item < Items; ++item) states[item] = op.review(states[item]);
      }
    } else {
      fold_taps(op, taps, states);
    }
    BPLG_UNROLL
    for (int item = 0; item < Items; ++item) emit(item, detail::leave(op, states[item], taps.at(item)));
  } else {
    BPLG_UNROLL
    for (int item = 0; item < Items; ++item) emit(item, whole_window(op, taps, item, typename Op::Network{}));
  }
}

// The `x` of a Gather. The back end's `Source` has
//
//   Position    origin() const;
//   Position    moved(Position, int axis, Index i) const;      by i; it is read from −1 to length(axis) + 1
//   V           read(Position) const;
//   Tuple<V, V> read_pair(Position) const;                     with the next element along the last axis
template <class Source, int Rank>
struct Sampler {
  Source source;

  template <class... C>
  BPLG_FN auto operator()(const C&... coordinate) const {
    static_assert(sizeof...(C) == Rank, "bplg: x takes a coordinate for each axis of the Gather");
    return sample<0>(source.origin(), coordinate...);
  }

 private:
  template <int Axis, class Position>
  BPLG_FN auto sample(const Position& position) const {
    return source.read(position);
  }

  template <int Axis, class Position, class C, class... Rest>
  BPLG_FN auto sample(const Position& position, const C& coordinate, const Rest&... rest) const {
    using T = LaneOf<C>;
    // From −1, so that truncation is the floor. In this order a NaN lies outside.
    const C raised =
        bplg::min(C(static_cast<T>(source.length(Axis) + 1)), bplg::max(C(T(0)), C(coordinate + T(1))));
    const auto whole = bplg::convert<int>(raised);
    const auto cell = source.moved(source.moved(position, Axis, whole), Axis, -1);
    if constexpr (is_floating<T>) {
      const auto fraction = raised - bplg::convert<T>(whole);
      const auto between = [&](const auto& a, const auto& b) BPLG_INLINE { return a + (b - a) * fraction; };
      if constexpr (Axis == Rank - 1) {
        const auto pair = source.read_pair(cell);
        return between(element<0>(pair), element<1>(pair));
      } else {
        return between(sample<Axis + 1>(cell, rest...),
                       sample<Axis + 1>(source.moved(cell, Axis, 1), rest...));
      }
    } else {
      return sample<Axis + 1>(cell, rest...);
    }
  }
};

template <class Op, class V>
using DeclaredState = typename Op::template State<V>;
template <class Op, class V, bool = valid<DeclaredState, Op, V>>
struct SerialStateChoice {
  using Type = V;
};
template <class Op, class V>
struct SerialStateChoice<Op, V, true> {
  using Type = DeclaredState<Op, V>;
};
template <class Op, class V>
using SerialState = typename SerialStateChoice<Op, V>::Type;

template <class Op>
using DeclaredBranches = decltype(Op::branches);

template <class Op>
BPLG_FN constexpr bool takes_scalars() {
  if constexpr (valid<DeclaredBranches, Op>)
    return Op::branches;
  else
    return NetworkOf<Op>::skew != 0;
}

// The `above` of a Serial with a skew: the states from −Skew on.
template <class State, int Skew>
struct Above {
  const State* states;

  BPLG_FN State operator()(int offset) const { return states[Skew + offset]; }
};

// Stands in for a back end, to find the types that an operator gives on scalars.
template <class V>
struct Probe {
  static constexpr bool unrolled = false;
  using Position = VolumeAt<ScalarMemory<float>>;

  BPLG_FN int count() const { return 0; }
  BPLG_FN V read(int /*item*/, int /*tap*/) const { return {}; }
  BPLG_FN Position at(int /*item*/) const { return {}; }
};

template <class Op, class In>
BPLG_FN auto volume_result(const Op& op) {
  constexpr Kind kind = NetworkOf<Op>::kind;
  constexpr Probe<In> probe;
  if constexpr (kind == Kind::gather) {
    return detail::leave(op, op.template start<In>(probe.at(0)), probe.at(0));
  } else if constexpr (kind == Kind::serial) {
    if constexpr (NetworkOf<Op>::skew == 0)
      return Routed<Op, In>{};
    else
      return detail::leave(op, SerialState<Op, In>{}, probe.at(0));
  } else if constexpr (folds_window<Op>) {
    auto state = start_at(op, probe, 0);
    if constexpr (same<decltype(fold_into(op, state, probe.read(0, 0), 0, probe.at(0))), NotCallable>)
      return NotCallable{};
    else
      return detail::leave(op, state, probe.at(0));
  } else {
    return whole_window(op, probe, 0, typename Op::Network{});
  }
}
template <class Op, class In>
using VolumeResult = decltype(volume_result<Op, In>(some<const Op&>()));

}  // namespace bplg::detail
