// The steps round a complex FFT that write or read half-complex order: h[k] = Re X[k] and h[N − k] = Im X[k].
// Bins 0 and N/2 are real, so each has only the first of those places.
#pragma once

#include <bplg/algorithms/rfft/operators.hpp>

namespace bplg::detail {

// From the FFT of the pairs, at an even length.
template <class T>
struct UntangleToReals : Phases<T, 1> {
  static constexpr const char* name = "untangle to half-complex";
  using Network = Route<BothEnds, FourQuarters>;
  template <class V>
  using Output = PartOf<V>;

  T factor;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&h)[4], const At& at) const {
    const Bins<V> x = mirror(z[0], z[1], factor, at.weight(0));
    h[0] = x.low.re;
    h[1] = x.low.im;
    h[2] = x.high.re;
    h[3] = select(at.index == 0, x.high.re, x.high.im);
  }
};

// The way back, in the reverse order that makes the FFT after it an inverse one.
template <class T>
struct TangleReals : Phases<T, 1> {
  static constexpr const char* name = "tangle half-complex";
  using Network = Route<FourQuarters, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&h)[4], Complex<V> (&z)[2], const At& at) const {
    const Bins<V> bins =
        mirror(Complex<V>{h[0], h[1]}, real_at_zero(Complex<V>{h[2], h[3]}, at), T{1}, at.weight(0));
    z[0] = bins.high;
    z[1] = bins.low;
  }
};

// From all the bins of an odd length.
struct BinsToReals {
  static constexpr const char* name = "to half-complex";
  using Network = Route<Single, BothEnds>;
  template <class V>
  using Output = PartOf<V>;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&x)[1], V (&h)[2], const At& /*at*/) const {
    h[0] = x[0].re;
    h[1] = x[0].im;
  }
};

// The way back, likewise in reverse order.
struct RealsToBins {
  static constexpr const char* name = "from half-complex";
  using Network = Route<BothEnds, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&h)[2], Complex<V> (&z)[2], const At& /*at*/) const {
    z[0] = {h[0], -h[1]};
    z[1] = {h[0], h[1]};
  }
};

}  // namespace bplg::detail
