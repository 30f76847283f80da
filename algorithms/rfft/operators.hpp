// The steps around the complex FFT in a real one. An inverse FFT is a forward one of the bins in reverse
// order, so the steps before it write them that way.
#pragma once

#include <bplg/algorithms/rfft/mirror.hpp>

namespace bplg::detail {

// z[j] = x[2j] + i x[2j + 1]. Contiguous reals are that already.
struct Pair {
  static constexpr const char* name = "pair";
  using Network = Route<Pairs, Single>;
  template <class V>
  using Output = Complex<V>;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], Complex<V> (&z)[1], const At& /*at*/) const {
    z[0] = {x[0], x[1]};
  }
};

struct Unpair {
  static constexpr const char* name = "unpair";
  using Network = Route<Single, Pairs>;
  template <class V>
  using Output = PartOf<V>;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[1], V (&x)[2], const At& /*at*/) const {
    x[0] = z[0].re;
    x[1] = z[0].im;
  }
};

template <class T>
struct Untangle : Phases<T, 1> {
  static constexpr const char* name = "untangle";
  using Network = Route<BothEnds, BothEnds>;

  T factor;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], Complex<V> (&x)[2], const At& at) const {
    const Bins<V> bins = mirror(z[0], z[1], factor, at.weight(0));
    x[0] = bins.low;
    x[1] = bins.high;
  }
};

// The same with the bins above N/2 too, as X[N − k] = conj X[k].
template <class T>
struct UntangleAll : Phases<T, 1> {
  static constexpr const char* name = "untangle all";
  using Network = Route<BothEnds, FourQuarters>;

  T factor;
  T sign;  // −1 for the conjugates, which are the inverse FFT of the same reals

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], Complex<V> (&x)[4], const At& at) const {
    const Bins<V> bins = mirror(z[0], z[1], factor, at.weight(0));
    x[0] = {bins.low.re, bins.low.im * sign};
    x[1] = conj(x[0]);
    x[2] = {bins.high.re, bins.high.im * sign};
    x[3] = conj(x[2]);
  }
};

// Bin 0, and its mirror image, have no imaginary part whatever the caller left there.
template <class V, class At>
BPLG_FN Complex<V> real_at_zero(const Complex<V>& x, const At& at) {
  return {x.re, select(at.index == 0, V(0), x.im)};
}

template <class T>
struct Tangle : Phases<T, 1> {
  static constexpr const char* name = "tangle";
  using Network = Route<BothEnds, BothEnds>;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&x)[2], Complex<V> (&z)[2], const At& at) const {
    const Bins<V> bins = mirror(real_at_zero(x[0], at), real_at_zero(x[1], at), T{1}, at.weight(0));
    z[0] = bins.high;
    z[1] = bins.low;
  }
};

// An odd length has no halves, so it takes a complex FFT of the whole length. This keeps bins 0 to N/2 of it.
struct LowerBins {
  static constexpr const char* name = "lower bins";
  using Network = Map;

  template <class V, class At>
  BPLG_FN Complex<V> operator()(const Complex<V>& x, const At& at) const {
    return real_at_zero(x, at);
  }
};

// From bins 0 to N/2 of an odd length to all, as X[N − k] = conj X[k].
template <class T>
struct AllBins {
  static constexpr const char* name = "all bins";
  using Network = Route<Single, BothEnds>;

  T sign;  // −1 for the conjugates, which are the bins in reverse order

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&x)[1], Complex<V> (&z)[2], const At& at) const {
    z[0] = real_at_zero(Complex<V>{x[0].re, x[0].im * sign}, at);
    z[1] = conj(z[0]);
  }
};

// y[i] = conj x[n − 1 − i]
struct MirrorImage {
  static constexpr const char* name = "mirror image";
  using Network = Route<Ports<Port<-1>>, Single>;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&x)[1], Complex<V> (&y)[1], const At& /*at*/) const {
    y[0] = conj(x[0]);
  }
};

// With −1 it conjugates, and with 0 it keeps the real part.
template <class T>
struct ScaleImaginary {
  static constexpr const char* name = "scale imaginary";
  using Network = Map;

  T factor;

  template <class V>
  BPLG_FN Complex<V> operator()(const Complex<V>& x) const {
    return {x.re, x.im * factor};
  }
};

struct RealPart {
  static constexpr const char* name = "real part";
  using Network = Map;

  template <class V>
  BPLG_FN V operator()(const Complex<V>& x) const {
    return x.re;
  }
};

}  // namespace bplg::detail
