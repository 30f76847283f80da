// A butterfly and its neighbours (see fusion.hpp), as a fused loop calls them: on values in registers.
#pragma once

#include <bplg/cpu/kernels/fusion.hpp>
#include <bplg/cpu/kernels/node_loops.hpp>
#include <bplg/cpu/kernels/stage_loops.hpp>

namespace bplg::detail::cpu {

template <class Op, class In, bool IsMap, class... Beside>
struct Sides {
  using From = Ports<Port<1>>;
  using To = From;
  using Out = typename MapOf<Op, In, 0, Form::across, Beside...>::Out;
};
template <class Op, class In>
struct Sides<Op, In, false> {
  using From = typename NetworkOf<Op>::From;
  using To = typename NetworkOf<Op>::To;
  using Out = Routed<Op, In>;
};

template <class Named>
struct NeighbourTypes;
template <class Operator, class Input, Pairing How, class... Extra>
struct NeighbourTypes<Neighbour<Operator, Input, How, Extra...>>
    : Sides<Operator, Input, NetworkOf<Operator>::kind == Kind::map, Extra...> {
  static_assert(sizeof...(Extra) <= 1, "bplg: a fused Map may have one extra value at most");

  using Op = Operator;
  using In = Input;
  using Beside = List<Extra...>;
  static constexpr Pairing pairing = How;
  static constexpr bool is_absent = same<Op, NoNeighbour>;
};

// Calls take(port, its number, the number of its first value), in the order of each_port.
template <class... Each, class Take>
BPLG_FN void for_ports(Ports<Each...> /*ports*/, const Take& take) {
  static_assert(sizeof...(Each) <= most_fused_ports, "bplg: a fused Route may have four ports on a side");
  each_port<Each...>(take);
}

// Lane p of the result, in the order of positions, is lane First + Sign · p of a followed by b.
template <int W, bool Swapped, int First, int Sign>
struct Sliding {
  static constexpr int lane(int l) {
    const int position = First + Sign * lane_order(l, W, Swapped);
    return position / W * W + lane_order(position % W, W, Swapped);
  }
};
template <class T, int W, bool Swapped, int First, int Sign>
BPLG_FN Wide<T, W> slid(const Wide<T, W>& a, const Wide<T, W>& b) {
  Pack<Bits<T>, W> fields[field_count<T>];
  Pack<Bits<T>, W> more[field_count<T>];
  get_fields(a, fields);
  get_fields(b, more);
  BPLG_UNROLL
  for (int f = 0; f < field_count<T>; ++f)
    fields[f] = shuffle<Sliding<W, Swapped, First, Sign>>(fields[f], more[f], IndicesTo<W>{});
  Wide<T, W> result;
  set_fields(result, fields);
  return result;
}

template <class T, int W>
BPLG_FN T lane_of(const Wide<T, W>& x, int lane) {
  Pack<Bits<T>, W> fields[field_count<T>];
  get_fields(x, fields);
  T value;
  BPLG_UNROLL
  for (int f = 0; f < field_count<T>; ++f) {
    const Bits<T> scalar = fields[f][lane];
    __builtin_memcpy(bytes_at(value) + f * alignof(T), &scalar, alignof(T));
  }
  return value;
}

// A neighbour on one contiguous line. In a pack, lane p holds node k + Sign · p.
template <class Named, int W, int Bytes, bool Swapped>
class FusedNeighbour {
  using Types = NeighbourTypes<Named>;
  using Op = typename Types::Op;
  using In = typename Types::In;
  using Out = typename Types::Out;
  using From = typename Types::From;
  using To = typename Types::To;
  using Packed = Memory<WeightOf<Op>, W, Bytes, true>;
  using Scalars = Memory<WeightOf<Op>, 0, 0, false>;

 public:
  static constexpr Pairing pairing = Types::pairing;
  static constexpr Size scalar_bytes = weights_of_node<Op>() * Size{sizeof(WeightOf<Op>)};  // of a node
  static constexpr Size pack_bytes = scalar_bytes * W;

  // The operator, like the call, must outlive it.
  BPLG_FN FusedNeighbour(const NeighbourCall& call, const void* op)
      : op_(*static_cast<const Op*>(op)), call_(call) {}

  BPLG_FN void seek(const std::byte* line, const std::byte* beside, Size problem) {
    line_ = const_cast<std::byte*>(line);
    beside_ = beside;
    problem_ = problem;
  }

