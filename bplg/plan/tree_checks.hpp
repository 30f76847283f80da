// Whether a Tree's operator has all that its loops call. As in operator_checks.hpp, the first check that
// fails is the only error.
#pragma once

#include <bplg/network/tree_rounds.hpp>

#include <type_traits>

namespace bplg::detail {

template <class Op, class Context, class Factors>
using SplitCall =
    decltype(some<Context&>() = some<const Op&>().split(some<Context&>(), some<Factors>(), Cut{}));
template <class Op, class Context, class Factors>
using UnfoldCall =
    decltype(some<Context&>() = some<const Op&>().unfold(some<Context&>(), some<Factors>(), Size{}));
template <class Op, class Context, class Factors, class Element>
using SequentialUnfoldCall =
    decltype(some<const Op&>().unfold(some<Context&>(), some<Factors>(), some<Element>()));
template <class Op, class Accumulator>
using CombineCall = decltype(some<const Op&>().combine(some<Accumulator>(), some<Accumulator>()));
template <class Op, class Summary, class Accumulator>
using VerdictCall = decltype(some<const Op&>().verdict(some<Summary>(), some<Accumulator>(), Size{}));

template <class Op, class State, class Context>
using CloseCall = decltype(some<Context&>() = some<const Op&>().close(
                               some<State>(), some<State>(), some<State>(), some<Context>(), true, true));

template <class Op, class Element, class Context>
constexpr bool has_sound_circuit() {
  if constexpr (!has_circuit<Op>) {
    return true;
  } else if constexpr (is_sequential<Op> || !valid<OpenCall, Op, Element, Context>) {
    return false;
  } else {
    using Facts = CircuitFacts<OpenCall<Op, Element, Context>, typename Op::Circuit>;
    return valid<CloseCall, Op, typename Facts::Last, Context>;
  }
}

// After the up-sweep is known to be sound.
template <class Op, class Item, bool NeedsVerdict>
constexpr bool check_down_sweep() {
  using Element = decltype(enter_tree(some<const Op&>(), some<Item>()));
  using Summary = StartCall<Op, Element>;
  using Context = RootCall<Op, Summary>;
  using Left =
      decltype(call_with_optional_at(some<Leaving<Op>>(), some<Item>().at, some<Element>(), some<Context>()));
  using Accumulator = ResultOr<void, CheckCall, Op, Element, Context>;
  if constexpr (is_reduction<Op>) {
    constexpr bool stops = !is_sequential<Op> && std::is_void_v<Accumulator> &&
                           !valid<SplitCall, Op, Context, ResultOr<void, MergeCall, Op, Summary>>;
    static_assert(
        stops,
        "bplg: a Tree needs `V leave(Element, Context) const`. Only a reduction has none, and it has "
        "no split or check and is not sequential");
    return stops;
  } else if constexpr (same<Left, NotCallable> || std::is_void_v<Left>) {
    static_assert(
        never<Op>,
        "bplg: a Tree needs `V leave(Element, Context) const`, with an optional At last, as a template "
        "on V");
  } else if constexpr (is_sequential<Op> &&
                       !valid<SequentialUnfoldCall, Op, Context,
                              ResultOr<void, SequentialFoldCall, Op, Summary, Element>, Element>) {
    static_assert(never<Op>,
                  "bplg: a sequential Tree needs `Factors fold(Summary&, Element) const` and `void "
                  "unfold(Context&, Factors, Element) const`");
  } else if constexpr (!is_sequential<Op> &&
                       !valid<SplitCall, Op, Context, ResultOr<void, MergeCall, Op, Summary>>) {
    static_assert(
        never<Op>,
        "bplg: a Tree needs `Context split(Context& whole, Factors, Cut) const`, where Factors is what "
        "merge returns");
  } else if constexpr (valid<FoldCall, Op, Summary, Element> &&
                       !valid<UnfoldCall, Op, Context, ResultOr<void, FoldCall, Op, Summary, Element>>) {
    static_assert(never<Op>,
                  "bplg: a Tree with a fold needs `Context unfold(Context&, Factors, Size left) const`");
  } else if constexpr (!std::is_void_v<Accumulator> &&
                       (!valid<CombineCall, Op, Accumulator> ||
                        (NeedsVerdict && !valid<VerdictCall, Op, Summary, Accumulator>))) {
    static_assert(never<Op>,
                  "bplg: a Tree with a check needs `Accumulator combine(Accumulator, Accumulator) const` and "
                  "`bplg::Verdict verdict(Summary, Accumulator, Size length) const`");
  } else if constexpr (!has_sound_circuit<Op, Element, Context>()) {
    static_assert(
        never<Op>,
        "bplg: a Tree with a Circuit is not sequential, and needs `State open(Element, Context, bool "
        "is_first, bool is_last) const` and `Context close(State left, State self, State right, "
        "Context, bool is_first, bool is_last) const`");
  } else {
    return true;
  }
  return false;
}

// After `enter` is known to be sound. Verdicts are given on scalars alone.
template <class Op, class Item, bool NeedsVerdict>
constexpr bool check_tree() {
  using Element = decltype(enter_tree(some<const Op&>(), some<Item>()));
  using Summary = ResultOr<void, StartCall, Op, Element>;
  if constexpr (std::is_void_v<Summary>) {
    static_assert(
        never<Op>,
        "bplg: a Tree needs `Summary start(Element) const`, as a template on V: on the CPU that is a "
        "SIMD pack. Without an enter, the Element of several inputs is a Tuple");
  } else if constexpr (!is_sequential<Op> && !valid<MergeCall, Op, Summary>) {
    static_assert(never<Op>,
                  "bplg: a Tree needs `Factors merge(Summary& left, Summary right, bplg::Cut) const`, as a "
                  "template on V");
  } else if constexpr (std::is_void_v<ResultOr<void, RootCall, Op, Summary>>) {
    static_assert(never<Op>,
                  "bplg: a Tree needs `Context root(Summary&, bplg::Size length) const`, as a template on V");
  } else {
    return check_down_sweep<Op, Item, NeedsVerdict>();
  }
  return false;
}

}  // namespace bplg::detail
