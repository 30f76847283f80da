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
struct TreeRun {
  const std::byte* inputs[max_tree_inputs];
  Size steps[max_tree_inputs];
  Size count;
  std::byte* notes;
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
  void (*fold)(const void*, const TreeRun*, std::byte* summary);
  void (*merge)(const void*, std::byte* left, const std::byte* right, Cut, std::byte* memo);
  void (*root)(const void*, std::byte* summary, Size length, std::byte* context);
  void (*split)(const void*, std::byte* left, const std::byte* memo, Cut, std::byte* right);
  void (*unfold)(const void*, const TreeRun*, std::byte* context, std::byte* tally);
  void (*combine)(const void*, std::byte* tally, const std::byte* other);
  void (*conclude)(const void*, const TreeRun*);
};

struct TreeKernels {
  TreeLoops (*loops)(Isa);
  // The verdict of one of `lanes` lanes. A review updates that lane of the progress.
  Verdict (*judge)(const void*, const std::byte* summary, const std::byte* tally, std::byte* progress,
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
  static BPLG_FN auto element(const Op& op, const TreeRun& run, Size i, Indices<K...> /*inputs*/) {
    const auto values =
        one_or_tuple(at<typename Packed<In, Bytes / lane_bytes>::Type>(run.inputs[K] + i * run.steps[K])...);
    if constexpr (in_rounds) {
      using R = WideRounds<Bytes>;
      using Position = typename R::Position;
      const Position position = Position::lane_numbers() * Position(run.spacing) + Position(run.position + i);
      return Wide<Bytes>::enter(op,
                                R::inputs(values, reinterpret_cast<const typename R::State*>(run.states)[i],
                                          at<typename R::Progress>(run.progress), position));
    } else {
      return Wide<Bytes>::enter(op, values);
    }
  }
  using Each = IndicesTo<sizeof...(In)>;

  struct Fold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeRun* given, std::byte* result) {
      using T = Wide<Bytes>;
      constexpr int lanes = Bytes / lane_bytes;
      static_assert(sizeof(typename T::Summary) == lanes * sizeof(typename Scalar::Summary) &&
                        sizeof(typename T::Memo) == lanes * sizeof(typename Scalar::Memo) &&
                        sizeof(typename T::Note) == lanes * sizeof(typename Scalar::Note) &&
                        sizeof(typename T::Context) == lanes * sizeof(typename Scalar::Context) &&
                        (!T::judges || sizeof(typename T::Tally) == lanes * sizeof(typename Scalar::Tally)),
                    "bplg: every field of a Tree's Summary, Memo, Note, Context and Tally must be a V");
      const Op op = op_at(object);
      const TreeRun run = *given;
      auto* const notes = reinterpret_cast<typename T::Note*>(run.notes);
      typename T::Summary summary = op.start(element<Bytes>(op, run, 0, Each{}));
      if (run.earlier > 0) summary = at<typename T::Summary>(result);
      for (Size i = is_sequential<Op> || run.earlier > 0 ? 0 : 1; i < run.count; ++i) {
        if constexpr (is_sequential<Op>) {
          notes[i] = op.fold(summary, element<Bytes>(op, run, i, Each{}));
        } else {
          notes[i] = T::fold(op, summary, element<Bytes>(op, run, i, Each{}), run.earlier + i);
        }
        if (((i - 1) & run.ahead_mask) != 0) continue;
        BPLG_UNROLL
        for (std::size_t k = 0; k <= sizeof...(In); ++k)
          __builtin_prefetch(given->ahead[k] + i * run.ahead_step, 0, 2);
      }
      at<typename T::Summary>(result) = summary;
    }
  };

  struct Merge {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* right, Cut cut,
                            std::byte* memo) {
      using Summary = typename Wide<Bytes>::Summary;
      at<typename Wide<Bytes>::Memo>(memo) = op_at(op).merge(at<Summary>(left), at<Summary>(right), cut);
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
    static BPLG_FN void run(const void* op, std::byte* left, const std::byte* memo, Cut cut,
                            std::byte* right) {
      using Context = typename Wide<Bytes>::Context;
      at<Context>(right) = op_at(op).split(at<Context>(left), at<typename Wide<Bytes>::Memo>(memo), cut);
    }
  };

  struct Unfold {
    template <int Bytes>
    static BPLG_FN void run(const void* object, const TreeRun* given, std::byte* whole, std::byte* total) {
      using T = Wide<Bytes>;
      const Op op = op_at(object);
      const TreeRun run = *given;
      const auto* const notes = reinterpret_cast<const typename T::Note*>(run.notes);
      auto* const outputs = reinterpret_cast<typename T::Output*>(in_rounds ? run.states : run.outputs);
      typename T::Context context = at<typename T::Context>(whole);
      typename T::Tally tally = at<typename T::Tally>(total);
      if constexpr (is_sequential<Op>) {
        for (Size i = run.count - 1; i >= 0; --i) {
          const typename T::Element own = element<Bytes>(op, run, i, Each{});
          op.unfold(context, notes[i], own);
          outputs[i] = T::leave(op, own, context, tally);
        }
      } else {
        const auto take = [&](Size i, Size left) BPLG_INLINE {
          const typename T::Context own = T::unfold(op, context, notes[i], left);
          outputs[i] = T::leave(op, element<Bytes>(op, run, i, Each{}), own, tally);
        };
        // The second element is often a special case, and is kept out of the loop.
        for (Size i = run.count - 1, least = run.earlier > 0 ? 0 : 2; i >= least; --i)
          take(i, std::max<Size>(run.earlier + i, 2));
        if (run.earlier == 0 && run.count > 1) take(1, 1);
        if (run.earlier == 0) outputs[0] = T::leave(op, element<Bytes>(op, run, 0, Each{}), context, tally);
      }
      at<typename T::Context>(whole) = context;
      at<typename T::Tally>(total) = tally;
    }
  };

  struct Combine {
    template <int Bytes>
    static BPLG_FN void run(const void* op, std::byte* tally, const std::byte* other) {
      using Tally = typename Wide<Bytes>::Tally;
      at<Tally>(tally) = Wide<Bytes>::combine(op_at(op), at<Tally>(tally), at<Tally>(other));
    }
  };

  struct Conclude {
    template <int Bytes>
    static BPLG_FN void run(const void* op, const TreeRun* run) {
      using R = WideRounds<Bytes>;
      const auto* const states = reinterpret_cast<const typename R::State*>(run->states);
      auto* const outputs = reinterpret_cast<typename R::Output*>(run->outputs);
      for (Size i = 0; i < run->count; ++i)
        outputs[i] = op_at(op).result(states[i], at<typename R::Progress>(run->progress));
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

  static Verdict judge(const void* op, const std::byte* summary, const std::byte* tallies,
                       std::byte* progress, int lanes, int lane, Size length) {
    const auto tally = lane_of<typename Scalar::Tally>(tallies, lanes, lane);
    if constexpr (in_rounds) {
      auto own = lane_of<typename RoundsOf<Op, In...>::Progress>(progress, lanes, lane);
      const Verdict verdict = op_at(op).review(own, tally);
      set_lane(progress, lanes, lane, own);
      return verdict;
    } else {
      return Scalar::verdict(op_at(op), lane_of<typename Scalar::Summary>(summary, lanes, lane), tally,
                             length);
    }
  }

  static void blank(const void* op, int code, void* value) {
    const auto result = Scalar::template blank<Output>(op_at(op), code);
    std::memcpy(value, &result, sizeof result);
  }
};

}  // namespace bplg::detail::cpu
