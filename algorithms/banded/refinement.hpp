// The method `qr`: Givens rotations, run in rounds until x meets the contract. It takes periodic systems too.
//
//   solve        Ax = b, with the rows equilibrated.
//   refine       While ω is too large, each row is divided by its |A||x| + |b|. That is Skeel's scaling,
//                under which a method that is stable in norm is so in every row. These rounds solve for x
//                anew, which clears noise from small unknowns, or for a correction, A d = b − Ax.
//   probe        Is A singular? Then some row of Az = f keeps a residual as large as its f, or z is so large
//                that rounding could hide one. f is what a relative change of the diagonal does to the last
//                iterate, so z turns to the null vector, and the units of rows and unknowns do not matter.
//   regularise   If it is, or if ω stays large: as `solve`, but with small pivots raised. That gives a
//                consistent singular system a solution of ordinary size.
//
// Each round's x is a candidate. The result is the last that is accurate, or else the best by ω.
#pragma once

#include <bplg/algorithms/banded/givens.hpp>
#include <bplg/network/tree_rounds.hpp>

namespace bplg::detail::banded {

// The last round's x or z around one row, and the best x before that round.
template <class X, int Reach>
struct Iterate {
  Nearby<X, Reach> x;
  X best;
};

// Counts and flags are reals too, since on the CPU each lane has its own.
template <class R>
struct Search {
  R task;           // of the next round
  R rounds;         // so far
  R scale, offset;  // the next round takes the iterate times the one, plus the other
  R adopts;         // 1 if the iterate is the best x so far
  R merit;          // of the best x: 1 / ω, infinite if it is accurate, 0 if there is none
  R lost;           // 1 if its b is lost in the rounding of Ax
  R strikes;        // probes that have found too much doubt
  R clean;          // probes since the last of those; later, tries to regularise
  R doubt;          // the most that those probes have found
};

template <class C, class X, int Reach>
struct RoundRow : WeightedRow<C, X, Reach> {
  Equilibrated<C, X, Reach> target;  // with the b or the f of this round
  Iterate<X, Reach> base;            // to which the round's solution is added
};

// `Factorisation` is a Tree on WeightedRows, whose contexts have a window_of. A derived operator adds State,
// which is an Iterate, and an `enter` that calls round_row.
template <class Factorisation, int Reach>
struct Refinement : Factorisation, GathersFindings, Blanks {
  static constexpr const char* name = "qr";

  template <class C, class...>
  using Progress = Search<Real<C>>;

  bool is_last = true;  // or else it soon leaves pending what it cannot make accurate

  template <class C, class X, class R>
  BPLG_FN RoundRow<C, X, Reach> round_row(const Band<C, X, Reach>& original, const Iterate<X, Reach>& last,
                                          const Search<R>& search, const R& position) const {
    using T = LaneOf<C>;
    Equilibrated<C, X, Reach> given = equilibrated(original);
    Band<C, X, Reach>& target = given.row;

    const Nearby<X, Reach> x =
        mapped(last.x, [&](const X& v) BPLG_INLINE { return X(v * search.scale + search.offset); });
    const R terms = larger(terms_of(target, x), R(least_normal<T>));
    const R chance = noise(position, search.rounds);
    const X f = direction(entry<0>(target.of)) * direction(entry<0>(x)) * (terms * chance);
    target.rhs = bplg::select(search.task == T{probe}, f, target.rhs);

    const auto kept = [&](const X& v)
                          BPLG_INLINE { return X(bplg::select(search.task == T{correct}, v, as<X>(0))); };
    const Iterate<X, Reach> base{mapped(x, kept), result(last, search)};
    Band<C, X, Reach> row = target;
    row.rhs = residual_of(target, base.x);
    // To correct a row's own rounding error would only put new noise into the small unknowns.
    const auto settled =
        search.task == T{correct} && at_most(row.rhs) <= (terms + at_least(target.rhs)) * T{4 * epsilon<T>};
    row.rhs = bplg::select(settled, as<X>(0), row.rhs);
    const auto raises = search.task == T{regularise};
    const R even = bplg::select(raises && search.clean > T{0} && chance < T{1.5}, T{4}, T{8});
    const R skeel = unit_scale(R(terms + at_least(target.rhs)));
    row = scaled(row, R(bplg::select(search.task == T{solve} || raises, even, skeel)));

    // Without a token pivot, the unknown of a row of zeros would take a neighbour's equation for its own.
    const auto empty = row_sum(target) == T{0};
    C& diagonal = middle(row.of);
    diagonal = bplg::select(empty, as<C>(1), diagonal);
    row.rhs = bplg::select(empty, as<X>(0), row.rhs);
    return {{row, bplg::select(raises, T{epsilon<T>}, T{0})}, given, base};
  }

  template <class C, class X, class Context>
  BPLG_FN Iterate<X, Reach> leave(const RoundRow<C, X, Reach>& row, const Context& step) const {
    return {mapped(row.base.x, window_of(step), [](const X& x, const X& d) BPLG_INLINE { return X(x + d); }),
            row.base.best};
  }

