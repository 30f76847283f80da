// The Tree network: Blelloch's up-sweep and down-sweep, in O(N) work at any N.
//
//   elements    e0 e1 e2   e3 e4 e5   e6 e7         ↑ start, fold      ↓ unfold, leave, check
//   summaries   └──S───┘   └──S───┘   └─S─┘
//                  └─────S────┘         │           ↑ merge            ↓ split
//                        └───────S──────┘                    root
//
// In the up-sweep a range of neighbours is known by its Summary, and each merge saves the Factors that its
// split will need. In the down-sweep it is known by its Context: what it must be told of the rest of the
// line. The back end chooses the cuts, so results must not depend on them but for rounding. All functions are
// const, and all types are deduced:
//
//   Element enter(V x, [V y, …], [At])                  optional; one value from each input
//   Summary start(Element)                              of that element alone
//   Factors merge(Summary& left, Summary right, Cut)    `left` becomes the whole
//   Context root(Summary&, Size length)                 of the whole line
//   Context split(Context& whole, Factors, Cut)         `whole` becomes the left part's; returns the right's
//   V       leave(Element, Context, [At])               given the context of that element alone
//
// A reduction has no `split` and no `leave`: what `root` returns is the line's one output.
//
// A merge and a split whose right part is one element may have cheaper forms, with factors of their own:
//
//   Factors fold(Summary&, Element, Size left)
//   Context unfold(Context&, Factors, Size left)
//
// An operator may judge its results before they count, and give each line a code of 0 or more:
//
//   Accumulator check(Element, Context)
//   Accumulator combine(Accumulator, Accumulator)            in any order; all zeros is its identity
//   Verdict     verdict(Summary, Accumulator, Size length)   on scalars, with the summary as `root` left it
//   V           blank<V>(int code)                           on scalars: what fills a line that is not kept
//
// If the up-sweep alone decides between keep(0) and retry(), it has in place of the first three:
//
//   Condition   accepts(Summary, Size length)
//
// A scan says `static constexpr bool causal = true`: a range's context depends on nothing after its first
// element. The CPU then reads a long line once, and may give `root` the summary of only its start.
//
// An operator that cannot merge says `static constexpr bool sequential = true`. Its summary then passes
// through the whole line, and its context back. In place of `merge` and `split` it has, for every element:
//
//   Factors fold(Summary&, Element)                     from start(the first), the summary of no elements
//   void    unfold(Context&, Factors, Element)          from the next element's context, or the root's
//
// On the CPU, spare SIMD lanes run all these on other values, and their results are dropped.
//
// One that iterates is described in tree_rounds.hpp, and one with a circuit in tree_circuit.hpp. One that can
// do without subnormal results, which are slow on the CPU, says `static constexpr bool flush_to_zero = true`.
// One whose first k inputs are usually the same on every line says `static constexpr int shared_inputs = k`.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

/// Blelloch's up-sweep and down-sweep, in O(N) work at any length. The operator has
///
///   Element enter(V x, [V y, …], [At]) const                  optional
///   Summary start(Element) const
///   Factors merge(Summary& left, Summary right, Cut) const
///   Context root(Summary&, Size length) const
///   Context split(Context& whole, Factors, Cut) const         not in a reduction
///   V       leave(Element, Context, [At]) const               not in a reduction
struct Tree {};

/// Lists the stages that replace a `Tree`'s down-sweep within the ranges that fit on chip:
/// `using Circuit = bplg::Circuit<First, Second>;`. Each stage is an operator on a `Stencil` or a `Fan`.
template <class... Stages>
struct Circuit {};

/// Sklansky's network, for a stage of a `Circuit`. Halves of length L = 1, 2, 4, … are joined, and each of
/// their elements reads the two at the seam. The stage has either of these, or both:
///
///   State in_left(State self, State left_last, State right_first) const
///   State in_right(State self, State left_last, State right_first) const
struct Fan {};

/// Where a `Tree` merges or splits.
struct Cut {
  Size left, right;  ///< the number of elements on each side
};

/// What a `Tree` operator that checks its results decides about a line.
struct Verdict {
  int code;
  bool kept;

  /// The code of a line that is left to the next operator, which finds its inputs unchanged.
  static constexpr int pending = -1;

  /// Store the results; or fill the line with blank(code); or leave it to the next operator. A code is 0 or
  /// more.
  static BPLG_FN Verdict keep(int code) { return {code, true}; }
  static BPLG_FN Verdict blank(int code) { return {code, false}; }
  static BPLG_FN Verdict retry() { return {pending, false}; }

  /// The code with which a line is blanked if no operator is left to retry it.
  static constexpr int abandoned = -3;

  // The code of a line that needs another round.
  static constexpr int unfinished = -2;
  /// Asks for another round. Only `review` may return it.
  static BPLG_FN Verdict again() { return {unfinished, false}; }
};

}  // namespace bplg