  // Before a butterfly of length n: the legs of a node of its first stage. Leg q is the W elements from
  // `first` + q · `leg`.
  template <int R>
  BPLG_FN void pull(Wide<Out, W> (&legs)[R], Size n, Size leg, Size first, const std::byte* weights) const {
    constexpr int rising = pairing == Pairing::none ? R : R / 2;
    legs[0] = pull_one<1, true>(first, weights);
    BPLG_UNROLL
    for (int q = 1; q < rising; ++q) legs[q] = pull_one<1, false>(first += leg, weights + q * pack_bytes);
    if constexpr (rising < R) {
      Size k = n - shortfall(pairing) - first;
      BPLG_UNROLL
      for (int q = rising; q < R; ++q) legs[q] = pull_one<-1, false>(k -= leg, weights + q * pack_bytes);
    }
  }

  // After a butterfly: takes the values of the inner ports, and writes the outer ones.
  template <int Sign, class... Values>
  BPLG_FN void push(Size k, const std::byte* weights, const Values&... values) const {
    const Wide<In, W> x[From::values] = {values...};
    Wide<Out, W> y[To::values];
    apply<Sign, pairing != Pairing::mirror>(x, y, k, weights);
    for_ports(To{}, [&](auto port, int number, int value) BPLG_INLINE {
      using Port = decltype(port);
      store_values<Out, W, Walk<Sign * Port::direction, Swapped>, Port::width>(
          y + value, line_ + first_of(port, number, k) * Size{sizeof(Out)});
    });
  }

  // The same for one node, which may reach past an end.
  template <class... Values>
  BPLG_FN void push_one(Size k, const std::byte* weights, const Values&... values) const {
    const In x[From::values] = {values...};
    Out y[To::values];
    apply_at(x, y, element_at(call_.length, k, problem_, Scalars{weights}));
    for_ports(To{}, [&](auto port, int number, int value) BPLG_INLINE {
      BPLG_UNROLL
      for (int j = 0; j < port.width; ++j) {
        const Size i = first_of(port, number, k) + j;
        if (is_inside(i)) store_values<Out, 0, void>(y + value + j, line_ + i * Size{sizeof(Out)});
      }
    });
  }

  // For a loop that moves the values itself.
  template <class X, class Y, class Position>
  BPLG_FN void apply_at(const X (&x)[From::values], Y (&y)[To::values], const Position& at) const {
    apply_with(x, y, at, typename Types::Beside{});
  }
  template <class Port>
  BPLG_FN Size first_of(Port /*port*/, int number, Size k) const {
    return (NetworkOf<Op>::kind == Kind::map ? 0 : call_.offsets[number]) +
           k * (Port::direction * Port::width);
  }
  BPLG_FN bool is_inside(Size i) const {
    return static_cast<std::size_t>(i) < static_cast<std::size_t>(call_.extent);
  }

 private:
  // What the first port gets from nodes that go up, or the second from nodes that go down. A paired node is
  // so computed twice, but each time only as far as one port needs.
  template <int Sign, bool MayBeZero>
  BPLG_FN Wide<Out, W> pull_one(Size k, const std::byte* weights) const {
    if (!__builtin_constant_p(k)) k = opaque(k);
    Wide<In, W> x[From::values];
    if (pairing == Pairing::mirror && MayBeZero && call_.reaches_past && k == 0) {
      In edge[From::values];
      read_checked(edge, 0);
      read<1>(x, 1);
      BPLG_UNROLL
      for (int i = 0; i < From::values; ++i)
        x[i] = slid<In, W, Swapped, W - 1, 1>(spread<Wide<In, W>>(edge[i]), x[i]);
    } else {
      read<Sign>(x, k);
    }
    Wide<Out, W> y[To::values];
    apply<Sign, pairing != Pairing::mirror || MayBeZero>(x, y, k, weights);
    return y[Sign > 0 ? 0 : 1];
  }

  template <int Sign>
  BPLG_FN void read(Wide<In, W>* x, Size k) const {
    for_ports(From{}, [&](auto port, int number, int value) BPLG_INLINE {
      using Port = decltype(port);
      load_values<In, W, Walk<Sign * Port::direction, Swapped>, Port::width>(
          x + value, line_ + first_of(port, number, k) * Size{sizeof(In)});
    });
  }

  BPLG_FN void read_checked(In* x, Size k) const {
    for_ports(From{}, [&](auto port, int number, int value) BPLG_INLINE {
      BPLG_UNROLL
      for (int j = 0; j < port.width; ++j) {
        const Size i = first_of(port, number, k) + j;
        x[value + j] = In{};
        if (is_inside(i)) load_values<In, 0, void>(x + value + j, line_ + i * Size{sizeof(In)});
      }
    });
  }

