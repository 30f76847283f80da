// The loops of one Tree operator, compiled for each instruction set. Every lane is a line of its own, or a
// part of one. All that does not depend on the operator's types, such as the order of the merges, is in
// cpu/exec/tree_group.cpp.
#pragma once

#include <bplg/cpu/kernels/tree_calls.hpp>
#include <bplg/network/tree_rounds.hpp>

#if !defined(__CUDACC__)
#include <bplg/cpu/kernels/position.hpp>
#include <bplg/cpu/kernels/tree_circuit_loops.hpp>
#include <bplg/cpu/kernels/tree_panel_loop.hpp>
#endif

#include <algorithm>
#include <cstring>

namespace bplg::detail::cpu {

#if defined(__CUDACC__)

inline namespace without_packs {

template <class Op, class In>
const TreeKernels* tree_kernels_for() {
  return nullptr;
}

}  // namespace without_packs

#else

template <class Op, class In>
class TreeCode {
 public:
  static TreeLoops loops(Isa isa) {
    if constexpr (has_wide_sets) {
      if (isa == Isa::avx2) return loops_for<Isa::avx2>();
      if constexpr (builds_avx512) {
        if (isa == Isa::avx512) return loops_for<Isa::avx512>();
      }
      if constexpr (emulates_avx512<Op>) {
        if (isa == Isa::avx512_emulated) return loops_for<Isa::avx512_emulated>();
      }
    }
    if constexpr (narrowest_set == Isa::baseline) {
      if (isa == Isa::baseline) return loops_for<Isa::baseline>();
    }
    return {};
  }

  static Verdict judge(const void* op, const std::byte* summary, const std::byte* accumulator,
                       std::byte* progress, int lanes, int lane, Size length) {
    if constexpr (!Scalar::judges) {
      return Verdict::keep(0);
    } else if constexpr (iterates) {
      auto own = lane_of<typename ScalarRounds::Progress>(progress, lanes, lane);
      const Verdict verdict =
          op_at(op).review(own, lane_of<typename Scalar::Accumulator>(accumulator, lanes, lane));
      for_fields(own, lanes, lane,
                 [&](std::byte* field, Size at, Size bytes) { std::memcpy(progress + at, field, bytes); });
      return verdict;
    } else {
      return Scalar::verdict(op_at(op), lane_of<typename Scalar::Summary>(summary, lanes, lane),
                             lane_of<typename Scalar::Accumulator>(accumulator, lanes, lane), length);
    }
  }

  static void blank(const void* op, int code, int output, void* value) {
    static_for<outputs>([&](auto k) {
      auto result = Members<Out>::template get<decltype(k)::value>(some_output);
      result = blank_of<decltype(result)>(op_at(op), code);
      if (k.value == output) std::memcpy(value, &result, sizeof result);
    });
  }

 private:
  using ScalarItem = TreeItem<In, ScalarAt<Op> >;
  using ScalarRounds = Rounds<Op, ScalarItem>;
  using Scalar = RoundOf<Op, ScalarItem>;
  using Out = TreeOutput<Op, ScalarItem>;
  static constexpr Out some_output{};
  static constexpr bool iterates = ScalarRounds::iterates;
  static constexpr int inputs = Members<In>::count, outputs = Members<Out>::count;
  static constexpr int lane_bytes =
      std::max({alignof(In), alignof(Out), alignof(typename Scalar::Summary)}) > 4 ? 8 : 4;

  // The types in registers of so many bytes.
  template <int Bytes, int W = Bytes / lane_bytes>
  struct Packs {
    static constexpr int lanes = W;
    using Item = TreeItem<Wide<In, W>, At<Ramp<W>, Size, Pack<Size, W>, Memory<float, W, Bytes, false> > >;
    using R = Rounds<Op, Item>;
    using T = RoundOf<Op, Item>;
  };

  static constexpr bool has_panels =
      valid<DeclaredSharedInputs, Op> && !iterates && !Scalar::reduces && !has_circuit<Op> && !is_hooked<Op>;
  template <int Bytes, class P = Packs<Bytes> >
  using PanelsOf =
      PanelLoop<Op, In, typename P::T, typename P::Item, Scalar, P::lanes, Bytes == 64 ? 32 : 16>;

