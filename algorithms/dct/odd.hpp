// Types II to IV at an odd length, around a complex FFT of that length. With v as in even.hpp,
//
//   II:  y[k] = 2 Re(e^(−πi k / 2N) FFT(v)[k]),
//   IV:  y[k] = 2 Re(e^(−πi (2k + 1) / 4N) FFT(±v[j] e^(−πi j / N))[k]),   with − on what was at an odd
//   index,
//
// and type III is type II transposed. Node k has elements k and N − 1 − k, with a weight for each.
#pragma once

#include <bplg/algorithms/rfft/mirror.hpp>

namespace bplg::detail {

// Weighs reals. From Pairs it makes v; from BothEnds it keeps their order, or reverses it.
template <class T, class From>
struct WeighReals : Phases<T, 2> {
  static constexpr const char* name = "weigh";
  using Network = Route<From, BothEnds>;
  template <class V>
  using Output = Complex<V>;

  T first;  // a factor of element 0
  bool reverses;

  template <class V, class At>
  BPLG_FN void operator()(const V (&x)[2], Complex<V> (&z)[2], const At& at) const {
    const V low = reverses ? x[1] : x[0];
    z[0] = at.weight(0) * select(at.index == 0, low * first, low);
    z[1] = at.weight(1) * (reverses ? x[0] : x[1]);
  }
};

// Its transpose.
template <class T, class To>
struct WeighedParts : Phases<T, 2> {
  static constexpr const char* name = "real parts";
  using Network = Route<BothEnds, To>;
  template <class V>
  using Output = PartOf<V>;

  T first;
  bool reverses;

  template <class V, class At>
  BPLG_FN void operator()(const Complex<V> (&z)[2], V (&y)[2], const At& at) const {
    const V weight = select(at.index == 0, V(first), V(1));
    const V low = (z[0] * at.weight(0)).re * weight;
    // At length 1 the two are one element.
    const V high = at.length == 1 ? low : (z[1] * at.weight(1)).re;
    y[0] = reverses ? high : low;
    y[1] = reverses ? low : high;
  }
};

}  // namespace bplg::detail
