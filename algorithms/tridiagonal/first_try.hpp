// What `auto` tries first: elimination on the rows as they are, which keeps only what is beyond doubt.
#pragma once

#include <bplg/algorithms/banded/first_check.hpp>
#include <bplg/algorithms/tridiagonal/elimination.hpp>

namespace bplg::detail::banded {

struct FirstTry : Elimination, GathersEvidence {
  template <class C, class X>
  BPLG_FN Row<C, X> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                          const X& rhs) const {
    return {lower, diagonal + shift, upper, lifted(rhs)};
  }

  template <class C, class X>
  BPLG_FN X leave(const Row<C, X>& /*row*/, const Edges<X>& x) const {
    return lowered(x.last);
  }

  // A CPU waits for each pivot, and has it a step sooner if the couplings are multiplied first. Their product
  // may leave the range, but then the check fails.
  template <class C, class X>
  BPLG_FN Substitution<C, X> fold(EliminatedBlock<C, X>& block, const Row<C, X>& next, Size left) const {
    const Row<C, X> row = block.last;
    const Substitution<C, X> gone = Elimination::fold(block, next, left);
    if constexpr (is_pack<C> && !is_complex<C>)
      block.last.diagonal = next.diagonal - next.lower * row.upper * reciprocal(row.diagonal);
    return gone;
  }

  template <class C, class X>
  BPLG_FN Evidence<Real<X>> check(const Row<C, X>& row, const Edges<X>& x) const {
    return evidence(band_of(row), window_of(x));
  }

  template <class C, class X, class T>
  BPLG_FN Verdict verdict(const EliminatedBlock<C, X>& all, const Evidence<T>& seen, Size length) const {
    return kept_if(seen.is_sound(length) && all.errors.are_small());
  }
};

}  // namespace bplg::detail::banded
