// The loops of one Tree operator, compiled for each instruction set. Every lane is a line of its own. All
// that does not depend on the operator's types, such as the order of the merges, is in tree_group.cpp.
//
// A value in memory is its scalar fields in order, each as one pack.
#pragma once

#include <bplg/core/lanes.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/tree_sweep.hpp>
#include <bplg/network/tree_rounds.hpp>

#include <algorithm>
#include <cstring>

namespace bplg::detail::cpu {

// A run of elements. Input k of element i is at inputs[k] + i · steps[k].
struct TreeStrip {
  const std::byte* inputs[max_tree_inputs];
  Size steps[max_tree_inputs];
  Size count;
  std::byte* factors;
  std::byte* outputs;

  // The elements that the given summary already holds, where runs are taken in sequence and not merged.
  Size earlier;

  // For an operator that iterates. Lane l of element i is at position + l · spacing + i in its line.
  std::byte* states;
  const std::byte* progress;
  Size position, spacing;

  // Memory that will be wanted later, likewise: the inputs, then the output. A fold is a chain of dependent
  // steps, so fetching it meanwhile is free.
  const std::byte* ahead[max_tree_inputs + 1];
  Size ahead_step;
  Size ahead_mask;  // an element whose index has one of these bits shares its cache line with an earlier one
};

// The first argument of each is the operator. A sequential one has no merge or split. An unfold leaves the
// context of the earlier elements. An operator that iterates unfolds into the states, and `conclude` turns
// those into the outputs.
struct TreeLoops {
  void (*fold)(const void*, const TreeStrip*, std::byte* summary);
  void (*merge)(const void*, std::byte* left, const std::byte* right, Cut, std::byte* factors);
  void (*root)(const void*, std::byte* summary, Size length, std::byte* context);
  void (*split)(const void*, std::byte* left, const std::byte* factors, Cut, std::byte* right);
  void (*unfold)(const void*, const TreeStrip*, std::byte* context, std::byte* accumulator);
  void (*combine)(const void*, std::byte* accumulator, const std::byte* other);
  void (*conclude)(const void*, const TreeStrip*);
};

struct TreeKernels {
  TreeLoops (*loops)(Isa);
  // The verdict of one of `lanes` lanes. A review updates that lane of the progress.
  Verdict (*judge)(const void*, const std::byte* summary, const std::byte* accumulator, std::byte* progress,
                   int lanes, int lane, Size length);
  void (*blank)(const void*, int code, void* value);
};

template <class T, int W>
struct Packed {
  using Type = Pack<T, W>;
};
template <class T, int W>
struct Packed<Complex<T>, W> {
  using Type = Complex<Pack<T, W>>;
};

template <class Op, class... In>
class TreeCode {
 public:
  static const TreeKernels* kernels() {
    static constexpr TreeKernels table{loops, judge, blank};
    return &table;
  }

 private:
  using Output = typename RoundsOf<Op, In...>::Output;
  using Scalar = typename RoundsOf<Op, In...>::Round;
  static constexpr bool in_rounds = iterates<Op, In...>;
  static constexpr int lane_bytes = sizeof(LaneOf<Output>);
  static_assert(((sizeof(LaneOf<In>) == lane_bytes) && ...),
                "bplg: the inputs and the output of a Tree must have one precision");

  template <int Bytes>
  using WideRounds = RoundsOf<Op, typename Packed<In, Bytes / lane_bytes>::Type...>;
  template <int Bytes>
  using Wide = typename WideRounds<Bytes>::Round;

  static BPLG_FN const Op& op_at(const void* object) { return *static_cast<const Op*>(object); }

  template <class T>
  static BPLG_FN T& at(std::byte* memory) {
    return *reinterpret_cast<T*>(memory);
  }
  template <class T>
  static BPLG_FN const T& at(const std::byte* memory) {
    return *reinterpret_cast<const T*>(memory);
  }

