// The FFT as an operator. R transforms X_q of length L, of the interleaved parts x[q + R j], merge into
//
//   X[k + p L] = Σ_q (X_q[k] · e^(−2πi q k / RL)) · e^(−2πi q p / R).
//
// The inverse is conj(FFT(conj x)), so one kernel serves both directions.
#pragma once

#include <bplg/algorithms/fft/dft.hpp>

namespace bplg::detail {

// For an operator whose weights are roots of unity, which factor by multiplication.
template <class T>
struct RootWeights {
  using Weight = Complex<T>;

  template <class A, class B>
  BPLG_FN auto compose(const A& a, const B& b) const {
    return a * b;
  }
};

template <class T>
struct Fourier : RootWeights<T> {
  static constexpr const char* name = "fft";
  using Network = Merge<Interleaved>;
  using Radices = bplg::Radices<2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 23,
                                24, 25, 27, 28, 29, 30, 31, 32>;

  // Conjugation and normalisation, as factors of the parts.
  T enter_im = 1, leave_re = 1, leave_im = 1;
  bool plain = true;

  Fourier() = default;
  BPLG_FN Fourier(bool inverse, T scale)
      : enter_im(inverse ? -1 : 1),
        leave_re(scale),
        leave_im(inverse ? -scale : scale),
        plain(!inverse && scale == 1) {}

  bool has_plain_ends() const { return plain; }

  Complex<T> weight(int q, Node node) const { return root<T>(q * node.index, node.radix * node.span); }
  Complex<T> advance(int q, Node node) const { return weight(q, node); }

  template <class V>
  BPLG_FN Complex<V> enter(const Complex<V>& x) const {
    return {x.re, x.im * enter_im};
  }

  template <class V>
  BPLG_FN Complex<V> leave(const Complex<V>& x) const {
    return {x.re * leave_re, x.im * leave_im};
  }

  template <class V, int R, class At>
  BPLG_FN void operator()(Complex<V> (&x)[R], const At& at) const {
    if constexpr (!At::first) {
      // A GPU's loads compete with its exchanges, so there most weights are products of two others.
      constexpr int loaded = is_pack<V> || R < 8 ? R : 4;
      BPLG_UNROLL
      for (int q = 1; q < R; ++q) {
        if (q < loaded || q % loaded == 0) {
          x[q] *= at.weight(q);
        } else {
          x[q] *= at.weight(q - q % loaded) * at.weight(q % loaded);
        }
      }
    }
    dft<T>(x);
  }
};

// Real input, as complex numbers.
template <class T>
struct Widen {
  static constexpr const char* name = "widen";
  using Network = Map;

  template <class V>
  BPLG_FN Complex<V> operator()(const V& x) const {
    return {x, V(T{0})};
  }
};

}  // namespace bplg::detail
