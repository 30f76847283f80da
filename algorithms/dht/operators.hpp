// The Hartley transform from the FFT X of the same reals: H[k] = Re X[k] − Im X[k], and since X[N − k] is
// conj X[k], H[N − k] = Re X[k] + Im X[k].
#pragma once

#include <bplg/algorithms/rfft/mirror.hpp>

namespace bplg::detail {

// From the FFT of the pairs, at an even length.
template <class T>
struct HartleyMirror : Phases<T, 1> {
  static constexpr const char* name = "hartley";
  using Network = Route<BothEnds, FourQuarters>;
  template <class V>
  using Output = PartOf<V>;

  T factor;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&h)[4], const At& at) const {
    const Bins<V> x = mirror(z[0], z[1], factor, at.weight(0));
    h[0] = x.low.re - x.low.im;
    h[1] = x.low.re + x.low.im;
    h[2] = x.high.re - x.high.im;
    h[3] = x.high.re + x.high.im;
  }
};

// From a whole complex FFT.
struct HartleyPart {
  static constexpr const char* name = "hartley";
  using Network = Map;

  template <class V>
  BPLG_FN V operator()(const Complex<V>& x) const {
    return x.re - x.im;
  }
};

// Joins a transform over k and one over l into the true one over both, by cas(a + b) =
// (cas a cas b + cas −a cas b + cas a cas −b − cas −a cas −b) / 2. It takes (k, l), (−k, −l), (−k, l), (k,
// −l).
struct HartleyJoin {
  static constexpr const char* name = "hartley join";
  using Network = Map;

  template <class V>
  BPLG_FN Tuple<V, V, V, V> operator()(const V& a, const V& b, const V& c, const V& d) const {
    const V excess = ((a + b) - (c + d)) * 0.5F;
    return bplg::tuple(a - excess, b - excess, c + excess, d + excess);
  }
};

}  // namespace bplg::detail
