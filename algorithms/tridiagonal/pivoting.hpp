// Gaussian elimination with row exchanges, as a Tree. It takes no roots, and so is faster than Givens. But
// the columns of a block's edges may grow, so it serves only as a checked first try.
#pragma once

#include <bplg/algorithms/tridiagonal/condensation.hpp>
#include <bplg/algorithms/tridiagonal/first_try.hpp>

namespace bplg::detail::tridiagonal {

struct RowExchanges {
  template <int K, class E, class... Others>
  static BPLG_FN void remove(E& pivot, Others&... others) {
    (exchange<K>(pivot, others), ...);
    (subtract<K>(pivot, others), ...);
  }

  template <class C>
  static BPLG_FN C invert(const C& pivot, Real<C>& least_pivot) {
    least_pivot = smaller(least_pivot, at_least(pivot));
    return reciprocal(pivot);
  }

 private:
  // Leaves the larger coefficient of unknown K in `pivot`.
  template <int K, class C, class X, int Unknowns>
  static BPLG_FN void exchange(Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& other) {
    const auto wanted = at_least(other.of[K]) > at_least(pivot.of[K]);
    const auto swap = [&](auto& u, auto& v) BPLG_INLINE {
      const auto chosen = bplg::select(wanted, v, u);
      v = bplg::select(wanted, u, v);
      u = chosen;
    };
    BPLG_UNROLL
    for (int k = K; k < Unknowns; ++k) swap(pivot.of[k], other.of[k]);
    swap(pivot.rhs, other.rhs);
  }

  // A merge pairs equations that may both lack the unknown, and those stay as they are.
  template <int K, class C, class X, int Unknowns>
  static BPLG_FN void subtract(const Equation<C, X, Unknowns>& pivot, Equation<C, X, Unknowns>& other) {
    const C factor = bplg::select(at_least(pivot.of[K]) == LaneOf<C>{0}, as<C>(0),
                                  C(other.of[K] * reciprocal(pivot.of[K])));
    BPLG_UNROLL
    for (int k = K + 1; k < Unknowns; ++k) other.of[k] = other.of[k] - factor * pivot.of[k];
    other.rhs = other.rhs - factor * pivot.rhs;
  }
};

struct CheckedPivoting : Condensation<RowExchanges>, PlainRows, Blanks, FirstTry {
  static constexpr bool flush_to_zero = true;  // as for Elimination
};

}  // namespace bplg::detail::tridiagonal
