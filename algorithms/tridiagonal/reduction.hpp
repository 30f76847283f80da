// The three classic butterflies: cyclic reduction, parallel cyclic reduction and Wang and Mou's method. None
// pivots. Each keeps its equations divided by their diagonals, never by an off-diagonal, which may be zero:
//
//   lower · x[somewhere before] + x[i] + upper · x[somewhere after] = rhs
//
// They ignore the corners. The x of a row that met a zero pivot is infinite, and any other that is not finite
// is NaN, which is how the pass that follows tells the two apart.
#pragma once

#include <bplg/algorithms/tridiagonal/rows.hpp>

namespace bplg::detail::tridiagonal {

// The right-hand side to solve for: the caller's, or a corner's coefficient in its row and zeros elsewhere.
enum class Source : int { rhs, lower_corner, upper_corner };

template <class V>
struct UnitRow {
  V lower, upper, rhs;
};

template <class V>
struct FlaggedRow {
  UnitRow<V> row;
  V flag;  // not zero once the row has met a zero pivot
};

// A zero pivot counts as 1, so that it makes no NaN.
template <class V>
BPLG_FN V invert_or_flag(const V& pivot, V& flag) {
  const auto zero = at_least(pivot) == LaneOf<V>{0};
  flag = bplg::select(zero, as<V>(1), flag);
  return reciprocal(V(bplg::select(zero, as<V>(1), pivot)));
}

template <class V, class Condition>
BPLG_FN V marked(const V& x, const Condition& zero_pivot) {
  using T = LaneOf<V>;
  const V sound = bplg::select(zero_pivot, as<V>(infinity<T>()), x);
  return bplg::select(bplg::is_finite(x), sound, as<V>(not_a_number<T>()));
}

template <class V>
BPLG_FN V marked(const FlaggedRow<V>& solved) {
  return marked(solved.row.rhs, at_least(solved.flag) != LaneOf<V>{0});
}

// Rows past the `length`, which pad a network, say x = 0.
struct UnitRows {
  Size length;
  Source source;

  template <class V, class At>
  BPLG_FN FlaggedRow<V> enter(const V& lower, const V& diagonal, const V& upper, const V& shift, const V& rhs,
                              const At& at) const {
    const V zero = as<V>(0);
    const auto first = at.index == Size{0};
    const auto last = at.index == length - 1;
    V given = rhs;
    if (source == Source::lower_corner) given = bplg::select(first, lower, zero);
    if (source == Source::upper_corner) given = bplg::select(last, upper, zero);
    V flag = zero;
    const V inverse = invert_or_flag(V(bplg::select(at.index < length, diagonal + shift, as<V>(1))), flag);
    return {{bplg::select(first, zero, lower) * inverse, bplg::select(last, zero, upper) * inverse,
             given * inverse},
            flag};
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
  BPLG_FN FlaggedRow<V> operator()(const FlaggedRow<V>& left, const FlaggedRow<V>& self,
                                   const FlaggedRow<V>& right, const At& /*at*/) const {
    const V a = self.row.lower;
    const V c = self.row.upper;
    V flag = self.flag;
    const V inverse = invert_or_flag(V(as<V>(1) - a * left.row.upper - c * right.row.lower), flag);
    return {{-(a * left.row.lower) * inverse, -(c * right.row.upper) * inverse,
             (self.row.rhs - a * left.row.rhs - c * right.row.rhs) * inverse},
            flag};
  }
};

// Every row at every stage, until each stands alone.
struct ParallelReduction : Reduction {
  using Network = Stencil<Everywhere>;
  static constexpr const char* name = "pcr";

  template <class V>
  BPLG_FN V leave(const FlaggedRow<V>& solved) const {
    return marked(solved);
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
  BPLG_FN FlaggedRow<V> operator()(const FlaggedRow<V>& left, FlaggedRow<V> self, const FlaggedRow<V>& right,
                                   const At& /*at*/) const {
    self.row.rhs = self.row.rhs - self.row.lower * left.row.rhs - self.row.upper * right.row.rhs;
    return self;
  }

  template <class V>
  BPLG_FN V leave(const FlaggedRow<V>& solved) const {
    return marked(solved);
  }
};

// Every row knows its own equation and its block's first and last, each in the two unknowns just outside the
// block. When the block is the whole system those are zero, so nothing remains to substitute back.
struct WangMou : UnitRows {
  using Network = Merge<Halves>;
  static constexpr const char* name = "wang_mou";

  template <class V>
  struct State {
    UnitRow<V> first;
    FlaggedRow<V> own;
    UnitRow<V> last;
  };

  template <class V, class At>
  BPLG_FN State<V> enter(const V& lower, const V& diagonal, const V& upper, const V& shift, const V& rhs,
                         const At& at) const {
    const FlaggedRow<V> own = UnitRows::enter(lower, diagonal, upper, shift, rhs, at);
    return {own.row, own, own.row};
  }

  template <class V, class At>
  BPLG_FN void operator()(State<V> (&s)[2], const At& /*at*/) const {
    // The two rows at the seam, solved for their own unknowns.
    const UnitRow<V> l = s[0].last;
    const UnitRow<V> r = s[1].first;
    const V inverse = invert_or_flag(V(as<V>(1) - l.upper * r.lower), s[0].own.flag);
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
    s[0].own.row = from_left(s[0].own.row);
    s[1].own.row = from_right(s[1].own.row);
    s[0].first = s[1].first = from_left(s[0].first);
    s[0].last = s[1].last = from_right(s[1].last);
  }

  template <class V>
  BPLG_FN V leave(const State<V>& s) const {
    return marked(s.own);
  }
};

}  // namespace bplg::detail::tridiagonal
