// The real FFT in half-complex order, as steps of a chain. T is float or double.
#pragma once

#include <bplg/algorithms/fft/steps.hpp>

namespace bplg::detail {

// From `length` reals to that order, and back. Both are unnormalised but for `scale`.
template <class T>
void append_r2hc(std::vector<Step>& steps, Size length, Primes primes, double scale);
template <class T>
void append_hc2r(std::vector<Step>& steps, Size length, Primes primes, double scale);

}  // namespace bplg::detail
