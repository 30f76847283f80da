// Straight-line kernels: a butterfly of a length that is known at compile time, with its neighbours. A line
// is read whole before any of it is written, so it may be overwritten.
#pragma once

#include <bplg/cpu/kernels/fused_steps.hpp>

namespace bplg::detail::cpu {

// Fetches the lines that lie `ahead` lines after these.
BPLG_FN void prefetch_lines(const std::byte* first, Size line_bytes, Size lines, Size ahead) {
  if (__builtin_expect(ahead == 0, 1)) return;
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(first) + ahead * line_bytes;
  for (Size offset = 0; offset < lines * line_bytes; offset += cache_line_bytes)
    __builtin_prefetch(reinterpret_cast<void*>(start + offset), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

// One half of the lanes of two packs, in turn. Position p of the result is position p · `Turn` mod (W − 1) of
// that, which rotates the bits of p.
template <int W, bool Swapped, int Half, int Turn>
struct Riffling {
  static constexpr int lane(int l) {
    const int p = lane_order(l, W, Swapped);
    const int turned = p == W - 1 ? p : p * Turn % (W - 1);
    return turned % 2 * W + lane_order(Half * W / 2 + turned / 2, W, Swapped);
  }
};

// W lanes share a line of M packs. The first stage is one node of radix M, with a sub-problem in each lane.
//
//   M ≥ W    W × W transposes, and M / W nodes of radix W
//   M < W    M / S nodes of radix S = W / M, and then one of radix M
//
// In the second case, riffles move the bits of the next radix from an element's lane to its pack.
template <class Before, class Op, class After, int M, int PackBytes>
struct StraightAlongOf {
  using In = typename NeighbourTypes<Before>::Out;
  using Butterfly = FusedButterfly<Op, In, PackBytes>;
  using State = typename Butterfly::State;
  using Out = typename Butterfly::Out;
  static constexpr int W = Butterfly::W;
  static constexpr bool swapped = Butterfly::swapped;
  using Entry = FusedNeighbour<Before, W, PackBytes, swapped>;
  using Exit = FusedNeighbour<After, W, PackBytes, swapped>;
  static constexpr int R = M < W ? M : W;  // of the last stage
  static constexpr int nodes = M * W / R;

  template <int Bytes>
  static BPLG_FN void run(const StraightCall* call, const std::byte* from, std::byte* to, Size lines,
                          Size problem) {
    const Butterfly butterfly(call->op, M * W);
    Entry before(call->before, call->before.op.pointer());
    Exit after(call->after, call->after.op.pointer());
    do {
      // Weights that were hoisted out of the loop would only be spilled.
      const std::byte* packs = unhoisted(call->packs);
      const std::byte* const scalars = unhoisted(call->scalars);
      prefetch_lines(from, call->from_line, 1, call->lines_ahead);
      prefetch_lines(to, call->to_line, 1, call->lines_ahead);
      before.seek(from, nullptr, problem);
      Wide<In, W> in[M];
      before.pull(in, M * W, W, 0, packs);
      packs += M * Entry::pack_bytes;
      State x[M];
      butterfly.first(in, x, {0, 1}, {problem, 0}, scalars);

      Wide<Out, W> z[M];
      after.seek(to, nullptr, problem);
      if constexpr (M < W) packs = run_middle(butterfly, x, problem, packs);
      BPLG_UNROLL
      for (int k = 0; k < nodes; k += W, packs += Butterfly::weight_bytes(R, W)) {
        State legs[R];
        if constexpr (M < W) {
          BPLG_UNROLL
          for (int q = 0; q < M; ++q) legs[q] = x[q];
        } else {
          transposed(legs, x + k);
        }
        butterfly.last(legs, {k, 1}, count_prime_factors(nodes), {problem, 0}, packs);
        Wide<Out, W> out[R];
        butterfly.leave(legs, out, {k, 1}, {problem, 0});
        BPLG_UNROLL
        for (int q = 0; q < R; ++q) {
          z[(k + q * nodes) / W] = out[q];
          if constexpr (NeighbourTypes<After>::is_absent)
            after.template push<1>(k + q * nodes, nullptr, out[q]);
        }
      }
      if constexpr (!NeighbourTypes<After>::is_absent)
        push_all(after, z, packs, scalars + Butterfly::weight_bytes(M));
      from += call->from_line;
      to += call->to_line;
      problem += call->problem_step;
    } while (--lines != 0);
  }

  // Position p of node i has k = p mod S · M / S + i, in group p / S. Returns the weights after its own.
  static BPLG_FN const std::byte* run_middle(const Butterfly& butterfly, State (&x)[M], Size problem,
                                             const std::byte* weights) {
    constexpr int S = W / M;
    const Pack<Size, W> positions = Ramp<W, swapped>{0, 1};
    riffle<S, 1>(x);
    BPLG_UNROLL
    for (int i = 0; i < M / S; ++i, weights += Butterfly::weight_bytes(S, W)) {
      State legs[S];
      BPLG_UNROLL
      for (int q = 0; q < S; ++q) legs[q] = x[i * S + q];
      butterfly.middle(legs, M, positions % S * (M / S) + i, positions / S, {problem, 0}, weights);
      BPLG_UNROLL
      for (int q = 0; q < S; ++q) x[i * S + q] = legs[q];
    }
    // That leaves k's highest digit lowest, so the last riffle turns it back.
    riffle<M, S>(x);
    return weights;
  }

  // Rotates the bits of pack · W + position to the left, by those of `Radix`.
  template <int Radix, int Turn>
  static BPLG_FN void riffle(State (&x)[M]) {
    using P = Pack<Bits<StateOf<Op, In>>, W>;
    constexpr int turn = Radix == 2 ? Turn : 1;
    State next[M];
    BPLG_UNROLL
    for (int i = 0; i < M / 2; ++i) {
      BPLG_UNROLL
      for (unsigned offset = 0; offset < sizeof(State); offset += sizeof(P)) {
        const P a = P::load(bytes_at(x[i]) + offset);
        const P b = P::load(bytes_at(x[i + M / 2]) + offset);
        shuffle<Riffling<W, swapped, 0, turn>>(a, b, IndicesTo<W>{}).store(bytes_at(next[2 * i]) + offset);
        shuffle<Riffling<W, swapped, 1, turn>>(a, b, IndicesTo<W>{})
            .store(bytes_at(next[2 * i + 1]) + offset);
      }
    }
    BPLG_UNROLL
    for (int i = 0; i < M; ++i) x[i] = next[i];
    if constexpr (Radix > 2) riffle<Radix / 2, Turn>(x);
  }

  static BPLG_FN void transposed(State (&legs)[W], const State* rows) {
    using Scalar = StateOf<Op, In>;
    using P = Pack<Bits<Scalar>, W>;
    BPLG_UNROLL
    for (unsigned offset = 0; offset < sizeof(State); offset += sizeof(P)) {
      P field[W];
      BPLG_UNROLL
      for (int l = 0; l < W; ++l) field[l] = P::load(bytes_at(rows[lane_order(l, W, swapped)]) + offset);
      transpose(field);
      BPLG_UNROLL
      for (int q = 0; q < W; ++q) field[q].store(bytes_at(legs[lane_order(q, W, swapped)]) + offset);
    }
  }

  // A mirror's packs start at node 1.
  static BPLG_FN void push_all(const Exit& after, const Wide<Out, W> (&z)[M], const std::byte* packs,
                               const std::byte* scalars) {
    if constexpr (Exit::pairing == Pairing::none) {
      BPLG_UNROLL
      for (int p = 0; p < M; ++p) after.template push<1>(p * W, packs + p * Exit::pack_bytes, z[p]);
    } else {
      constexpr int first = 1 - shortfall(Exit::pairing);
      if constexpr (first != 0) {
        const Out zero = lane_of<Out, W>(z[0], 0);
        after.push_one(0, scalars, zero, zero);
      }
      BPLG_UNROLL
      for (int p = 0; p < M / 2; ++p) {
        after.template push<1>(p * W + first, packs + p * Exit::pack_bytes,
                               slid<Out, W, swapped, first, 1>(z[p], z[p + 1]),
                               slid<Out, W, swapped, W - 1, -1>(z[M - 1 - p], z[M - 1 - p]));
      }
    }
  }
};

// A line is one node of radix N. A lane is a line, or the loop runs on scalars if `PackBytes` is 0.
template <class Before, class Op, class After, int N, int PackBytes>
struct StraightAcrossOf {
  using Entering = NeighbourTypes<Before>;
  using Leaving = NeighbourTypes<After>;
  using In = typename Entering::Out;
  using Butterfly = FusedButterfly<Op, In, PackBytes>;
  using Index = typename Butterfly::Index;
  using Out = typename Butterfly::Out;
  static constexpr int W = Butterfly::W;
  static constexpr bool swapped = Butterfly::swapped;
  using Entry = FusedNeighbour<Before, W, PackBytes, swapped>;
  using Exit = FusedNeighbour<After, W, PackBytes, swapped>;

  template <class Types>
  static constexpr bool may_reach_past(int k) {
    if (NetworkOf<typename Types::Op>::kind == Kind::map) return N % 2 == 1 && !Types::is_absent && 2 * k > N;
    return (Types::pairing == Pairing::mirror && k == 0) ||
           (N % 2 == 1 && k + 1 == nodes_of(Types::pairing, N));
  }

  // The outer side of a neighbour. Packs pass through the stack, since its offsets are not known yet. Its
  // nodes touch `Most` elements, which covers it.
  template <class T, int Most>
  class Outside {
    using P = Pack<Bits<T>, W == 0 ? 1 : W>;
    static constexpr int square =
        (sizeof(P) == 64 && least_outer_scalars(N) * alignof(T) >= 32 ? 32 : 16) / alignof(T);

   public:
    BPLG_FN explicit Outside(const std::byte* line) : line_(const_cast<std::byte*>(line)) {}

    BPLG_FN void gather(Size extent, Size line_bytes) {
      each_square(extent, [&](std::byte* lines, P* packs) BPLG_INLINE {
        P fields[square];
        load_transposed<swapped>(fields, lines, line_bytes);
        BPLG_UNROLL
        for (int f = 0; f < square; ++f) fields[f].store(packs + f);
      });
    }

    BPLG_FN void scatter(Size extent, Size line_bytes) {
      each_square(extent, [&](std::byte* lines, P* packs) BPLG_INLINE {
        P fields[square];
        BPLG_UNROLL
        for (int f = 0; f < square; ++f) fields[f] = P::load(packs + f);
        store_transposed<swapped>(fields, lines, line_bytes);
      });
    }

    BPLG_FN void load(Wide<T, W>& x, Size i) const {
      if constexpr (W == 0) {
        load_values<T, 0, void>(&x, line_ + i * Size{sizeof(T)});
      } else {
        set_fields(x, packs_ + i * field_count<T>);
      }
    }

    BPLG_FN void store(const Wide<T, W>& x, Size i) {
      if constexpr (W == 0) {
        store_values<T, 0, void>(&x, line_ + i * Size{sizeof(T)});
      } else {
        get_fields(x, packs_ + i * field_count<T>);
      }
    }

   private:
    // The last square steps back to end with the line.
    template <class Take>
    BPLG_FN void each_square(Size extent, const Take& take) {
      const Size last = extent * field_count<T> - square;
      for (Size f = 0; f < last; f += square) take(line_ + f * alignof(T), packs_ + f);
      take(line_ + last * alignof(T), packs_ + last);
    }

    std::byte* line_;
    P packs_[W == 0 ? 1 : Most * field_count<T>];  // NOLINT(*-member-init): set as far as it is used
  };

  template <int Bytes>
  static BPLG_FN void run(const StraightCall* call, const std::byte* from, std::byte* to, Size lines,
                          Size problem) {
    constexpr int together = W == 0 ? 1 : W;
    const Butterfly butterfly(call->op, N);
    const Entry before(call->before, call->before.op.pointer());
    const Exit after(call->after, call->after.op.pointer());
    do {
      const std::byte* weights = unhoisted(call->scalars);
      Index problems{};
      if constexpr (W == 0) {
        problems = problem;
      } else {
        problems = {problem, call->problem_step};
      }
      if constexpr (W != 0) {
        prefetch_lines(from, call->from_line, W, call->lines_ahead);
        prefetch_lines(to, call->to_line, W, call->lines_ahead);
      }
      Wide<In, W> in[N];
      enter(before, *call, from, problems, weights, in);
      weights += nodes_of(Entry::pairing, N) * Entry::scalar_bytes;
      typename Butterfly::State x[N];
      butterfly.first(in, x, Index{}, problems, weights);
      Wide<Out, W> z[N];
      butterfly.leave(x, z, Index{}, problems);
      leave(after, *call, to, problems, weights + Butterfly::weight_bytes(N), z);
      from += together * call->from_line;
      to += together * call->to_line;
      problem += together * call->problem_step;
    } while ((lines -= together) != 0);
  }

  template <class Types>
  using Reader = Memory<WeightOf<typename Types::Op>, W, PackBytes, false>;

  static BPLG_FN void enter(const Entry& before, const StraightCall& call, const std::byte* line,
                            const Index& problems, const std::byte* weights, Wide<In, W> (&in)[N]) {
    using From = typename Entering::From;
    using T = typename Entering::In;
    if constexpr (W != 0 && Entering::is_absent)
      return load_lines<In, W, swapped, N>(in, line, call.from_line);
    constexpr int nodes = nodes_of(Entry::pairing, N);
    Outside<T, nodes * From::values> outside(line);
    if constexpr (W != 0) outside.gather(call.before.extent, call.from_line);
    BPLG_UNROLL
    for (int k = 0; k < nodes; ++k) {
      Wide<T, W> x[From::values] = {};
      for_ports(From{}, [&](auto port, int number, int value) BPLG_INLINE {
        BPLG_UNROLL
        for (int j = 0; j < port.width; ++j) {
          const Size i = before.first_of(port, number, k) + j;
          if (!may_reach_past<Entering>(k) || before.is_inside(i)) outside.load(x[value + j], i);
        }
      });
      Wide<In, W> y[Entering::To::values];
      const Reader<Entering> reader{weights + k * Entry::scalar_bytes};
      before.apply_at(x, y, element_at(call.before.length, Size{k}, problems, reader));
      if constexpr (Entry::pairing != Pairing::none) in[(N - shortfall(Entry::pairing) - k) % N] = y[1];
      in[k] = y[0];
    }
  }

  static BPLG_FN void leave(const Exit& after, const StraightCall& call, std::byte* line,
                            const Index& problems, const std::byte* weights, const Wide<Out, W> (&z)[N]) {
    using To = typename Leaving::To;
    using T = typename Leaving::Out;
    if constexpr (W != 0 && Leaving::is_absent) return store_lines<Out, W, swapped, N>(z, line, call.to_line);
    constexpr int nodes = nodes_of(Exit::pairing, N);
    Outside<T, nodes * To::values> outside(line);
    BPLG_UNROLL
    for (int k = 0; k < nodes; ++k) {
      Wide<Out, W> x[Leaving::From::values] = {z[k]};
      if constexpr (Exit::pairing != Pairing::none) x[1] = z[(N - shortfall(Exit::pairing) - k) % N];
      Wide<T, W> y[To::values];
      const Reader<Leaving> reader{weights + k * Exit::scalar_bytes};
      after.apply_at(x, y, element_at(call.after.length, Size{k}, problems, reader));
      for_ports(To{}, [&](auto port, int number, int value) BPLG_INLINE {
        BPLG_UNROLL
        for (int j = 0; j < port.width; ++j) {
          const Size i = after.first_of(port, number, k) + j;
          if (!may_reach_past<Leaving>(k) || after.is_inside(i)) outside.store(y[value + j], i);
        }
      });
    }
    if constexpr (W != 0) outside.scatter(call.after.extent, call.to_line);
  }
};

}  // namespace bplg::detail::cpu
