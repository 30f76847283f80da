// The small Trees around the butterflies of reduction.hpp, which have no corners and no status of their own.
#pragma once

#include <bplg/algorithms/tridiagonal/reduction.hpp>
#include <bplg/network/tree.hpp>

namespace bplg::detail::tridiagonal {

template <class R>
struct Unused {
  R value;
};

// Lays an input out as a plain array.
struct Copy {
  using Network = Tree;
  static constexpr const char* name = "copy";

  template <class V>
  BPLG_FN Unused<Real<V>> start(const V& /*x*/) const {
    return {};
  }
  template <class S>
  BPLG_FN S merge(S& /*left*/, const S& /*right*/, Cut /*cut*/) const {
    return {};
  }
  template <class S>
  BPLG_FN S root(S& /*all*/, Size /*length*/) const {
    return {};
  }
  template <class S>
  BPLG_FN S split(S& /*whole*/, const S& /*memo*/, Cut /*cut*/) const {
    return {};
  }
  template <class V, class S>
  BPLG_FN V leave(const V& x, const S& /*context*/) const {
    return x;
  }
};

// 2 for a NaN, 1 for the mark of a zero pivot, else 0.
template <class R>
struct Worst {
  R fault;
};

// Turns the marks in a solution into its status.
struct Report : Copy, Blanks {
  static constexpr const char* name = "status";

  template <class V, class S>
  BPLG_FN Worst<Real<V>> check(const V& x, const S& /*context*/) const {
    using T = LaneOf<V>;
    return {bplg::select(bplg::is_nan(x), T{2}, bplg::select(bplg::is_finite(x), T{0}, T{1}))};
  }

  template <class R>
  BPLG_FN Worst<R> combine(const Worst<R>& a, const Worst<R>& b) const {
    return {larger(a.fault, b.fault)};
  }

  template <class S, class T>
  BPLG_FN Verdict verdict(const S& /*summary*/, Worst<T> worst, Size /*length*/) const {
    if (worst.fault == 0) return Verdict::keep(TridiagonalStatus::solved);
    return Verdict::blank(worst.fault == 1 ? TridiagonalStatus::singular : TridiagonalStatus::not_finite);
  }
};

// An unknown of a periodic system is y − u · x[n − 1] − v · x[0], where y, u and v are the solutions without
// corners for the three Sources.
template <class C, class X>
struct Affine {
  X y;
  C u, v;
};

template <class C, class X>
struct Ends {
  Affine<C, X> first, last;
};

template <class C, class X>
struct Corners {
  X first, last;
  C flag;
};

// Finds x[0] and x[n − 1] from the first and last of those equations, and then all the rest.
struct Closure {
  using Network = Tree;
  static constexpr const char* name = "periodic_closure";

  template <class V>
  static BPLG_FN auto is_mark(const V& x) {
    return !bplg::is_finite(x) && !bplg::is_nan(x);
  }
  template <class V>
  static BPLG_FN V unmarked(const V& x) {
    return bplg::select(is_mark(x), as<V>(0), x);
  }
  template <class C, class X>
  static BPLG_FN Affine<C, X> unmarked(const Affine<C, X>& e) {
    return {unmarked(e.y), unmarked(e.u), unmarked(e.v)};
  }

  template <class C, class X>
  BPLG_FN Affine<C, X> enter(const X& y, const C& u, const C& v) const {
    return {y, u, v};
  }

  template <class C, class X>
  BPLG_FN Ends<C, X> start(const Affine<C, X>& e) const {
    return {e, e};
  }

  template <class C, class X>
  BPLG_FN Unused<Real<C>> merge(Ends<C, X>& left, const Ends<C, X>& right, Cut /*cut*/) const {
    left.last = right.last;
    return {};
  }

  template <class C, class X>
  BPLG_FN Corners<C, X> root(Ends<C, X>& ends, Size /*length*/) const {
    const Affine<C, X> top = unmarked(ends.first);
    const Affine<C, X> bottom = unmarked(ends.last);
    const C a = as<C>(1) + top.v;
    const C d = as<C>(1) + bottom.u;
    C flag = as<C>(0);
    const C inverse = invert_or_flag(C(a * d - top.u * bottom.v), flag);
    return {(d * top.y - top.u * bottom.y) * inverse, (a * bottom.y - bottom.v * top.y) * inverse, flag};
  }

  template <class Context, class R>
  BPLG_FN Context split(Context& whole, const Unused<R>& /*memo*/, Cut /*cut*/) const {
    return whole;
  }

  template <class C, class X>
  BPLG_FN X leave(const Affine<C, X>& given, const Corners<C, X>& x) const {
    const Affine<C, X> e = unmarked(given);
    return marked(X(e.y - e.u * x.last - e.v * x.first),
                  is_mark(given.y) || at_least(x.flag) != LaneOf<C>{0});
  }
};

}  // namespace bplg::detail::tridiagonal
