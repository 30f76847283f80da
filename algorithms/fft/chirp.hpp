// Bluestein's FFT of any length N. Since 2jk = j² + k² − (k − j)², with the chirp c[j] = e^(−πi j² / N),
//
//   X[k] = c[k] · Σ (x[j] c[j]) · conj c[k − j],
//
// a convolution, which two FFTs of a smooth length M ≥ 2N − 2 compute. Each of the three products is a Map.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail {

// x[j] · factors[j], with x conjugated first if `sign` is −1. The conjugates make a forward FFT serve as the
// convolution's inverse one.
template <class T>
struct Modulate {
  static constexpr const char* name = "modulate";
  using Network = Map;

  Table<Complex<T>> factors;
  T sign;

  template <class V, class At>
  BPLG_FN Complex<V> operator()(const Complex<V>& x, const At& at) const {
    return Complex<V>{x.re, x.im * sign} * at.load(factors, at.index);
  }
};

}  // namespace bplg::detail
