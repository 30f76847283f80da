// The Tree network: a line is summed up towards a root, and what the root decides is handed back down.
//
//   elements    e0 e1 e2   e3 e4 e5   e6 e7         ↑ start, fold      ↓ unfold, leave, check
//   runs        └──S───┘   └──S───┘   └─S─┘
//                  └─────S────┘         │           ↑ merge            ↓ split
//                        └───────S──────┘                    root
//
// Going up, a stretch of neighbours is known by its Summary, and each merge leaves a MergeFactors. Going
// down, it is known by its Context: what it must be told of the rest of the line. The work is O(N) at any N.
// The back end chooses the cuts, so results must not depend on them but for rounding. All functions are
// const, and all types are deduced:
//
//   Element enter(V x, [V y, …])                        optional; one value from each input
//   Summary start(Element)                              of that element alone
//   MergeFactors    merge(Summary& left, Summary right, Cut)    `left` becomes the whole
//   Context root(Summary&, Size length)                 of the whole line
//   Context split(Context& whole, MergeFactors, Cut)            `whole` becomes the left part's; returns the
//   right's V       leave(Element, Context)                     given the context of that element alone
//
// A merge and a split whose right part is one element may have cheaper forms:
//
//   FoldFactors    fold(Summary&, Element, Size left)
//   Context unfold(Context&, FoldFactors, Size left)
//
// An operator may judge its results before they count. Each line then gets an int32 code:
//
//   Accumulator   check(Element, Context)
//   Accumulator   combine(Accumulator, Accumulator)                       in any order; all zeros is its
//   identity Verdict verdict(Summary, Accumulator, Size length)        on scalars, with the summary as `root`
//   left it V       blank<V>(int code)                          on scalars: what fills a line that is not
//   kept
//
// An operator that cannot merge says `static constexpr bool sequential = true`. Its summary then passes
// through the whole line, and its context back. In place of `merge` and `split` it has, for every element:
//
//   FoldFactors    fold(Summary&, Element)                     from start(the first), the summary of no
//   elements void    unfold(Context&, FoldFactors, Element)             from the next element's context, or
//   the root's
//
// One that iterates is described in tree_rounds.hpp.
//
// On the CPU every field of these types must be a V, or a complex number or array of them. An operator that
// can do without subnormal results, which are slow there, says `static constexpr bool flush_to_zero = true`.
#pragma once

#include <bplg/network/operator_traits.hpp>

namespace bplg::detail {

struct Tree {};

// How many elements lie on either side of a merge or a split.
struct Cut {
  Size left, right;
};

struct Verdict {
  int code;
  bool kept;

  // The code of a line that is left to a second operator, which finds its inputs as they were.
  static constexpr int pending = -1;

  static BPLG_FN Verdict keep(int code) { return {code, true}; }
  static BPLG_FN Verdict blank(int code) { return {code, false}; }
  static BPLG_FN Verdict retry() { return {pending, false}; }

