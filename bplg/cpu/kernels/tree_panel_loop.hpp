// One loop that takes whole lines up and down a Tree in sequence, for an operator with shared inputs.
//
// A panel is a few packs of lines side by side. Their summaries stay in registers, so that their chains of
// dependent steps overlap. Several panels take turns, some rows each. So interleaved lines are read and
// written where they lie, in long runs of memory. A shared input is read as a scalar.
#pragma once

#include <bplg/cpu/kernels/tree_calls.hpp>
#include <bplg/cpu/kernels/values.hpp>
#include <bplg/network/tree_traits.hpp>

#include <algorithm>
#include <type_traits>

namespace bplg::detail::cpu {

// `T` is the operator's TreeOf for packs of W lanes, and `Scalar` that for scalars.
template <class Op, class In, class T, class Item, class Scalar, int W, int Registers>
class PanelLoop {
  using Values = decltype(Item::values);
  using Summary = typename T::Summary;
  using Context = typename T::Context;
  using Accumulator = typename T::Accumulator;
  static constexpr int live_values =
      std::max(sizeof(Summary), sizeof(Context) + sizeof(Accumulator)) / alignof(Summary);

 public:
  // They leave a quarter of the registers for the rest.
  static constexpr int packs = 16 * live_values <= 3 * Registers  ? most_panel_packs
                               : 8 * live_values <= 3 * Registers ? 2
                                                                  : 1;

  static BPLG_FN void run(const Op& op, const TreePanels& job) {
    const Size length = job.length, count = job.count, rows = job.rows;
    auto* const states = reinterpret_cast<State*>(job.scratch);
    auto* const all_factors = reinterpret_cast<typename T::FoldFactors*>(states + count * packs);

    for (Size begin = 0; begin < length; begin += rows) {
      const Size end = std::min(begin + rows, length);
      for (Size panel = 0; panel < count; ++panel) {
        const Cursor at(job, panel);
        State* const own = states + panel * packs;
        auto* const factors = all_factors + (begin * count + panel * (end - begin) - begin) * packs;
        Summary summaries[packs];
        each_pack([&](int p) BPLG_INLINE {
          summaries[p] = begin == 0 ? T::start(op, at.read(0, p, at.row(0))) : own[p].summary;
        });
        for (Size i = std::max(begin, first_folded); i < end; ++i) {
          Values row = at.row(i);
          each_pack([&](int p) BPLG_INLINE {
            factors[i * packs + p] = T::fold(op, summaries[p], at.read(i, p, row), i);
          });
          at.template fetch_ahead<0, varying>(i);
        }
        each_pack([&](int p) BPLG_INLINE { own[p].summary = summaries[p]; });
      }
    }

    for (Size p = 0; p < count * packs; ++p) {
      states[p].context = op.root(states[p].summary, length);
      states[p].accumulator = {};
    }
    if constexpr (!T::checks) judge(op, job, states);

    for (Size begin = (length - 1) / rows * rows; begin >= 0; begin -= rows) {
      const Size end = std::min(begin + rows, length);
      for (Size panel = 0; panel < count; ++panel) {
        if (!T::checks && !is_stored(job, job.verdicts[panel])) continue;
        const Cursor at(job, panel);
        State* const own = states + panel * packs;
        const auto* const factors = all_factors + (begin * count + panel * (end - begin) - begin) * packs;
        Context contexts[packs];
        Accumulator accumulators[packs];
        each_pack([&](int p)
                      BPLG_INLINE { contexts[p] = own[p].context, accumulators[p] = own[p].accumulator; });
        for (Size i = end - 1; i >= begin; --i) {
          Values row = at.row(i);
          each_pack([&](int p) BPLG_INLINE {
            Item item = at.read(i, p, row);
            Context context = is_sequential<Op> || i > 0
                                  ? T::unfold(op, contexts[p], factors[i * packs + p], item, i)
                                  : contexts[p];
            at.write(i, p, T::leave(op, item, context, accumulators[p]));
          });
          at.template fetch_ahead<varying, varying + outputs>(i);
        }
        each_pack([&](int p)
                      BPLG_INLINE { own[p].context = contexts[p], own[p].accumulator = accumulators[p]; });
      }
    }
    if constexpr (T::checks) judge(op, job, states);
  }

  // Of each pack, between its turns.
  struct State {
    Summary summary;
    Context context;
    Accumulator accumulator;
  };

 private:
  static constexpr int shared = Op::shared_inputs, varying = Members<In>::count - shared;
  static constexpr int outputs = Members<typename Scalar::Output>::count;
  static constexpr Size first_folded = is_sequential<Op> ? 0 : 1;

  template <class F>
  static BPLG_FN void each_pack(const F& f) {
    static_for<packs>([&](auto p) BPLG_INLINE { f(p.value); });
  }

  // The addresses of one panel. They are copies, since a compiler must assume that every store changes the
  // job.
  class Cursor {
   public:
    BPLG_FN Cursor(const TreePanels& job, Size panel) : shared_(job.shared) {
      static_for<varying + outputs>([&](auto k) BPLG_INLINE {
        const TreePanels::Array& a = job.arrays[k.value];
        const Size offset = panel * packs * a.pitch;
        arrays_[k.value] = {a.first + offset, a.step, a.pitch, a.ahead + offset, a.ahead_step};
      });
    }