  template <int Bytes, int... K>
  static BPLG_FN auto element(const Op& op, const TreeStrip& strip, Size i, Indices<K...> /*inputs*/) {
    const auto values = one_or_tuple(
        at<typename Packed<In, Bytes / lane_bytes>::Type>(strip.inputs[K] + i * strip.steps[K])...);
    if constexpr (in_rounds) {
      using R = WideRounds<Bytes>;
      using Position = typename R::Position;
      const Position position =
          Position::lane_numbers() * Position(strip.spacing) + Position(strip.position + i);
      return Wide<Bytes>::enter(op,
                                R::inputs(values, reinterpret_cast<const typename R::State*>(strip.states)[i],
                                          at<typename R::Progress>(strip.progress), position));
    } else {
      return Wide<Bytes>::enter(op, values);
    }
  }
  using Each = IndicesTo<sizeof...(In)>;

  struct Fold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeStrip* given, std::byte* result) {
      using T = Wide<Bytes>;
      constexpr int lanes = Bytes / lane_bytes;
      static_assert(
          sizeof(typename T::Summary) == lanes * sizeof(typename Scalar::Summary) &&
              sizeof(typename T::MergeFactors) == lanes * sizeof(typename Scalar::MergeFactors) &&
              sizeof(typename T::FoldFactors) == lanes * sizeof(typename Scalar::FoldFactors) &&
              sizeof(typename T::Context) == lanes * sizeof(typename Scalar::Context) &&
              (!T::judges || sizeof(typename T::Accumulator) == lanes * sizeof(typename Scalar::Accumulator)),
          "bplg: every field of a Tree's Summary, MergeFactors, FoldFactors, Context and Accumulator must be "
          "a V");
      const Op op = op_at(object);
      const TreeStrip strip = *given;
      auto* const factors = reinterpret_cast<typename T::FoldFactors*>(strip.factors);
      typename T::Summary summary = op.start(element<Bytes>(op, strip, 0, Each{}));
      if (strip.earlier > 0) summary = at<typename T::Summary>(result);
      for (Size i = is_sequential<Op> || strip.earlier > 0 ? 0 : 1; i < strip.count; ++i) {
        if constexpr (is_sequential<Op>) {
          factors[i] = op.fold(summary, element<Bytes>(op, strip, i, Each{}));
        } else {
          factors[i] = T::fold(op, summary, element<Bytes>(op, strip, i, Each{}), strip.earlier + i);
        }
        if (((i - 1) & strip.ahead_mask) != 0) continue;
        BPLG_UNROLL
        for (std::size_t k = 0; k <= sizeof...(In); ++k)
          __builtin_prefetch(given->ahead[k] + i * strip.ahead_step, 0, 2);
      }
      at<typename T::Summary>(result) = summary;
    }
  };

  struct Merge {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* right, Cut cut,
                            std::byte* factors) {
      using Summary = typename Wide<Bytes>::Summary;
      at<typename Wide<Bytes>::MergeFactors>(factors) =
          op_at(op).merge(at<Summary>(left), at<Summary>(right), cut);
    }
  };

  struct Root {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* summary, Size length, std::byte* context) {
      using T = Wide<Bytes>;
      at<typename T::Context>(context) = op_at(op).root(at<typename T::Summary>(summary), length);
    }
  };

  struct Split {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* factors, Cut cut,
                            std::byte* right) {
      using Context = typename Wide<Bytes>::Context;
      at<Context>(right) =
          op_at(op).split(at<Context>(left), at<typename Wide<Bytes>::MergeFactors>(factors), cut);
    }
  };

  struct Unfold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeStrip* given, std::byte* whole, std::byte* total) {
      using T = Wide<Bytes>;
      const Op op = op_at(object);
      const TreeStrip strip = *given;
      const auto* const factors = reinterpret_cast<const typename T::FoldFactors*>(strip.factors);
      auto* const outputs = reinterpret_cast<typename T::Output*>(in_rounds ? strip.states : strip.outputs);
      typename T::Context context = at<typename T::Context>(whole);
      typename T::Accumulator accumulator = at<typename T::Accumulator>(total);
      if constexpr (is_sequential<Op>) {
        for (Size i = strip.count - 1; i >= 0; --i) {
          const typename T::Element own = element<Bytes>(op, strip, i, Each{});
          op.unfold(context, factors[i], own);
          outputs[i] = T::leave(op, own, context, accumulator);
        }
      } else {
        const auto take = [&](Size i, Size left) BPLG_INLINE {
          const typename T::Context own = T::unfold(op, context, factors[i], left);
          outputs[i] = T::leave(op, element<Bytes>(op, strip, i, Each{}), own, accumulator);
        };
        // The second element is often a special case, and is kept out of the loop.
        for (Size i = strip.count - 1, least = strip.earlier > 0 ? 0 : 2; i >= least; --i)
          take(i, std::max<Size>(strip.earlier + i, 2));
        if (strip.earlier == 0 && strip.count > 1) take(1, 1);
        if (strip.earlier == 0)
          outputs[0] = T::leave(op, element<Bytes>(op, strip, 0, Each{}), context, accumulator);
      }
      at<typename T::Context>(whole) = context;
      at<typename T::Accumulator>(total) = accumulator;
    }
  };

  struct Combine {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* accumulator, const std::byte* other) {
      using Accumulator = typename Wide<Bytes>::Accumulator;
      at<Accumulator>(accumulator) =
          Wide<Bytes>::combine(op_at(op), at<Accumulator>(accumulator), at<Accumulator>(other));
    }
  };

  struct Conclude {
    template <int Bytes>
    static BPLG_FN void run(const void* op, const TreeStrip* strip) {
      using R = WideRounds<Bytes>;
      const auto* const states = reinterpret_cast<const typename R::State*>(strip->states);
      auto* const outputs = reinterpret_cast<typename R::Output*>(strip->outputs);
      for (Size i = 0; i < strip->count; ++i)
        outputs[i] = op_at(op).result(states[i], at<typename R::Progress>(strip->progress));
    }
  };

  template <class Loop, class... Arguments>
  static void pick(Isa isa, void (*&entry)(Arguments...)) {
    if constexpr (has_wide_sets && emulates_avx512<Op>) {
      if (isa == Isa::avx512_emulated) {
        entry = Target<Isa::avx512_emulated>::template run<Loop, Arguments...>;
        return;
      }
    }
    entry = compiled_for<Loop, Arguments...>(isa);
  }

  static TreeLoops loops(Isa isa) {
    TreeLoops all{};
    pick<Fold>(isa, all.fold);
    pick<Root>(isa, all.root);
    pick<Unfold>(isa, all.unfold);
    pick<Combine>(isa, all.combine);
    if constexpr (!is_sequential<Op>) {
      pick<Merge>(isa, all.merge);
      pick<Split>(isa, all.split);
    }
    if constexpr (in_rounds) pick<Conclude>(isa, all.conclude);
    return all;
  }

  template <class T>
  static T lane_of(const std::byte* packs, int lanes, int lane) {
    T value{};
    for (std::size_t field = 0; field < sizeof(T) / lane_bytes; ++field) {
      std::memcpy(reinterpret_cast<std::byte*>(&value) + field * lane_bytes,
                  packs + (field * lanes + lane) * lane_bytes, lane_bytes);
    }
    return value;
  }

  template <class T>
  static void set_lane(std::byte* packs, int lanes, int lane, const T& value) {
    for (std::size_t field = 0; field < sizeof(T) / lane_bytes; ++field) {
      std::memcpy(packs + (field * lanes + lane) * lane_bytes,
                  reinterpret_cast<const std::byte*>(&value) + field * lane_bytes, lane_bytes);
    }
  }

  static Verdict judge(const void* op, const std::byte* summary, const std::byte* accumulators,
                       std::byte* progress, int lanes, int lane, Size length) {
    const auto accumulator = lane_of<typename Scalar::Accumulator>(accumulators, lanes, lane);
    if constexpr (in_rounds) {
      auto own = lane_of<typename RoundsOf<Op, In...>::Progress>(progress, lanes, lane);
      const Verdict verdict = op_at(op).review(own, accumulator);
      set_lane(progress, lanes, lane, own);
      return verdict;
    } else {
      return Scalar::verdict(op_at(op), lane_of<typename Scalar::Summary>(summary, lanes, lane), accumulator,
                             length);
    }
  }

  static void blank(const void* op, int code, void* value) {
    const auto result = Scalar::template blank<Output>(op_at(op), code);
    std::memcpy(value, &result, sizeof result);
  }
};

}  // namespace bplg::detail::cpu
