// Type I is the real FFT of the input extended to a period of 2n: evenly with n = N − 1 for the cosine, and
// oddly, between two zeros, with n = N + 1 for the sine. There are shorter reductions, but their error grows
// with N.
#pragma once

#include <bplg/algorithms/rfft/mirror.hpp>

namespace bplg::detail {

// Pairs n − k and k of the extension e, from e[2k − 1], e[2k] and e[2k + 1].
template <class T>
struct Extend {
  static constexpr const char* name = "extend";
  using Network = Route<Ports<Port<1, 2>, Port<1, 2>>, Ports<Port<-1>, Port<1>>>;
  template <class V>
  using Output = Complex<V>;

  T parity;  // −1 for the sine
  T ends;    // a factor of e[0] and e[n]
  Size n;

  template <class V, class At>
  BPLG_FN void operator()(const V (&e)[4], Complex<V> (&z)[2], const At& at) const {
    const V even = select(at.index == 0 || at.index * 2 == n, e[2] * ends, e[2]);
    z[0] = Complex<V>{even, e[0]} * parity;
    z[1] = {even, select(at.index * 2 + 1 == n, e[3] * ends, e[3])};
  }
};

// The bins of an even extension are real, and those of an odd one imaginary.
template <class T>
struct ExtendedBins : Phases<T, 1> {
  static constexpr const char* name = "type I";
  using Network = Route<BothEnds, BothEnds>;
  template <class V>
  using Output = PartOf<V>;

  T factor;
  T ends;  // a factor of bins 0 and n
  bool sine;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&y)[2], const At& at) const {
    const Bins<V> x = mirror(z[0], z[1], factor, at.weight(0));
    const V weight = select(at.index == 0, V(ends), V(1));
    y[0] = (sine ? -x.low.im : x.low.re) * weight;
    y[1] = (sine ? -x.high.im : x.high.re) * weight;
  }
};

}  // namespace bplg::detail