  static BPLG_FN const Op& op_at(const void* object) { return *static_cast<const Op*>(object); }

  template <class T>
  static BPLG_FN T& at(std::byte* memory) {
    return *reinterpret_cast<T*>(memory);
  }
  template <class T>
  static BPLG_FN const T& at(const std::byte* memory) {
    return *reinterpret_cast<const T*>(memory);
  }

  template <int Bytes, class... V, int... K>
  static BPLG_FN auto read(const TreeStrip& strip, Size i, List<V...> /*types*/, Indices<K...> /*inputs*/) {
    using P = Packs<Bytes>;
    constexpr int W = P::lanes;
    const typename P::Item item{
        as_one_value(at<Wide<V, W> >(strip.values[K] + i * strip.steps[K])...),
        {strip.length, 1, 0, {strip.index + i, strip.spacing}, 0, Pack<Size, W>::load(strip.problems), {}}};
    if constexpr (iterates) {
      using Index = typename P::R::Index;
      return P::R::resumed(item, reinterpret_cast<const typename P::R::State*>(strip.states)[i],
                           at<typename P::R::Progress>(strip.root),
                           Index::lane_numbers() * Index(strip.spacing) + Index(strip.index + i));
    } else {
      return item;
    }
  }

  template <int Bytes>
  static BPLG_FN auto read(const TreeStrip& strip, Size i) {
    return read<Bytes>(strip, i, typename Members<In>::Types{}, IndicesTo<inputs>{});
  }

  template <int Bytes, class Result>
  static BPLG_FN void write(const TreeStrip& strip, Size i, const Result& result) {
    using Values = Wide<Out, Packs<Bytes>::lanes>;
    Values values = spread<Values>(result);
    static_for<outputs>([&](auto k) BPLG_INLINE {
      auto* const value = &Members<Values>::template get<decltype(k)::value>(values);
      reinterpret_cast<std::remove_const_t<decltype(value)> >(strip.values[inputs + k.value])[i] = *value;
    });
  }

  // The parts of a strip that its loop reads, in registers: a compiler must assume that every store changes
  // the original.
  static BPLG_FN void copy(const TreeStrip& from, TreeStrip& to) {
    static_for<inputs + outputs>([&](auto k) BPLG_INLINE {
      to.values[k.value] = from.values[k.value];
      to.steps[k.value] = from.steps[k.value];
    });
    to.count = from.count;
    to.factors = from.factors;
    to.earlier = from.earlier;
    to.length = from.length;
    to.index = from.index;
    to.spacing = from.spacing;
    to.problems = from.problems;
    to.states = from.states;
    to.root = from.root;
  }

