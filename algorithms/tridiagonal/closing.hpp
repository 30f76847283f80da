// The small Trees around the butterflies of reduction.hpp, which take whole lines and no corners.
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
  BPLG_FN S split(S& /*whole*/, const S& /*factors*/, Cut /*cut*/) const {
    return {};
  }
  template <class V, class S>
  BPLG_FN V leave(const V& x, const S& /*context*/) const {
    return x;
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

template <class X>
struct Corners {
  X first, last;
};

// Finds x[0] and x[n − 1] from the first and last of those equations, and then all the rest.
struct Closure {
  using Network = Tree;
  static constexpr const char* name = "periodic_closure";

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
  BPLG_FN Corners<X> root(Ends<C, X>& ends, Size /*length*/) const {
    const Affine<C, X>& top = ends.first;
    const Affine<C, X>& bottom = ends.last;
    const C a = as<C>(1) + top.v;
    const C d = as<C>(1) + bottom.u;
    const C inverse = reciprocal(C(a * d - top.u * bottom.v));
    return {(d * top.y - top.u * bottom.y) * inverse, (a * bottom.y - bottom.v * top.y) * inverse};
  }

  template <class Context, class R>
  BPLG_FN Context split(Context& whole, const Unused<R>& /*factors*/, Cut /*cut*/) const {
    return whole;
  }

  template <class C, class X>
  BPLG_FN X leave(const Affine<C, X>& e, const Corners<X>& x) const {
    return e.y - e.u * x.last - e.v * x.first;
  }
};

}  // namespace bplg::detail::tridiagonal
