// The method `qr` for three diagonals.
#pragma once

#include <bplg/algorithms/banded/refinement.hpp>
#include <bplg/algorithms/tridiagonal/condensation.hpp>

namespace bplg::detail::banded {

struct TridiagonalQr : Refinement<Condensation, 1> {
  template <class C, class, class, class, class X>
  using State = Iterate<X, 1>;

  template <class C, class X, class R>
  BPLG_FN RoundRow<C, X, 1> enter(const C& lower, const C& diagonal, const C& upper, const C& shift,
                                  const X& rhs, const Iterate<X, 1>& last, const Search<R>& search,
                                  const R& position) const {
    return round_row(Band<C, X, 1>{window<C>(lower, diagonal + shift, upper), rhs}, last, search, position);
  }
};

}  // namespace bplg::detail::banded
