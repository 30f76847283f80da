// A complex FFT as steps of a chain, for the algorithms that are built on one. T is float or double.
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail {

// The largest prime that is a radix. A length with a larger factor becomes a convolution.
enum class Primes { up_to_13 = 13, up_to_31 = 31 };

// Whether the length is a product of those radices.
bool is_smooth(Size length, Primes primes = Primes::up_to_13);

// Appends the steps of scale · FFT, or of scale · the unnormalised inverse, at any length.
template <class T>
void append_fft(std::vector<Step>& steps, Size length, Primes primes, bool inverse = false, double scale = 1);

// The step that makes real values complex.
template <class T>
Step widening_step(Size length);

}  // namespace bplg::detail
