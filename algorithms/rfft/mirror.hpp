// A real FFT of even length N = 2n from a complex one of length n. With z[j] = x[2j] + i x[2j + 1] and
//
//   s = Z[k] + conj Z[n − k],    d = Z[k] − conj Z[n − k],    w = −i e^(−2πi k / N),
//
//   X[k] = (s + w d) / 2,        X[n − k] = conj(s − w d) / 2.
//
// The same step with conj w undoes it. Hartley and cosine transforms fold it into steps of their own.
#pragma once

#include <bplg/algorithms/fft/fourier.hpp>

namespace bplg::detail {

// The weight scale · e^(−2πi (slope · k + start) / turn) of node k.
struct Phase {
  Size slope, start, turn;
  double scale = 1;
};

template <class T, int Count>
struct Phases : RootWeights<T> {
  static constexpr int weights = Count;

  Phase phases[Count];

  Complex<T> weight(int q, Node node) const {
    return root<T>(phases[q].slope * node.index + phases[q].start, phases[q].turn, phases[q].scale);
  }
  Complex<T> advance(int q, Node node) const { return root<T>(phases[q].slope * node.index, phases[q].turn); }
};

// factor · w, or factor · conj w.
BPLG_FN Phase mirror_phase(Size length, double factor, bool inverse = false) {
  return {inverse ? -4 : 4, inverse ? -length : length, 4 * length, factor};
}

template <class V>
struct Bins {
  Complex<V> low, high;  // k and n − k
};

// `weight` is mirror_phase of the same factor.
template <class V, class T, class W>
BPLG_FN Bins<V> mirror(const Complex<V>& low, const Complex<V>& high, T factor, const W& weight) {
  const Complex<V> s{low.re + high.re, low.im - high.im};
  const Complex<V> wd = Complex<V>{low.re - high.re, low.im + high.im} * weight;
  return {{s.re * factor + wd.re, s.im * factor + wd.im}, {s.re * factor - wd.re, wd.im - s.im * factor}};
}

using BothEnds = Ports<Port<1>, Port<-1>>;
// Elements k, N − k, n − k and n + k: the reals that bins k and n − k stand for.
using FourQuarters = Ports<Port<1>, Port<-1>, Port<-1>, Port<1>>;
using Single = Ports<Port<1>>;
using Pairs = Ports<Port<1, 2>>;

template <class V>
using PartOf = decltype(V::re);

}  // namespace bplg::detail