  // Operators often treat node 0 apart. Where no lane can hold it, the compiler is told so.
  template <int Sign, bool MayBeZero>
  BPLG_FN void apply(const Wide<In, W> (&x)[From::values], Wide<Out, W> (&y)[To::values], Size k,
                     const std::byte* weights) const {
    if (!MayBeZero && k < (Sign > 0 ? 1 : W)) __builtin_unreachable();
    apply_at(x, y, element_at(call_.length, Ramp<W, Swapped>{k, Sign}, problem_, Packed{weights}));
  }

  template <class X, class Y, class Position, class... Beside>
  BPLG_FN void apply_with(const X (&x)[From::values], Y (&y)[To::values], const Position& at,
                          List<Beside...> /*beside*/) const {
    if constexpr (NetworkOf<Op>::kind == Kind::map) {
      y[0] = spread<Y>(apply_map(op_, x[0], at, beside_at<Beside>(at.index)...));
    } else {
      apply_route(op_, x, y, at);
    }
  }

  template <class T>
  BPLG_FN Wide<T, W> beside_at(const Ramp<W, Swapped>& k) const {
    Wide<T, W> value;
    load_values<T, W, Walk<1, Swapped>>(&value, beside_ + k.base * Size{sizeof(T)});
    return value;
  }

  const Op& op_;
  const NeighbourCall& call_;
  std::byte* line_ = nullptr;
  const std::byte* beside_ = nullptr;
  Size problem_ = 0;
};

// A Merge<Interleaved> of length n, for registers of `Bytes`, or for scalars if that is 0.
template <class Op, class In, int Bytes>
class FusedButterfly {
  using Types = StepTypes<Op, In, Bytes>;

 public:
  static constexpr int W = Types::lanes;
  static constexpr bool swapped = Types::swapped;
  using Index = typename Types::Index;
  using State = typename Types::State;
  using Out = typename Types::Out;

  // Of one node, or of one pack of them.
  static constexpr Size weight_bytes(int radix, int lanes = 1) {
    return valid<DeclaredWeight, Op> ? (radix - 1) * Size{sizeof(WeightOf<Op>)} * lanes : 0;
  }

  BPLG_FN FusedButterfly(const void* op, Size n) : op_(*static_cast<const Op*>(op)), n_(n) {}

  // The node of the first stage whose leg q has the elements `group` + q n / R.
  template <int R>
  BPLG_FN void first(const Wide<In, W> (&in)[R], State (&x)[R], const Index& group, const Index& problem,
                     const std::byte* weights) const {
    if (!keeps(in, x)) {
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) x[q] = detail::enter(op_, in[q], element(group + q * (n_ / R), problem));
    }
    using Reader = typename Types::template Reader<false>;
    apply_node(op_, x, node_at<true>(n_, 1, 0, Size{0}, group, problem, Reader{weights}), n_ / R);
  }

  // Nodes of a stage between, with any k and group in each lane.
  template <int R, class Lanes>
  BPLG_FN void middle(State (&x)[R], Size span, const Lanes& k, const Lanes& group, const Index& problem,
                      const std::byte* weights) const {
    using Reader = typename Types::template Reader<true>;
    apply_node(op_, x,
               node_at<false>(n_, span, count_prime_factors(span), k, group, problem, Reader{weights}),
               n_ / (span * R));
  }

  // The nodes k of the last stage, which is stage `number`.
  template <int R>
  BPLG_FN void last(State (&x)[R], const Index& k, int number, const Index& problem,
                    const std::byte* weights) const {
    using Reader = typename Types::template Reader<W != 0>;
    apply_node(op_, x, node_at<false>(n_, n_ / R, number, k, Index{}, problem, Reader{weights}), 1);
  }

  // Their results.
  template <int R>
  BPLG_FN void leave(const State (&x)[R], Wide<Out, W> (&out)[R], const Index& k,
                     const Index& problem) const {
    if (keeps(x, out)) return;
    BPLG_UNROLL
    for (int q = 0; q < R; ++q)
      out[q] = spread<Wide<Out, W>>(detail::leave(op_, x[q], element(k + q * (n_ / R), problem)));
  }

 private:
  template <class A, class B, int R>
  BPLG_FN bool keeps(const A (&from)[R], B (&to)[R]) const {
    if constexpr (valid<DeclaredPlain, Op>) {
      BPLG_UNROLL
      for (int q = 0; q < R; ++q) to[q] = from[q];
      return op_.has_plain_ends();
    }
    return false;
  }

  BPLG_FN typename Types::ElementAt element(const Index& i, const Index& problem) const {
    return {n_, 1, 0, i, 0, problem, {}};
  }

  const Op& op_;
  const Size n_;
};

}  // namespace bplg::detail::cpu
