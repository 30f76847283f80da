// The values at and round one place of a line: a row's coefficients, or the unknowns that they meet.
//
// It nests rather than being an array, since GCC keeps an array of packs in memory once it has been copied.
#pragma once

#include <bplg/algorithms/banded/arithmetic.hpp>

namespace bplg::detail::banded {

template <class V, int Reach>
struct Nearby {
  V before;
  Nearby<V, Reach - 1> inner;
  V after;
};
template <class V>
struct Nearby<V, 0> {
  V own;
};

template <class V>
BPLG_FN Nearby<V, 1> window(const V& before, const V& own, const V& after) {
  return {before, {own}, after};
}
template <class V>
BPLG_FN Nearby<V, 2> window(const V& before2, const V& before, const V& own, const V& after,
                            const V& after2) {
  return {before2, {before, {own}, after}, after2};
}

// The value so many places from the middle.
template <int Offset, class V, int Reach>
BPLG_FN const V& entry(const Nearby<V, Reach>& w) {
  if constexpr (Reach == 0) {
    return w.own;
  } else if constexpr (Offset == -Reach) {
    return w.before;
  } else if constexpr (Offset == Reach) {
    return w.after;
  } else {
    return entry<Offset>(w.inner);
  }
}

template <class V, int Reach>
BPLG_FN V& middle(Nearby<V, Reach>& w) {
  return const_cast<V&>(entry<0>(w));
}

// f(a, b) at each place.
template <class A, class B, int Reach, class F>
BPLG_FN Nearby<A, Reach> mapped(const Nearby<A, Reach>& a, const Nearby<B, Reach>& b, const F& f) {
  if constexpr (Reach == 0) {
    return {f(a.own, b.own)};
  } else {
    return {f(a.before, b.before), mapped(a.inner, b.inner, f), f(a.after, b.after)};
  }
}
template <class A, int Reach, class F>
BPLG_FN Nearby<A, Reach> mapped(const Nearby<A, Reach>& a, const F& f) {
  return mapped(a, a, [&](const A& value, const A& /*the same*/) BPLG_INLINE { return f(value); });
}

// total = f(total, a, b) at each place, from the first.
template <class T, class A, class B, int Reach, class F>
BPLG_FN T folded(const T& total, const Nearby<A, Reach>& a, const Nearby<B, Reach>& b, const F& f) {
  if constexpr (Reach == 0) {
    return f(total, a.own, b.own);
  } else {
    return f(folded(T(f(total, a.before, b.before)), a.inner, b.inner, f), a.after, b.after);
  }
}

}  // namespace bplg::detail::banded
