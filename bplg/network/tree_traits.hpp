// The types of a Tree's operator, and one way to call each optional part of it.
#pragma once

#include <bplg/network/tree_circuit.hpp>
#include <bplg/network/tree_hooks.hpp>

namespace bplg::detail {

struct Nothing {};

// What a back end reads for one element: the values of the inputs, and their At.
template <class Values, class Position = Nothing>
struct TreeItem {
  Values values;
  Position at;
};

template <class Op, class Element>
using StartCall = decltype(some<const Op&>().start(some<Element>()));
template <class Op, class Summary>
using MergeCall = decltype(some<const Op&>().merge(some<Summary&>(), some<Summary>(), Cut{}));
template <class Op, class Summary>
using RootCall = decltype(some<const Op&>().root(some<Summary&>(), Size{}));
template <class Op>
using DeclaredSharedInputs = decltype(Op::shared_inputs);
template <class Op, class Summary, class Element>
using FoldCall = decltype(some<const Op&>().fold(some<Summary&>(), some<Element>(), Size{}));
template <class Op, class Summary, class Element>
using SequentialFoldCall = decltype(some<const Op&>().fold(some<Summary&>(), some<Element>()));
template <class Op, class Element, class Context>
using CheckCall = decltype(some<const Op&>().check(some<Element>(), some<Context>()));
template <class Op, class Summary>
using AcceptsCall = decltype(some<const Op&>().accepts(some<Summary>(), Size{}));
template <class Op>
using DeclaredLastTry = decltype(Op::is_last_try);
template <class Op, class V>
using BlankCall = decltype(some<const Op&>().template blank<V>(0));
template <class Op>
using DeclaredSequential = Int<Op::sequential>;

// Call<Arguments...> if that is well-formed, else `Otherwise`.
template <class Otherwise, class Enable, template <class...> class Call, class... Arguments>
struct ResultChoice {
  using Type = Otherwise;
};
template <class Otherwise, template <class...> class Call, class... Arguments>
struct ResultChoice<Otherwise, Void<Call<Arguments...>>, Call, Arguments...> {
  using Type = Call<Arguments...>;
};
template <class Otherwise, template <class...> class Call, class... Arguments>
using ResultOr = typename ResultChoice<Otherwise, void, Call, Arguments...>::Type;

template <class Op>
inline constexpr bool is_sequential = same<ResultOr<void, DeclaredSequential, Op>, Int<1>>;
template <class Op>
inline constexpr bool is_reduction = !has_leave<Op>;

template <class Op, class Item>
BPLG_FN auto enter_tree(const Op& op, const Item& item) {
  return detail::enter(op, load_hook(op, item.values, item.at), item.at);
}

template <class Op, class Item, class Context>
BPLG_FN auto leave_tree(const Op& op, const Item& item, const Context& context) {
  if constexpr (is_reduction<Op>) {
    return context;
  } else {
    return store_hook(op, call_with_optional_at(Leaving<Op>{op}, item.at, enter_tree(op, item), context),
                      item.values, item.at);
  }
}

template <class Op, class Item>
struct TreeOf {
  static constexpr bool reduces = is_reduction<Op>;

  using Element = decltype(enter_tree(some<const Op&>(), some<Item>()));
  using Summary = StartCall<Op, Element>;
  using Context = RootCall<Op, Summary>;
  using Output = decltype(leave_tree(some<const Op&>(), some<Item>(), some<Context>()));

  static constexpr bool folds = valid<FoldCall, Op, Summary, Element>;
  using MergeFactors = Conditional<reduces, Nothing, ResultOr<Summary, MergeCall, Op, Summary>>;
  using FoldFactors =
      Conditional<reduces, Nothing,
                  Conditional<is_sequential<Op>, ResultOr<void, SequentialFoldCall, Op, Summary, Element>,
                              ResultOr<MergeFactors, FoldCall, Op, Summary, Element>>>;

  static constexpr bool checks = valid<CheckCall, Op, Element, Context>;
  static constexpr bool judges = checks || (!reduces && valid<AcceptsCall, Op, Summary>);
  using Accumulator = ResultOr<Nothing, CheckCall, Op, Element, Context>;

  static BPLG_FN Summary start(const Op& op, const Item& item) { return op.start(enter_tree(op, item)); }

  static BPLG_FN MergeFactors merge(const Op& op, Summary& left, const Summary& right, Cut cut) {
    if constexpr (reduces) {
      op.merge(left, right, cut);
      return {};
    } else {
      return op.merge(left, right, cut);
    }
  }

  static BPLG_FN FoldFactors fold(const Op& op, Summary& summary, const Item& next, Size left) {
    if constexpr (is_sequential<Op>) {
      return op.fold(summary, enter_tree(op, next));
    } else if constexpr (!folds) {
      return merge(op, summary, start(op, next), Cut{left, 1});
    } else if constexpr (reduces) {
      op.fold(summary, enter_tree(op, next), left);
      return {};
    } else {
      return op.fold(summary, enter_tree(op, next), left);
    }
  }

  // Returns the context of `last` alone.
  static BPLG_FN Context unfold(const Op& op, Context& context, const FoldFactors& factors, const Item& last,
                                Size left) {
    if constexpr (is_sequential<Op>) {
      op.unfold(context, factors, enter_tree(op, last));
      return context;
    } else if constexpr (folds) {
      return op.unfold(context, factors, left);
    } else {
      return op.split(context, factors, Cut{left, 1});
    }
  }

  static BPLG_FN Output leave(const Op& op, const Item& item, const Context& context, Accumulator& total) {
    if constexpr (checks) total = op.combine(total, op.check(enter_tree(op, item), context));
    return leave_tree(op, item, context);
  }

  static BPLG_FN Accumulator combine(const Op& op, const Accumulator& a, const Accumulator& b) {
    if constexpr (checks) {
      return op.combine(a, b);
    } else {
      return a;
    }
  }

  static BPLG_FN Verdict verdict(const Op& op, const Summary& summary, const Accumulator& total,
                                 Size length) {
    if constexpr (checks) {
      return op.verdict(summary, total, length);
    } else if constexpr (judges) {
      if (op.accepts(summary, length)) return Verdict::keep(0);
      return valid<DeclaredLastTry, Op> ? Verdict::blank(Verdict::abandoned) : Verdict::retry();
    } else {
      return Verdict::keep(0);
    }
  }
};

// Zero, unless the operator has a `blank`.
template <class V, class Op>
BPLG_FN V blank_of(const Op& op, int code) {
  if constexpr (valid<BlankCall, Op, V>) {
    return op.template blank<V>(code);
  } else {
    return {};
  }
}

}  // namespace bplg::detail