  // That of a line which needs another round. It is never stored.
  static constexpr int unfinished = -2;
  static BPLG_FN Verdict again() { return {unfinished, false}; }
};

// The values of one input, or a Tuple of those of several.
template <class... T>
using OneOrTuple = Conditional<sizeof...(T) == 1, decltype(Tuple<T...>::first), Tuple<T...>>;

template <class... T>
BPLG_FN OneOrTuple<T...> one_or_tuple(const T&... values) {
  if constexpr (sizeof...(T) == 1) {
    return (values, ...);
  } else {
    return bplg::tuple(values...);
  }
}

template <class Op, class In, int... I>
BPLG_FN auto enter_tree(const Op& op, const In& values, Indices<I...> /*members*/) {
  if constexpr (has_enter<Op>) {
    return op.enter(Members<In>::template get<I>(values)...);
  } else {
    return values;
  }
}

template <class Op, class Element>
using StartCall = decltype(some<const Op&>().start(some<Element>()));
template <class Op, class Summary>
using MergeCall = decltype(some<const Op&>().merge(some<Summary&>(), some<Summary>(), Cut{}));
template <class Op, class Summary>
using RootCall = decltype(some<const Op&>().root(some<Summary&>(), Size{}));
template <class Op, class Context, class MergeFactors>
using SplitCall = decltype(some<const Op&>().split(some<Context&>(), some<MergeFactors>(), Cut{}));
template <class Op, class Element, class Context>
using LeaveCall = decltype(some<const Op&>().leave(some<Element>(), some<Context>()));
template <class Op, class Summary, class Element>
using FoldCall = decltype(some<const Op&>().fold(some<Summary&>(), some<Element>(), Size{}));
template <class Op, class Summary, class Element>
using SequentialFoldCall = decltype(some<const Op&>().fold(some<Summary&>(), some<Element>()));
template <class Op, class Element, class Context>
using CheckCall = decltype(some<const Op&>().check(some<Element>(), some<Context>()));
template <class Op>
using DeclaredFlush = decltype(Op::flush_to_zero);
template <class Op>
using DeclaredSequential = Int<Op::sequential>;

// Call<Arguments...> if that is well-formed, else `Otherwise`.
template <class Otherwise, class Enable, template <class...> class Call, class... Arguments>
struct ResultOr {
  using Type = Otherwise;
};
template <class Otherwise, template <class...> class Call, class... Arguments>
struct ResultOr<Otherwise, Void<Call<Arguments...>>, Call, Arguments...> {
  using Type = Call<Arguments...>;
};

template <class Op>
inline constexpr bool is_sequential =
    same<typename ResultOr<void, void, DeclaredSequential, Op>::Type, Int<1>>;

struct NoAccumulator {};

// An operator's types on the inputs `In`, a Tuple for several, and one way to call its optional parts.
template <class Op, class In>
struct TreeOf {
  using Element = decltype(enter_tree(some<const Op&>(), some<In>(), IndicesTo<Members<In>::count>{}));
  static_assert(valid<StartCall, Op, Element>, "bplg: a Tree needs `Summary start(Element) const`");
  using Summary = StartCall<Op, Element>;
  static_assert(is_sequential<Op> || valid<MergeCall, Op, Summary>,
                "bplg: a Tree needs `MergeFactors merge(Summary& left, Summary right, Cut) const`");
  using MergeFactors = typename ResultOr<Summary, void, MergeCall, Op, Summary>::Type;
  static_assert(valid<RootCall, Op, Summary>, "bplg: a Tree needs `Context root(Summary&, Size) const`");
  using Context = RootCall<Op, Summary>;
  static_assert(is_sequential<Op> || valid<SplitCall, Op, Context, MergeFactors>,
                "bplg: a Tree needs `Context split(Context& whole, MergeFactors, Cut) const`");
  static_assert(valid<LeaveCall, Op, Element, Context>,
                "bplg: a Tree needs `V leave(Element, Context) const`");
  using Output = LeaveCall<Op, Element, Context>;

  static constexpr bool folds = valid<FoldCall, Op, Summary, Element>;
  using FoldFactors =
      typename Conditional<is_sequential<Op>,
                           ResultOr<MergeFactors, void, SequentialFoldCall, Op, Summary, Element>,
                           ResultOr<MergeFactors, void, FoldCall, Op, Summary, Element>>::Type;
  static constexpr bool judges = valid<CheckCall, Op, Element, Context>;
  using Accumulator = typename ResultOr<NoAccumulator, void, CheckCall, Op, Element, Context>::Type;

  static BPLG_FN Element enter(const Op& op, const In& values) {
    return enter_tree(op, values, IndicesTo<Members<In>::count>{});
  }

  static BPLG_FN FoldFactors fold(const Op& op, Summary& summary, const Element& next, Size left) {
    if constexpr (folds) {
      return op.fold(summary, next, left);
    } else {
      return op.merge(summary, op.start(next), Cut{left, 1});
    }
  }

  static BPLG_FN Context unfold(const Op& op, Context& context, const FoldFactors& factors, Size left) {
    if constexpr (folds) {
      return op.unfold(context, factors, left);
    } else {
      return op.split(context, factors, Cut{left, 1});
    }
  }

  static BPLG_FN Output leave(const Op& op, const Element& element, const Context& context,
                              Accumulator& accumulator) {
    if constexpr (judges) accumulator = op.combine(accumulator, op.check(element, context));
    return op.leave(element, context);
  }

  static BPLG_FN Accumulator combine(const Op& op, const Accumulator& a, const Accumulator& b) {
    if constexpr (judges) {
      return op.combine(a, b);
    } else {
      return a;
    }
  }

  static BPLG_FN Verdict verdict(const Op& op, const Summary& summary, const Accumulator& accumulator,
                                 Size length) {
    if constexpr (judges) {
      return op.verdict(summary, accumulator, length);
    } else {
      return Verdict::keep(0);
    }
  }

  template <class V>
  static BPLG_FN V blank(const Op& op, int code) {
    if constexpr (judges) {
      return op.template blank<V>(code);
    } else {
      return {};
    }
  }
};

}  // namespace bplg::detail