  struct Fold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeStrip* given, std::byte* result) {
      using T = typename Packs<Bytes>::T;
      const Op op = op_at(object);
      TreeStrip strip;
      copy(*given, strip);
      const Size ahead_step = given->ahead_step;
      const Size ahead_mask = given->ahead_mask;
      [[maybe_unused]] auto* const factors = reinterpret_cast<typename T::FoldFactors*>(strip.factors);
      typename T::Summary summary = T::start(op, read<Bytes>(strip, 0));
      if (strip.earlier > 0) summary = at<typename T::Summary>(result);
      for (Size i = is_sequential<Op> || strip.earlier > 0 ? 0 : 1; i < strip.count; ++i) {
        if constexpr (has_circuit<Op>) {
          T::fold(op, summary, read<Bytes>(strip, i), strip.earlier + i);
        } else {
          factors[i] = T::fold(op, summary, read<Bytes>(strip, i), strip.earlier + i);
        }
        if (((i - 1) & ahead_mask) != 0) continue;
        BPLG_UNROLL
        for (int k = 0; k < inputs + outputs; ++k) __builtin_prefetch(given->ahead[k] + i * ahead_step, 0, 2);
      }
      at<typename T::Summary>(result) = summary;
    }
  };

  struct Merge {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* right, Cut cut,
                            std::byte* factors) {
      using T = typename Packs<Bytes>::T;
      at<typename T::MergeFactors>(factors) =
          T::merge(op_at(op), at<typename T::Summary>(left), at<typename T::Summary>(right), cut);
    }
  };

  struct Root {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* summary, Size length, std::byte* context) {
      using T = typename Packs<Bytes>::T;
      at<typename T::Context>(context) = op_at(op).root(at<typename T::Summary>(summary), length);
    }
  };

  struct Split {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* factors, Cut cut,
                            std::byte* right) {
      using T = typename Packs<Bytes>::T;
      at<typename T::Context>(right) =
          op_at(op).split(at<typename T::Context>(left), at<typename T::MergeFactors>(factors), cut);
    }
  };

  struct Unfold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeStrip* given, std::byte* whole, std::byte* total) {
      using T = typename Packs<Bytes>::T;
      const Op op = op_at(object);
      TreeStrip strip;
      copy(*given, strip);
      const auto* const factors = reinterpret_cast<const typename T::FoldFactors*>(strip.factors);
      typename T::Context context = at<typename T::Context>(whole);
      typename T::Accumulator accumulator = at<typename T::Accumulator>(total);
      const auto leave = [&](Size i, const auto& item, const typename T::Context& own) BPLG_INLINE {
        if constexpr (iterates) {
          reinterpret_cast<typename T::Output*>(strip.states)[i] = T::leave(op, item, own, accumulator);
        } else {
          write<Bytes>(strip, i, T::leave(op, item, own, accumulator));
        }
      };
      if constexpr (iterates) {
        // Such an operator is large, and one copy of it is slow enough to compile.
        for (Size i = strip.count - 1; i >= 0; --i) {
          const auto item = read<Bytes>(strip, i);
          leave(i, item, i > 0 ? T::unfold(op, context, factors[i], item, i) : context);
        }
      } else {
        const auto unfold = [&](Size i, Size left) BPLG_INLINE {
          const auto item = read<Bytes>(strip, i);
          leave(i, item, T::unfold(op, context, factors[i], item, left));
        };
        // The second element is often a special case, and is kept out of the loop.
        const bool starts = !is_sequential<Op> && strip.earlier == 0;
        for (Size i = strip.count - 1, least = starts ? 2 : 0; i >= least; --i)
          unfold(i, std::max<Size>(strip.earlier + i, 2));
        if (starts && strip.count > 1) unfold(1, 1);
        if (starts) leave(0, read<Bytes>(strip, 0), context);
      }
      at<typename T::Context>(whole) = context;
      at<typename T::Accumulator>(total) = accumulator;
    }
  };

  // In place of Unfold. Each element's factors have room for two states.
  struct RunCircuit {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeStrip* given, std::byte* whole, std::byte* total) {
      using T = typename Packs<Bytes>::T;
      const Op op = op_at(object);
      TreeStrip strip;
      copy(*given, strip);
      const Size last = strip.count - 1;
      const typename T::Context range = at<typename T::Context>(whole);
      auto* const opened = reinterpret_cast<OpenedState<Op, T>*>(strip.factors);
      for (Size i = 0; i <= last; ++i)
        opened[i] = op.open(enter_tree(op, read<Bytes>(strip, i)), range, i == 0, i == last);
      const auto* const states =
          run_circuit(opened, strip.factors + strip.count * CircuitOf<Op, T>::state_bytes, strip.count,
                      typename Op::Circuit{});
      const typename CircuitOf<Op, T>::Last zeros{};
      typename T::Accumulator accumulator = at<typename T::Accumulator>(total);
      for (Size i = 0; i <= last; ++i) {
        const typename T::Context own = op.close(i > 0 ? states[i - 1] : zeros, states[i],
                                                 i < last ? states[i + 1] : zeros, range, i == 0, i == last);
        write<Bytes>(strip, i, T::leave(op, read<Bytes>(strip, i), own, accumulator));
      }
      at<typename T::Accumulator>(total) = accumulator;
    }
  };

  struct Panels {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreePanels* job) {
      const Op op = op_at(object);
      PanelsOf<Bytes>::run(op, *job);
    }
  };

  struct Combine {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* total, const std::byte* other) {
      using Accumulator = typename Packs<Bytes>::T::Accumulator;
      at<Accumulator>(total) = op_at(op).combine(at<Accumulator>(total), at<Accumulator>(other));
    }
  };

  struct Conclude {
    template <int Bytes>
    static BPLG_FN void run(const void* op, const TreeStrip* strip) {
      if constexpr (iterates) {
        using R = typename Packs<Bytes>::R;
        const auto* const states = reinterpret_cast<const typename R::State*>(strip->states);
        for (Size i = 0; i < strip->count; ++i)
          write<Bytes>(*strip, i, op_at(op).result(states[i], at<typename R::Progress>(strip->root)));
      } else {
        write<Bytes>(*strip, 0, at<typename Packs<Bytes>::T::Context>(strip->root));
      }
    }
  };

  template <Isa Set, class Loop, class... Arguments>
  static void pick(void (*&entry)(Arguments...)) {
    entry = Target<Set>::template run<Loop, Arguments...>;
  }

  template <class T, class Wider, int W>
  static constexpr bool can_shift = is_uniform<T, Wider, W> && alignof(T) == lane_bytes;

  template <Isa Set>
  static TreeLoops loops_for() {
    using P = Packs<register_bytes(Set)>;
    using T = typename P::T;
    constexpr int W = P::lanes;
    static_assert(
        (!T::judges || is_uniform<typename Scalar::Summary, typename T::Summary, W>)&&(
            !T::checks || is_uniform<typename Scalar::Accumulator, typename T::Accumulator, W>),
        "bplg: in a Tree that judges, the fields of the Summary must be packs of one width, as a V is, "
        "and so must those of the Accumulator");
    TreeLoops all{};
    all.lanes = W;
    all.lane_bytes = lane_bytes;
    all.shifts = can_shift<typename Scalar::Summary, typename T::Summary, W> &&
                 (T::reduces || can_shift<typename Scalar::Context, typename T::Context, W>)&&(
                     !T::checks || can_shift<typename Scalar::Accumulator, typename T::Accumulator, W>);
    all.summary_bytes = sizeof(typename T::Summary);
    all.merge_bytes = sizeof(typename T::MergeFactors);
    all.fold_bytes = sizeof(typename T::FoldFactors);
    all.context_bytes = sizeof(typename T::Context);
    all.accumulator_bytes = sizeof(typename T::Accumulator);
    if constexpr (iterates) {
      static_assert(is_uniform<typename ScalarRounds::Progress, typename P::R::Progress, W>,
                    "bplg: the fields of a Tree's Progress must be packs of one width, as a V is");
      all.state_bytes = sizeof(typename P::R::State);
      all.progress_bytes = sizeof(typename P::R::Progress);
      all.progress_field_bytes = alignof(typename ScalarRounds::Progress);
    }
    pick<Set, Fold>(all.fold);
    pick<Set, Root>(all.root);
    if constexpr (!is_sequential<Op>) pick<Set, Merge>(all.merge);
    if constexpr (!is_sequential<Op> && !T::reduces) pick<Set, Split>(all.split);
    if constexpr (has_circuit<Op>) {
      all.fold_bytes = 2 * CircuitOf<Op, T>::state_bytes;
      pick<Set, RunCircuit>(all.unfold);
    } else if constexpr (!T::reduces) {
      pick<Set, Unfold>(all.unfold);
    }
    if constexpr (T::checks) pick<Set, Combine>(all.combine);
    if constexpr (has_panels) {
      all.shared_inputs = Op::shared_inputs;
      all.panel_packs = PanelsOf<register_bytes(Set)>::packs;
      all.panel_state_bytes = sizeof(typename PanelsOf<register_bytes(Set)>::State);
      pick<Set, Panels>(all.panels);
    }
    if constexpr (iterates || T::reduces) pick<Set, Conclude>(all.conclude);
    return all;
  }
};

template <class Op, class In>
const TreeKernels* tree_kernels_for() {
  using Code = TreeCode<Op, In>;
  static constexpr TreeKernels table{Code::loops, Code::judge, Code::blank};
  return &table;
}

#endif

}  // namespace bplg::detail::cpu
