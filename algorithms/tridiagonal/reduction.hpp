// The three classic butterflies: cyclic reduction, parallel cyclic reduction and Wang and Mou's method. None
// pivots. Each keeps its equations divided by their diagonals, never by an off-diagonal, which may be zero:
//
//   lower · x[somewhere before] + x[i] + upper · x[somewhere after] = rhs
//
// They ignore the corners, and judge nothing: a zero pivot just leaves an x that is not finite.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>

namespace bplg::detail::tridiagonal {

// The right-hand side to solve for: the caller's, or a corner's coefficient in its row and zeros elsewhere.
enum class Source : int { rhs, lower_corner, upper_corner };

template <class V>
struct UnitRow {
  V lower, upper, rhs;
};

// Rows past the `length`, which pad a network, say x = 0.
struct UnitRows {
  Size length;
  Source source;

  template <class V, class At>
  BPLG_FN UnitRow<V> enter(const V& lower, const V& diagonal, const V& upper, const V& shift, const V& rhs,
                           const At& at) const {
    const V zero = as<V>(0);
    const auto first = at.index == Size{0};
    const auto last = at.index == length - 1;
    V given = rhs;
    if (source == Source::lower_corner) given = bplg::select(first, lower, zero);
    if (source == Source::upper_corner) given = bplg::select(last, upper, zero);
    const V inverse = reciprocal(V(bplg::select(at.index < length, diagonal + shift, as<V>(1))));
    return {bplg::select(first, zero, lower) * inverse, bplg::select(last, zero, upper) * inverse,
            given * inverse};
  }
};

struct ZeroBoundary {
  template <class S>
  BPLG_FN S boundary() const {
    return S{};
  }
};

// A row takes in its two neighbours, and so comes to couple with those twice as far away.
struct Reduction : UnitRows, ZeroBoundary {
  template <class V, class At>
  BPLG_FN UnitRow<V> operator()(const UnitRow<V>& left, const UnitRow<V>& self, const UnitRow<V>& right,
                                const At& /*at*/) const {
    const V a = self.lower;
    const V c = self.upper;
    const V inverse = reciprocal(V(as<V>(1) - a * left.upper - c * right.lower));
    return {-(a * left.lower) * inverse, -(c * right.upper) * inverse,
            (self.rhs - a * left.rhs - c * right.rhs) * inverse};
  }
};

// Every row at every stage, until each stands alone.
struct ParallelReduction : Reduction {
  using Network = Stencil<Everywhere>;
  static constexpr const char* name = "pcr";

  template <class V>
  BPLG_FN V leave(const UnitRow<V>& solved) const {
    return solved.rhs;
  }
};

// Every second row of those that are left, until one stands alone …
struct CyclicReduction : Reduction {
  using Network = Stencil<Thinning>;
  static constexpr const char* name = "cr";
};

// … and then each from its two solved neighbours.
struct BackSubstitution : ZeroBoundary {
  using Network = Stencil<Filling>;
  static constexpr const char* name = "cr_substitution";

  template <class V, class At>
  BPLG_FN UnitRow<V> operator()(const UnitRow<V>& left, UnitRow<V> self, const UnitRow<V>& right,
                                const At& /*at*/) const {
    self.rhs = self.rhs - self.lower * left.rhs - self.upper * right.rhs;
    return self;
  }

  template <class V>
  BPLG_FN V leave(const UnitRow<V>& solved) const {
    return solved.rhs;
  }
};

// Every row knows its own equation and its block's first and last, each in the two unknowns just outside the
// block. When the block is the whole system those are zero, so nothing remains to substitute back.
struct WangMou : UnitRows {
  using Network = Merge<Halves>;
  static constexpr const char* name = "wang_mou";

  template <class V>
  struct State {
    UnitRow<V> first, own, last;
  };

  template <class V, class At>
  BPLG_FN State<V> enter(const V& lower, const V& diagonal, const V& upper, const V& shift, const V& rhs,
                         const At& at) const {
    const UnitRow<V> own = UnitRows::enter(lower, diagonal, upper, shift, rhs, at);
    return {own, own, own};
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], const At& /*at*/) const {
    // The two rows at the seam, solved for their own unknowns.
    const UnitRow<V> l = s[0].last;
    const UnitRow<V> r = s[1].first;
    const V inverse = reciprocal(V(as<V>(1) - l.upper * r.lower));
    const UnitRow<V> before_seam{l.lower * inverse, -(l.upper * r.upper) * inverse,
                                 (l.rhs - l.upper * r.rhs) * inverse};
    const UnitRow<V> after_seam{-(r.lower * l.lower) * inverse, r.upper * inverse,
                                (r.rhs - r.lower * l.rhs) * inverse};

    const auto from_left = [&](const UnitRow<V>& e) BPLG_INLINE {
      return UnitRow<V>{e.lower - e.upper * after_seam.lower, -(e.upper * after_seam.upper),
                        e.rhs - e.upper * after_seam.rhs};
    };
    const auto from_right = [&](const UnitRow<V>& e) BPLG_INLINE {
      return UnitRow<V>{-(e.lower * before_seam.lower), e.upper - e.lower * before_seam.upper,
                        e.rhs - e.lower * before_seam.rhs};
    };
    s[0].own = from_left(s[0].own);
    s[1].own = from_right(s[1].own);
    s[0].first = s[1].first = from_left(s[0].first);
    s[0].last = s[1].last = from_right(s[1].last);
  }

  template <class V>
  BPLG_FN V leave(const State<V>& s) const {
    return s.own.rhs;
  }
};

}  // namespace bplg::detail::tridiagonal
