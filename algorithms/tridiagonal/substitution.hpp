// One matrix and many right-hand sides, in any number of pieces and with corners too. Given the pivots of the
// matrix without its corners, no division is left:
//
//   y[i] = (b[i] − lower[i] · y[i − 1]) / pivot[i],      x[i] = y[i] − upper[i] / pivot[i] · x[i + 1]
//
// With y[−1] = x[n − 1] and x[n] = x[0], these close the corners. Pieces that are joined afterwards may
// cancel where x is small, so no property of the matrix proves the bound, and each x is checked.
#pragma once

#include <bplg/algorithms/banded/first_check.hpp>
#include <bplg/algorithms/tridiagonal/elimination.hpp>

namespace bplg::detail::banded {

// The reciprocals of those pivots, or NaN for a matrix that may be singular. A block's context is the ratio
// −upper / pivot of the row before it.
struct Pivots {
  using Network = Tree;
  static constexpr const char* name = "pivots";
  static constexpr bool flush_to_zero = true;

  template <class C>
  struct LeftBlock {
    C p, q, lower, diagonal, upper;
  };

  template <class C>
  BPLG_FN Row<C, C> enter(const C& lower, const C& diagonal, const C& upper, const C& shift) const {
    return {lower, diagonal + shift, upper, as<C>(0)};
  }

  template <class C>
  BPLG_FN EliminatedBlock<C, C> start(const Row<C, C>& row) const {
    return Elimination{}.start(row);
  }

  template <class C>
  BPLG_FN LeftBlock<C> merge(EliminatedBlock<C, C>& left, const EliminatedBlock<C, C>& right, Cut cut) const {
    const LeftBlock<C> saved{left.first.p, left.first.q, left.last.lower, left.last.diagonal,
                             left.last.upper};
    Elimination{}.merge(left, right, cut);
    return saved;
  }

  template <class C>
  BPLG_FN C root(EliminatedBlock<C, C>& all, Size length) const {
    Elimination{}.root(all, length);
    return as<C>(bplg::select(bplg::is_finite(all.errors.coupling), LaneOf<C>{0}, not_a_number<LaneOf<C>>()));
  }

  // before = ratio · first, and first = p · before + q · last.
  template <class C>
  BPLG_FN C split(C& ratio, const LeftBlock<C>& left, Cut /*cut*/) const {
    const C rest = as<C>(1) - ratio * left.p;
    return -(left.upper * rest) * reciprocal(C(left.diagonal * rest + left.lower * (ratio * left.q)));
  }

  template <class C>
  BPLG_FN C leave(const Row<C, C>& row, const C& ratio) const {
    return reciprocal(C(row.diagonal + row.lower * ratio));
  }
};

template <class C, class X>
struct FactoredRow : Row<C, X> {
  C inverse;
};

// The first unknown of a block, from the y before it and its last unknown; and that, from the same y and the
// unknown after it.
template <class C, class X>
struct SubstitutedBlock {
  Substitution<C, X> first, last;
};

template <class X>
struct Entered : Edges<X> {
  X y;  // before the block
};

struct CheckedSubstitution : GathersEvidence {
  using Network = Tree;
  static constexpr const char* name = "checked substitution";
  static constexpr bool flush_to_zero = true;
  static constexpr int shared_inputs = 5;

  template <class C, class X>
  BPLG_FN FactoredRow<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                                  const C& inverse, const X& rhs) const {
    return {{lower, diagonal + shift, upper, lifted(rhs)}, inverse};
  }

  template <class C, class X>
  BPLG_FN SubstitutedBlock<C, X> start(const FactoredRow<C, X>& row) const {
    return {{as<C>(0), as<C>(1), as<X>(0)},
            {-(row.lower * row.inverse), -(row.upper * row.inverse), row.rhs * row.inverse}};
  }

  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(SubstitutedBlock<C, X>& block, const FactoredRow<C, X>& next,
                                  Size /*left*/) const {
    const Substitution<C, X> gone = block.last;
    block = {composed(block.first, gone), continued(gone, start(next).last)};
    return gone;
  }

  template <class C, class X>
  BPLG_FN Seam<C, X> merge(SubstitutedBlock<C, X>& left, const SubstitutedBlock<C, X>& right,
                           Cut /*cut*/) const {
    const Seam<C, X> seam{left.last, right.first};
    const Substitution<C, X> left_last = composed(left.last, continued(left.last, right.first));
    left = {composed(left.first, left_last), continued(left.last, right.last)};
    return seam;
  }

  // If no corner needs x[0] early, NaN stands for it, as in Elimination.
  template <class C, class X>
  BPLG_FN Entered<X> root(SubstitutedBlock<C, X>& all, Size /*length*/) const {
    const C slope = all.first.p + all.first.q;
    const X last =
        (all.last.t + all.last.q * all.first.t) * reciprocal(C(as<C>(1) - all.last.p - all.last.q * slope));
    const X first = all.first.t + slope * last;
    const auto is_free = at_least(all.last.q) == LaneOf<C>{0};
    return {{last, bplg::select(is_free, as<X>(not_a_number<LaneOf<X>>()), first), last, first}, last};
  }

  template <class C, class X>
  BPLG_FN Entered<X> split(Entered<X>& x, const Seam<C, X>& seam, Cut cut) const {
    Entered<X> right = x;
    right.y = seam.left_last.t + seam.left_last.p * x.y;
    x.after = right.first = seam.right_first.t + seam.right_first.p * right.y + seam.right_first.q * x.last;
    x.last = right.before = stored(x, X(right.y + seam.left_last.q * right.first), cut.left);
    return right;
  }

  template <class C, class X>
  BPLG_FN Entered<X> unfold(Entered<X>& x, const Substitution<C, X>& gone, Size left) const {
    const X before = stored(x, X(gone.t + gone.p * x.y + gone.q * x.last), left);
    return {HandsDownEdges::peel<X>(x, before), x.y};
  }

  template <class C, class X>
  BPLG_FN X leave(const FactoredRow<C, X>& /*row*/, const Entered<X>& x) const {
    return lowered(x.last);
  }

  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const FactoredRow<C, X>& row, const Entered<X>& x) const {
    return evidence(band_of(row), window_of(x));
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const SubstitutedBlock<C, X>& /*all*/, const Evidence<T>& seen, Size length) const {
    return kept_if(seen.is_sound(length));
  }

 private:
  // `outer`, whose second unknown is `inner`, in the unknowns of that.
  template <class C, class X>
  static BPLG_FN Substitution<C, X> composed(const Substitution<C, X>& outer,
                                             const Substitution<C, X>& inner) {
    return {outer.p + outer.q * inner.p, outer.q * inner.q, outer.t + outer.q * inner.t};
  }

  // `later`, whose y is the last of the block that `earlier` ends, in the y before that block.
  template <class C, class X>
  static BPLG_FN Substitution<C, X> continued(const Substitution<C, X>& earlier,
                                              const Substitution<C, X>& later) {
    return {later.p * earlier.p, later.q, later.t + later.p * earlier.t};
  }

  // The last unknown of a block's first `rows`. The block before checks against x.first, so that is what is
  // stored.
  template <class X>
  static BPLG_FN X stored(const Entered<X>& x, const X& computed, Size rows) {
    return rows == 1 ? X(bplg::select(bplg::is_nan(x.first), computed, x.first)) : computed;
  }
};

}  // namespace bplg::detail::banded