    // The shared inputs, read before any store, so that the packs share all that follows from them too.
    BPLG_FN Values row(Size i) const {
      return row(i, typename Members<In>::Types{}, IndicesTo<shared + varying>{});
    }

    BPLG_FN Item read(Size i, int p, const Values& row) const {
      return read(i, p, row, typename Members<In>::Types{}, IndicesTo<shared + varying>{});
    }

    template <class Result>
    BPLG_FN void write(Size i, int p, const Result& result) const {
      using Results = Wide<typename Scalar::Output, W>;
      Results values = spread<Results>(result);
      static_for<outputs>([&](auto j) BPLG_INLINE {
        std::byte* const place = address(varying + j.value, i, p);
        const auto& value = Members<Results>::template get<decltype(j)::value>(values);
        if constexpr (is_complex<std::decay_t<decltype(value)>>) {
          value.re.store(place);
          value.im.store(place + sizeof value.re);
        } else {
          value.store(place);
        }
      });
    }

    template <int First, int End>
    BPLG_FN void fetch_ahead(Size i) const {
      constexpr int lines = divide_up(packs * alignof(Summary), cache_line_bytes);
      static_for<(End - First) * lines>([&](auto each) BPLG_INLINE {
        const TreePanels::Array& a = arrays_[First + each.value / lines];
        __builtin_prefetch(a.ahead + i * a.ahead_step + each.value % lines * cache_line_bytes, 0, 2);
      });
    }

   private:
    BPLG_FN std::byte* address(int k, Size i, int p) const {
      return arrays_[k].first + i * arrays_[k].step + p * arrays_[k].pitch;
    }

    template <class V, bool Shared>
    static BPLG_FN Wide<V, W> value_at(const std::byte* place) {
      if constexpr (is_complex<V>) {
        using Part = decltype(V::re);
        return {value_at<Part, Shared>(place),
                value_at<Part, Shared>(place + sizeof(Part) * (Shared ? 1 : W))};
      } else if constexpr (Shared) {
        return reinterpret<Pack<V, W>>(load_repeated<Bits<V>, W>(place));
      } else {
        return Pack<V, W>::load(place);
      }
    }

    template <class... V, int... K>
    BPLG_FN Values row(Size i, List<V...> /*types*/, Indices<K...> /*inputs*/) const {
      constexpr Size bytes = ((K < shared ? sizeof(V) : 0) + ...);
      const auto offset = [](int k) BPLG_INLINE { return ((K < k ? sizeof(V) : 0) + ...); };
      return as_one_value(
          (K < shared ? value_at<V, true>(shared_ + i * bytes + offset(K)) : Wide<V, W>{})...);
    }

    template <class... V, int... K>
    BPLG_FN Item read(Size i, int p, const Values& row, List<V...> /*types*/,
                      Indices<K...> /*inputs*/) const {
      return {as_one_value((K < shared ? Members<Values>::template get<K>(row)
                                       : value_at<V, false>(address(std::max(K - shared, 0), i, p)))...),
              {}};
    }

    const std::byte* shared_;
    TreePanels::Array arrays_[varying + outputs];
  };

  static BPLG_FN bool is_stored(const TreePanels& job, PanelVerdict verdict) {
    return verdict == PanelVerdict::all_kept_with_0 ||
           (job.is_staged && verdict == PanelVerdict::some_of_each);
  }

  static BPLG_FN void judge(const Op& op, const TreePanels& job, const State* states) {
    for (Size panel = 0; panel < job.count; ++panel, states += packs) {
      bool all_kept = true, all_pending = true, each_is_either = true;
      unsigned* const kept = job.kept + panel * packs;
      std::fill_n(kept, packs, 0U);
      if constexpr (T::checks) {
        for (int line = 0; line < packs * W; ++line) {
          const State& state = states[line / W];
          const Verdict verdict = Scalar::verdict(
              op, lane_of<typename Scalar::Summary>(bytes_at(state.summary), W, line % W),
              lane_of<typename Scalar::Accumulator>(bytes_at(state.accumulator), W, line % W), job.length);
          const bool is_kept = verdict.kept && verdict.code == 0;
          all_kept &= is_kept;
          all_pending &= verdict.code == Verdict::pending;
          each_is_either &= is_kept || verdict.code == Verdict::pending;
          kept[line / W] |= unsigned{is_kept} << line % W;
        }
      } else if constexpr (T::judges) {
        auto in_every = op.accepts(states[0].summary, job.length);
        auto in_some = in_every;
        for (int p = 1; p < packs; ++p) {
          const auto accepted = op.accepts(states[p].summary, job.length);
          in_every = in_every && accepted;
          in_some = in_some || accepted;
        }
        all_kept = detail::all(in_every);
        each_is_either = !valid<DeclaredLastTry, Op>;
        all_pending = !all_kept && each_is_either && !detail::any(in_some);
        for (int p = 0; p < packs && !all_kept && !all_pending; ++p) {
          const Mask<4, W> accepted = op.accepts(states[p].summary, job.length);
          for (int lane = 0; lane < W; ++lane) kept[p] |= unsigned{accepted[lane]} << lane;
        }
      }
      job.verdicts[panel] = all_kept         ? PanelVerdict::all_kept_with_0
                            : all_pending    ? PanelVerdict::all_pending
                            : each_is_either ? PanelVerdict::some_of_each
                                             : PanelVerdict::other;
    }
  }
};

}  // namespace bplg::detail::cpu
