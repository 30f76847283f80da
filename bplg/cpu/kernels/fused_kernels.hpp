// Which fused loops are compiled. As in kernels.hpp it is compile time that decides, and the scheduler makes
// do with what it finds.
#pragma once

#include <bplg/cpu/kernels/fused_stage_loops.hpp>
#include <bplg/cpu/kernels/kernels.hpp>
#include <bplg/cpu/kernels/straight_loops.hpp>

namespace bplg::detail::cpu {

template <class Before, class Op, class After>
struct FusionOf : Fusion {
  using Entering = NeighbourTypes<Before>;
  using Leaving = NeighbourTypes<After>;
  using In = typename Entering::Out;
  using State = StateOf<Op, In>;

  template <class... T>
  static constexpr bool have_one_width = ((!is_tuple<T> && alignof(T) == alignof(State)) && ...);
  template <class Any>
  using WeightOrState = Conditional<valid<DeclaredWeight, Any>, WeightOf<Any>, State>;
  template <class... Beside>
  static constexpr bool suit(List<Beside...> /*beside*/) {
    return have_one_width<Beside...>;
  }

  // A lane then has one width throughout.
  static constexpr bool is_possible =
      same<typename Op::Network, Merge<Interleaved>> && StepTypes<Op, In, 16>::can_transpose &&
      have_one_width<typename Entering::In, In, typename Leaving::In, typename Leaving::Out,
                     WeightOrState<Op>, WeightOrState<typename Entering::Op>,
                     WeightOrState<typename Leaving::Op>> &&
      packs_weights<WeightOf<typename Entering::Op>, 4> && packs_weights<WeightOf<typename Leaving::Op>, 4> &&
      suit(typename Entering::Beside{}) && suit(typename Leaving::Beside{});

  static constexpr bool has_radix(int radix) { return inner_radix(native_radices<Op, State>, radix) != 0; }

  FusionOf() {
    if constexpr (!Entering::is_absent) before = &typeid(typename Entering::Op);
    if constexpr (!Leaving::is_absent) after = &typeid(typename Leaving::Op);
    butterfly = &typeid(Op);
    before_pairing = Entering::pairing;
    after_pairing = Leaving::pairing;
  }
};

// Calls add(Int<set>) for each set that gets fused loops.
template <class Add>
void for_fusing_sets(const Add& add) {
  if constexpr (!is_last_resort(Isa::baseline)) add(Int<static_cast<int>(Isa::baseline)>{});
  if constexpr (has_wide_sets) add(Int<static_cast<int>(Isa::avx2)>{});
  if constexpr (builds_avx512) add(Int<static_cast<int>(Isa::avx512)>{});
}

// One of the two neighbours is absent.
template <class Before, class Op, class After>
struct FusedStagesOf : FusionOf<Before, Op, After> {
  using Types = FusionOf<Before, Op, After>;

  FusedStagesOf() {
    if constexpr (Types::is_possible) for_fusing_sets([this](auto set) { this->add(set); });
  }

  template <int Number>
  void add(Int<Number> /*set*/) {
    constexpr auto set = static_cast<Isa>(Number);
    constexpr int W = register_bytes(set) / alignof(typename Types::State);
    if constexpr (Types::Entering::is_absent) {
      add_stage<set, W>();
      // These take most of the other lengths with small factors.
      if constexpr (set == Isa::avx512 && W == 8) {
        add_stage<set, 5>();
        add_stage<set, 6>();
      }
    } else {
      add_stage<set, 8>();
      if constexpr (register_count(set) >= 32) add_stage<set, 16>();
    }
  }

  template <Isa Set, int R>
  void add_stage() {
    using Stage = Conditional<Types::Entering::is_absent, FusedLastStageOf<Op, typename Types::In, After, R>,
                              FusedFirstStageOf<Before, Op, R>>;
    if constexpr (Types::has_radix(R))
      this->stages[static_cast<int>(Set)][R] = Target<Set>::template run<Stage>;
  }
};

template <class Before, class Op, class After, int... Lengths>
struct StraightKernelsOf : FusionOf<Before, Op, After> {
  using Types = FusionOf<Before, Op, After>;
  using Lanes = StraightKernel::Lanes;
  static constexpr int scalar_bytes = alignof(typename Types::State);
  static constexpr bool is_alone = Types::Entering::is_absent && Types::Leaving::is_absent;
  static constexpr Isa narrow = has_wide_sets ? Isa::avx2 : Isa::baseline;

  // Of two kernels for one use, the later is the better.
  StraightKernelsOf() {
    static_assert(Types::is_possible, "bplg: straight-line kernels need numbers of one width");
    static_assert(
        same<typename Types::Entering::Beside, List<>> && same<typename Types::Leaving::Beside, List<>>,
        "bplg: a Map in a straight-line kernel cannot have an extra value");
    (add_length<Lengths>(), ...);
  }

  template <int N>
  void add_length() {
    constexpr bool is_power = (N & (N - 1)) == 0;
    if constexpr (N < 16) add_node<narrow, 0, N>();
    if constexpr (N <= 16) add_node<narrow, register_bytes(narrow), N>();
    if constexpr (is_power && N >= (is_alone ? 8 : 16) && N <= (is_alone ? 128 : 64))
      add_along<narrow, (N < 64 ? 4 : 8), N>();
    if constexpr (builds_avx512) {
      constexpr int W = 64 / scalar_bytes;
      // With neighbours, eight lines at a time are about as fast as their memory.
      if constexpr (is_alone ? N <= 2 * W : N <= 16 && W == 8) add_node<Isa::avx512, 64, N>();
      if constexpr (is_power && N >= 32 && N <= (is_alone ? 32 : 16) * W)
        add_along<Isa::avx512, (N < 4 * W ? W / 2 : W), N>();
    }
  }

  template <Isa Set, int PackBytes, int N>
  void add_node() {
    add<Set, StraightAcrossOf<Before, Op, After, N, PackBytes>, N, N>(PackBytes == 0 ? Lanes::one
                                                                                     : Lanes::across);
  }

  template <Isa Set, int W, int N>
  void add_along() {
    constexpr int M = N / W;
    if constexpr (W * scalar_bytes <= register_bytes(Set) && Types::has_radix(M < W ? W / M : W))
      add<Set, StraightAlongOf<Before, Op, After, M, W * scalar_bytes>, M, N>(Lanes::along);
  }

  template <Isa Set, class Kernel, int Radix, int Length>
  void add(Lanes lanes) {
    if constexpr (Types::has_radix(Radix)) {
      const PackLayout layout{Kernel::W == 0 ? 1 : Kernel::W, Kernel::swapped, scalar_bytes};
      this->straight.push_back({lanes, Length, Set, layout, Target<Set>::template run<Kernel>});
    }
  }
};

}  // namespace bplg::detail::cpu