  // The doubt means something only in a probe. A residual beyond rounding weighs more: where a pivot is
  // exactly zero, nothing amplifies it.
  template <class C, class X, class Context>
  BPLG_FN Findings<Real<X>> check(const RoundRow<C, X, Reach>& row, const Context& step) const {
    const Nearby<X, Reach> x = leave(row, step).x;
    const Band<C, X, Reach>& target = row.target.row;
    using T = LaneOf<X>;
    const Real<X> residual = at_most(residual_of(target, x));
    const Real<X> rounding = terms_of(target, x) * T{epsilon<T>};
    const Real<X> unmet =
        larger(Real<X>(residual + rounding), Real<X>((residual - rounding * T{32}) * T{64}));
    return findings(row.target, x, Real<X>(unmet / at_least(target.rhs)));
  }

  template <class T>
  BPLG_FN Verdict review(Search<T>& search, const Findings<T>& found) const {
    search.rounds += 1;
    search.adopts = 0;
    search.scale = 1;
    search.offset = 0;
    return search.task == T{probe} ? review_probe(search, found) : review_candidate(search, found);
  }

  template <class X, class R>
  BPLG_FN X result(const Iterate<X, Reach>& last, const Search<R>& search) const {
    return bplg::select(search.adopts == LaneOf<X>{0}, last.best, entry<0>(last.x));
  }

 private:
  enum Task : int { solve, solve_anew, correct, probe, regularise };

  // Noise in a small unknown falls by about ε a round, so a solution that spans the whole range may need
  // many. More do not help where not even the normwise bound has been met.
  static constexpr int most_rounds = 40, few_rounds = 5;
  static constexpr int most_tries = 4;  // to regularise

  // A singular matrix gives a doubt of 1 or more, unless the terms of f cancel along its left null vector. A
  // regular one may too at first, while the rows' weights do not yet suit z.
  template <class T>
  static constexpr T most_doubt = 0.25;
  static constexpr int most_strikes = 5;

  // Those terms cannot cancel in a definite matrix or an M-matrix, and in others only by chance: a probe's
  // doubt is under t with a chance of about t. This is the most that is left to it.
  template <class T>
  static constexpr T most_chance = sizeof(T) == 4 ? 0x1p-20 : 0x1p-30;

  template <class T>
  static BPLG_FN Verdict go_on(Search<T>& search, Task task) {
    search.task = static_cast<T>(task);
    return Verdict::again();
  }

  template <class T>
  BPLG_FN Verdict review_candidate(Search<T>& search, const Findings<T>& found) const {
    const T merit = found.is_accurate() ? infinity<T>() : 1 / found.error;
    if (found.meets_bound() && merit >= search.merit) {
      search.adopts = 1;
      search.merit = merit;
      search.lost = found.loses_rhs();
    }
    if (search.task == T{regularise}) {
      // Rows where x happens to be near zero can deny it a small ω. Other weights round otherwise.
      search.clean += 1;
      if (found.meets_bound() && merit < search.merit && search.clean < most_tries) return Verdict::again();
      return search.merit > 0 ? Verdict::keep(TridiagonalStatus::ill_conditioned)
                              : Verdict::blank(TridiagonalStatus::singular);
    }
    if (found.is_accurate()) {
      search.scale = unit_scale(found.solution);
      return go_on(search, probe);
    }
    const int rounds = is_last && search.merit > 0 ? most_rounds : few_rounds;
    // Weights that are far from those of the solution can give a wild iterate, which is not worth correcting.
    const bool anew =
        search.task == T{solve} || search.rounds == 3 || (search.task == T{correct} && !found.meets_bound());
    if (found.is_finite() && search.rounds < static_cast<T>(rounds))
      return go_on(search, anew ? solve_anew : correct);
    if (!is_last) return Verdict::retry();
    return search.task == T{solve} ? Verdict::blank(TridiagonalStatus::not_finite)
                                   : go_on(search, regularise);
  }

  template <class T>
  static BPLG_FN Verdict review_probe(Search<T>& search, const Findings<T>& found) {
    if (!found.is_finite() || found.doubt > most_doubt<T>) {
      search.strikes += 1;
      search.clean = search.doubt = 0;
      // x may be all but zero where z is not, so after the first strike the iteration starts again from ones.
      if (search.strikes == 1) {
        search.scale = 0;
        search.offset = 1;
      }
      return go_on(search, search.strikes < most_strikes ? probe : regularise);
    }
    search.clean += 1;
    search.doubt = larger(search.doubt, found.doubt);
    T chance = 1;
    for (int k = 0; k < static_cast<int>(search.clean); ++k) chance *= search.doubt;
    if (chance > most_chance<T>) return go_on(search, probe);
    return Verdict::keep(search.lost == 0 ? TridiagonalStatus::solved : TridiagonalStatus::ill_conditioned);
  }

  // A number in [1, 2) that has no pattern along the line or from round to round.
  template <class R>
  static BPLG_FN R noise(const R& position, const R& round) {
    const auto bits = [](const R& x) BPLG_INLINE { return with_bits_of<unsigned>(bplg::convert<float>(x)); };
    auto hash = bits(position) ^ bits(round) >> 19;
    BPLG_UNROLL
    for (int step = 0; step < 3; ++step) hash = (hash ^ hash >> 15) * 0x9e3779b1U;
    return bplg::convert<LaneOf<R>>(with_bits_of<float>(hash >> 9 | 0x3f800000U));
  }
};

}  // namespace bplg::detail::banded
