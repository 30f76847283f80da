// Cosine and sine transforms as steps of a chain. T is float or double.
#pragma once

#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/fft/steps.hpp>

namespace bplg::detail {

// scale · SciPy's unnormalised transform.
struct Cosine {
  int type = 2;
  bool sine = false;
  bool orthogonalize = false;
  double scale = 1;
  bool transposed = false;  // it is the transpose of the inverse type, whose end terms it weights

  // What it and its inverse type multiply by together, unscaled.
  Size gain(Size length) const { return 2 * (type != 1 ? length : sine ? length + 1 : length - 1); }
};

// The transform or its inverse, with the scale that `norm` gives it at this length. Refuses an unknown type,
// and a length too short for it.
Cosine normalised(Cosine cosine, Size length, bool inverse, Norm norm);

template <class T>
void append_dct(std::vector<Step>& steps, Size length, Primes primes, const Cosine& cosine);

}  // namespace bplg::detail
