// One loop that takes whole lines up and down a Tree in sequence, for an operator with shared inputs.
//
// A panel is a few packs of lines side by side. Their summaries stay in registers, so that their chains of
// dependent steps overlap. Lines that are interleaved are read and written where they lie, a row at a time,
// and a shared input is read as a scalar.
#pragma once

#include <bplg/cpu/kernels/tree_calls.hpp>
#include <bplg/cpu/kernels/values.hpp>
#include <bplg/network/tree_traits.hpp>

#include <algorithm>
#include <type_traits>

namespace bplg::detail::cpu {

template <class Op>
using DeclaredSharedInputs = decltype(Op::shared_inputs);

// `T` is the operator's TreeOf for packs of W lanes, and `Scalar` that for scalars.
template <class Op, class In, class T, class Item, class Scalar, int W, int Registers>
class PanelLoop {
  static constexpr int inputs = Members<In>::count, outputs = Members<typename Scalar::Output>::count;
  static constexpr int live_values =
      (std::max(sizeof(typename T::Summary), sizeof(typename T::Context) + sizeof(typename T::Accumulator)) /
       alignof(typename T::Summary));

 public:
  // They leave a quarter of the registers for the rest.
  static constexpr int packs = 16 * live_values <= 3 * Registers ? 4 : 8 * live_values <= 3 * Registers ? 2 : 1;

  static BPLG_FN void run(const Op& op, TreePanels& job) {
    TreePanels::Array arrays[inputs + outputs];
    BPLG_UNROLL
    for (int k = 0; k < inputs + outputs; ++k) arrays[k] = job.arrays[k];
    const Size length = job.length;
    auto* const factors = reinterpret_cast<typename T::FoldFactors*>(job.factors);

    for (job.done = 0; job.done < job.count; ++job.done) {
      typename T::Summary summaries[packs];
      typename T::Context contexts[packs];
      typename T::Accumulator accumulators[packs] = {};
      each_pack([&](int p) BPLG_INLINE { summaries[p] = T::start(op, read(arrays, 0, p)); });
      for (Size i = first_folded; i < length; ++i) {
        each_pack([&](int p)
                      BPLG_INLINE { factors[i * packs + p] = T::fold(op, summaries[p], read(arrays, i, p), i); });
        fetch_ahead<Op::shared_inputs, inputs>(arrays, i);
      }
      each_pack([&](int p) BPLG_INLINE { contexts[p] = op.root(summaries[p], length); });
      if (T::judges && !T::checks && !are_kept(op, job, summaries, accumulators)) return;

      const auto leave = [&](Size i, int p, const Item& item, const typename T::Context& own) BPLG_INLINE {
        write(arrays, i, p, T::leave(op, item, own, accumulators[p]));
      };
      for (Size i = length - 1; i >= first_folded; --i) {
        each_pack([&](int p) BPLG_INLINE {
          const Item item = read(arrays, i, p);
          leave(i, p, item, T::unfold(op, contexts[p], factors[i * packs + p], item, i));
        });
        fetch_ahead<inputs, inputs + outputs>(arrays, i);
      }
      if (first_folded > 0) each_pack([&](int p) BPLG_INLINE { leave(0, p, read(arrays, 0, p), contexts[p]); });
      if (T::checks && !are_kept(op, job, summaries, accumulators)) return;

      BPLG_UNROLL
      for (TreePanels::Array& array : arrays) {
        array.first += packs * array.pitch;
        array.ahead += packs * array.pitch;
      }
    }
  }

 private:
  static constexpr Size first_folded = is_sequential<Op> ? 0 : 1;

  template <class F>
  static BPLG_FN void each_pack(const F& f) {
    static_for<packs>([&](auto p) BPLG_INLINE { f(p.value); });
  }

  template <class V, bool Shared>
  static BPLG_FN Wide<V, W> value_at(const std::byte* place) {
    if constexpr (is_complex<V>) {
      using Part = decltype(V::re);
      return {value_at<Part, Shared>(place), value_at<Part, Shared>(place + sizeof(Part) * (Shared ? 1 : W))};
    } else if constexpr (Shared) {
      return reinterpret<Pack<V, W>>(load_repeated<Bits<V>, W>(place));
    } else {
      return Pack<V, W>::load(place);
    }
  }

  template <class... V, int... K>
  static BPLG_FN Item read(const TreePanels::Array* arrays, Size i, int p, List<V...> /*types*/,
                           Indices<K...> /*inputs*/) {
    constexpr int shared = Op::shared_inputs;
    return {as_one_value(value_at<V, (K < shared)>(arrays[K].first + i * arrays[K].step +
                                                   (K < shared ? 0 : p * arrays[K].pitch))...),
            {}};
  }
  static BPLG_FN Item read(const TreePanels::Array* arrays, Size i, int p) {
    return read(arrays, i, p, typename Members<In>::Types{}, IndicesTo<inputs>{});
  }

  template <class Result>
  static BPLG_FN void write(const TreePanels::Array* arrays, Size i, int p, const Result& result) {
    using Values = Wide<typename Scalar::Output, W>;
    const Values values = spread<Values>(result);
    static_for<outputs>([&](auto j) BPLG_INLINE {
      const TreePanels::Array& array = arrays[inputs + j.value];
      std::byte* const place = array.first + i * array.step + p * array.pitch;
      const auto& value = Members<Values>::template get<decltype(j)::value>(values);
      if constexpr (is_complex<std::decay_t<decltype(value)>>) {
        value.re.store(place);
        value.im.store(place + sizeof value.re);
      } else {
        value.store(place);
      }
    });
  }

  template <int First, int End>
  static BPLG_FN void fetch_ahead(const TreePanels::Array* arrays, Size i) {
    constexpr int row_bytes = packs * alignof(typename T::Summary);
    BPLG_UNROLL
    for (int k = First; k < End; ++k) {
      BPLG_UNROLL
      for (int at = 0; at < row_bytes; at += cache_line_bytes)
        __builtin_prefetch(arrays[k].ahead + i * arrays[k].ahead_step + at, 0, 2);
    }
  }

  // Whether all the panel's lines are kept, with the code 0.
  static BPLG_FN bool are_kept(const Op& op, TreePanels& job, const typename T::Summary (&summaries)[packs],
                               const typename T::Accumulator (&accumulators)[packs]) {
    // Copies, which leave the originals free to stay in registers.
    typename T::Summary all[packs];
    typename T::Accumulator seen[packs];
    each_pack([&](int p) BPLG_INLINE { all[p] = summaries[p], seen[p] = accumulators[p]; });
    const Size length = job.length;
    int others = 0, pending = 0;
    for (int p = 0; p < packs; ++p) {
      for (int lane = 0; lane < W; ++lane) {
        const Verdict verdict =
            Scalar::verdict(op, lane_of<typename Scalar::Summary>(bytes_at(all[p]), W, lane),
                            lane_of<typename Scalar::Accumulator>(bytes_at(seen[p]), W, lane), length);
        others |= verdict.code | !verdict.kept;
        pending += verdict.code == Verdict::pending;
      }
    }
    job.all_pending = pending == packs * W;
    return others == 0;
  }
};

}  // namespace bplg::detail::cpu
