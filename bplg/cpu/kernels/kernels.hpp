// The loops of one operator, compiled for each instruction set. Which loops exist is decided here, and it is
// compile time that decides: the scheduler makes do with whatever it finds.
#pragma once

#include <bplg/cpu/kernels/loops.hpp>

#if defined(__CUDACC__)

namespace bplg::detail::cpu {
// nvcc does not compile packs. The namespace keeps this function apart from the real one.
inline namespace without_packs {

template <class Op, class In, class... Beside>
const Kernels* kernels_for() {
  return nullptr;
}

}  // namespace without_packs
}  // namespace bplg::detail::cpu

#else

#include <bplg/core/immortal.hpp>
#include <bplg/cpu/kernels/node_loops.hpp>
#include <bplg/cpu/kernels/other_loops.hpp>
#include <bplg/cpu/kernels/stage_loops.hpp>

namespace bplg::detail::cpu {

// Few processors have nothing better than SSE2, so it gets few loops.
constexpr bool is_last_resort(Isa isa) { return isa == Isa::baseline && has_wide_sets; }

// Whether a stage of this role and radix, from 2 up, is compiled, for an operator with the `native` radices
// whose state has `fields` scalars.
constexpr bool is_compiled(Role role, int radix, unsigned long long native, int fields, int lanes, Isa isa) {
  if (inner_radix(native, radix) == 0) return false;
  const bool is_native = (native >> radix & 1) != 0;

  // Beyond two registers' worth of states a node mostly spills.
  const int registers = register_count(isa);
  const bool is_rare = radix == 11 || radix == 13 || radix == 14;
  if (role == Role::transposed_last) {
    const bool fills_most =
        is_native && 2 * radix > lanes && radix < lanes && !is_rare && !is_last_resort(isa);
    return (radix == lanes || fills_most) && radix * fields <= 2 * registers;
  }
  if (role == Role::whole_line || role == Role::scalar_line) {
    const bool has_set = isa == set_for_scalars(isa) && !is_last_resort(isa);
    return has_set && radix * fields <= 2 * registers && radix <= 16 &&
           (is_native || radix == 4 || radix == 8) && (role == Role::scalar_line || !is_rare);
  }

  // The largest power of two that stays in registers, up to 8: more legs would overflow a set of the cache.
  const int best = fields * 8 <= registers ? 8 : fields * 4 <= registers ? 4 : 2;
  if (role == Role::last || role == Role::lanewise_last)
    return radix == best || (is_native && radix >= 3 && radix <= 5 && !is_last_resort(isa));
  if (radix == best || (is_native && inner_radix(native & ~(1ULL << radix), radix) == 0)) return true;
  if (role == Role::lanewise_middle) return is_native && radix == 4;
  if (radix == 4) return best > 4;
  if (is_last_resort(isa)) return false;

  // A first stage has no weights to hold, so it has room for a larger radix. With 32 registers, so have the
  // others.
  if (!is_native) return false;
  return role == Role::first ? radix <= 16 && radix != 14 : registers >= 32 && (radix <= 10 || radix == 16);
}

template <class Loop>
struct OnScalars {
  template <int Bytes, class... Arguments>
  static BPLG_FN void run(Arguments... arguments) {
    Loop::template run<0>(arguments...);
  }
};

template <Isa Set, bool Scalars, class Op, class In, Role Where, int R>
void add_stage(Loops& loops) {
  using Types = StepTypes<Op, In, register_bytes(Set)>;
  if constexpr (R == 1 ? Where == Role::first || Where == Role::last : NetworkOf<Op>::kind != Kind::stencil) {
    constexpr int fields = (sizeof(typename Types::State) - 1) / register_bytes(Set) + 1;
    constexpr bool compiled = [] {
      if constexpr (R == 1) {
        return true;
      } else {
        return is_compiled(Where, R, native_radices<Op, typename Types::Scalar>, fields, Types::lanes, Set);
      }
    }();
    using Stage = StageOf<Op, In, Where, R>;
    constexpr bool has_one_array = !is_tuple<In> && !is_tuple<typename Types::Out>;
    constexpr bool idles = Where == Role::transposed_last && R != Types::lanes;
    if constexpr (compiled && (Types::can_transpose || !(Stage::lanewise || Stage::transposes_values)) &&
                  (may_leave_lanes_idle<Op, In> || !idles) &&
                  (!Stage::is_whole || (has_one_array && !Scalars))) {
      loops.stages[static_cast<int>(Where)][R] =
          Target<Set>::template run<Conditional<Scalars, OnScalars<Stage>, Stage> >;
    }
  }
}

template <Isa Set, bool Scalars, class Op, class In, int... I>
void add_stages(Loops& loops, Indices<I...> /*each role and radix*/) {
  using Stencil = StencilOf<Op, In>;
  if constexpr (NetworkOf<Op>::kind == Kind::stencil)
    loops.stencil = Target<Set>::template run<Conditional<Scalars, OnScalars<Stencil>, Stencil> >;
  (add_stage<Set, Scalars, Op, In, static_cast<Role>(I / max_radix), I % max_radix + 1>(loops), ...);
}

template <class Op, class In, class... Beside>
auto output_of() {
  if constexpr (NetworkOf<Op>::kind == Kind::map) {
    return List<typename MapOf<Op, In, 0, Form::across, Beside...>::Out>{};
  } else if constexpr (NetworkOf<Op>::kind == Kind::route) {
    return List<Routed<Op, In> >{};
  } else {
    return List<typename StepTypes<Op, In, 16>::Out>{};
  }
}

template <int W, Form Lanes, class Op, class In, class... Beside>
auto nodes_of() {
  if constexpr (NetworkOf<Op>::kind == Kind::map) {
    return MapOf < Op, In, W, Lanes == Form::checked ? Form::across : Lanes, Beside... > {};
  } else {
    return RouteOf<Op, In, W, Lanes>{};
  }
}
template <int W, Form Lanes, class Op, class In, class... Beside>
using NodesOf = decltype(nodes_of<W, Lanes, Op, In, Beside...>());

template <Isa Set, class Op, int W>
void add_weights(Loops& loops) {
  loops.isa = Set;
  loops.lanes = W;
  loops.weight_lane_bytes = alignof(WeightOf<Op>);
  if constexpr (valid<DeclaredAdvance, Op> && packs_weights<WeightOf<Op>, W>)
    loops.compose = Target<Set>::template run<CompositionOf<Op, W> >;
}

template <Isa Set, class Op, class In, class... Beside, class Out>
void add_loops(Kernels& kernels, List<Out> /*output*/) {
  Loops& loops = kernels.sets[static_cast<int>(Set)];
  constexpr Kind kind = NetworkOf<Op>::kind;
  if constexpr (kind == Kind::map || kind == Kind::route) {
    constexpr bool wide = alignof(In) > 4 || alignof(Out) > 4 || ((alignof(Beside) > 4) || ...);
    constexpr int W = register_bytes(Set) / (wide ? 8 : 4);
    add_weights<Set, Op, W>(loops);
    using Along = NodesOf<W, Form::along, Op, In, Beside...>;
    loops.swapped = Along::swapped;
    loops.checked = loops.across = Target<Set>::template run<NodesOf<W, Form::checked, Op, In, Beside...> >;
    if constexpr (!is_last_resort(Set))
      loops.across = Target<Set>::template run<NodesOf<W, Form::across, Op, In, Beside...> >;
    if constexpr (packs_weights<WeightOf<Op>, W>) loops.along = Target<Set>::template run<Along>;
    if constexpr (Set == set_for_scalars(Set)) {
      loops.single_checked = loops.single =
          Target<Set>::template run<NodesOf<0, Form::checked, Op, In, Beside...> >;
      if constexpr (!is_last_resort(Set))
        loops.single = Target<Set>::template run<NodesOf<0, Form::across, Op, In, Beside...> >;
    }
  } else {
    using Types = StepTypes<Op, In, register_bytes(Set)>;
    using Scalar = typename Types::Scalar;
    add_weights<Set, Op, Types::lanes>(loops);
    loops.state_bytes = sizeof(typename Types::State);
    loops.swapped = Types::swapped;
    loops.register_radix = register_count(Set) * register_bytes(Set) / loops.state_bytes;

    constexpr IndicesTo<role_count * max_radix> all;
    add_stages<Set, false, Op, In>(loops, all);
    if constexpr (kind != Kind::stencil && Types::can_transpose) {
      loops.transpose =
          Target<Set>::template run<TransposesOf<Bits<Scalar>, field_count<Scalar>, Types::lanes,
                                                 Types::swapped, kind == Kind::merge> >;
    } else if constexpr (Set == narrowest_set) {
      kernels.scalars.lanes = 1;
      kernels.scalars.state_bytes = sizeof(typename StepTypes<Op, In, 0>::State);
      kernels.scalars.register_radix = loops.register_radix;
      add_stages<Set, true, Op, In>(kernels.scalars, all);
    }
  }
}

template <class T>
std::vector<Member> members_of(List<T> /*value*/) {
  T value{};
  std::vector<Member> members;
  static_for<Members<T>::count>([&](auto number) {
    auto& member = Members<T>::template get<decltype(number)::value>(value);
    members.push_back({static_cast<int>(bytes_at(member) - bytes_at(value)), sizeof(member)});
  });
  return members;
}

template <class Op, class In, class... Beside>
struct KernelsOf : Kernels {
  KernelsOf() {
    constexpr decltype(output_of<Op, In, Beside...>()) output;
    inputs = members_of(List<In>{});
    outputs = members_of(output);
    if constexpr (narrowest_set == Isa::baseline) add_loops<Isa::baseline, Op, In, Beside...>(*this, output);
    if constexpr (has_wide_sets) {
      add_loops<Isa::avx2, Op, In, Beside...>(*this, output);
      if constexpr (builds_avx512) add_loops<Isa::avx512, Op, In, Beside...>(*this, output);
      if constexpr (emulates_avx512<Op>) add_loops<Isa::avx512_emulated, Op, In, Beside...>(*this, output);
    }
  }
};

template <class Op, class In, class... Beside>
const Kernels* kernels_for() {
  return &immortal<KernelsOf<Op, In, Beside...> >();
}

}  // namespace bplg::detail::cpu

#endif
