// Types II to IV at an even length N = 2n, around a complex FFT of length n.
//
// Type II (Makhoul): let v be x[0], x[2], … and then …, x[3], x[1], and V its real FFT. With
// c = e^(−πi k / 2N), y[k] = 2 Re(c V[k]) and y[N − k] = −2 Im(c V[k]). Type III is the same backwards.
//
// Type IV: with T the FFT of (x[2j] + i x[N − 1 − 2j]) e^(−πi (4j + 1) / 4N) and u = 2 T[k] e^(−πi k / N),
// y[2k] = Re u and y[N − 1 − 2k] = −Im u.
//
// A sine transform is the cosine transform with one side reversed and the odd elements of the other negated.
#pragma once

#include <bplg/algorithms/rfft/mirror.hpp>

namespace bplg::detail {

using Fours = Ports<Port<1, 4>>;
using PairsFromBothEnds = Ports<Port<1, 2>, Port<-1, 2>>;

template <class V>
BPLG_FN Complex<V> swapped_if(bool condition, const V& re, const V& im) {
  return condition ? Complex<V>{im, re} : Complex<V>{re, im};
}

// Orthogonalizing weighs element 0. Most calls do not, and a CPU then skips the comparison.
template <class V, class T, class At>
BPLG_FN V weighed_at_zero(const V& x, T factor, const At& at) {
  if (is_pack<V> && factor == 1) return x;
  return select(at.index == 0, x * factor, x);
}

// Pairs k and n − 1 − k of v.
template <class T>
struct Fold {
  static constexpr const char* name = "fold";
  using Network = Route<Fours, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  T odd;  // −1 for the sine

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[4], Complex<V> (&z)[2], const At& at) const {
    z[1] = Complex<V>{x[3], x[1]} * odd;
    // If n is odd, the middle pair straddles the turn.
    z[0] = {x[0], at.length % 4 == 0 ? x[2] : select(at.index * 4 + 2 == at.length, z[1].im, x[2])};
  }
};

template <class T>
struct Unfold {
  static constexpr const char* name = "unfold";
  using Network = Route<BothEnds, Fours>;
  template <class V>
  using Output = PartOf<V>;

  T even, odd;  // factors of the elements at such indices

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&x)[4], const At& /*at*/) const {
    x[0] = z[0].re * even;
    x[1] = z[1].im * odd;
    x[2] = z[0].im * even;
    x[3] = z[1].re * odd;
  }
};

// Weights: the mirror's, then c at k and at n − k. Reversed for the sine, the quarters swap in twos.
template <class T>
struct CosineBins : Phases<T, 3> {
  static constexpr const char* name = "type II";
  using Network = Route<BothEnds, FourQuarters>;
  template <class V>
  using Output = PartOf<V>;

  T first;  // a factor of y[0]
  bool sine;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&y)[4], const At& at) const {
    const Bins<V> v = mirror(z[0], z[1], T{1}, at.weight(0));
    const Complex<V> low = v.low * at.weight(1);
    const Complex<V> high = v.high * at.weight(2);
    const Complex<V> outer = swapped_if<V>(sine, weighed_at_zero(low.re, first, at), -low.im);
    const Complex<V> inner = swapped_if<V>(sine, high.re, -high.im);
    y[0] = outer.re;
    y[1] = outer.im;
    y[2] = inner.re;
    y[3] = inner.im;
  }
};

// The same backwards. It writes the bins in reverse order, so that a forward FFT inverts them.
template <class T>
struct CosineSpectrum : Phases<T, 3> {
  static constexpr const char* name = "type III";
  using Network = Route<FourQuarters, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  T first;  // a factor of x[0]
  bool sine;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[4], Complex<V> (&z)[2], const At& at) const {
    Complex<V> outer = swapped_if(sine, x[0], x[1]);
    outer.re = weighed_at_zero(outer.re, first, at);
    const Complex<V> inner = swapped_if(sine, x[2], x[3]);
    const Bins<V> bins =
        mirror<V>(conj(outer * at.weight(1)), conj(inner * at.weight(2)), T{1}, at.weight(0));
    z[0] = bins.high;
    z[1] = bins.low;
  }
};

// Elements j and n − 1 − j before the FFT.
template <class T>
struct QuarterTurnIn : Phases<T, 2> {
  static constexpr const char* name = "type IV in";
  using Network = Route<PairsFromBothEnds, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  bool sine;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[4], Complex<V> (&z)[2], const At& at) const {
    z[0] = swapped_if(sine, x[0], x[3]) * at.weight(0);
    z[1] = swapped_if(sine, x[2], x[1]) * at.weight(1);
  }
};

template <class T>
struct QuarterTurnOut : Phases<T, 2> {
  static constexpr const char* name = "type IV out";
  using Network = Route<BothEnds, PairsFromBothEnds>;
  template <class V>
  using Output = PartOf<V>;

  T odd;  // −1 for the cosine

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&y)[4], const At& at) const {
    const Complex<V> low = z[0] * at.weight(0);
    const Complex<V> high = z[1] * at.weight(1);
    y[0] = low.re;
    y[1] = high.im * odd;
    y[2] = high.re;
    y[3] = low.im * odd;
  }
};

}  // namespace bplg::detail
