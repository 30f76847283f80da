// The real FFT as steps of a chain. T is float or double.
#pragma once

#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail {

// From `length` reals to length/2 + 1 bins, times `scale`, and back, unnormalised but for `scale`.
template <class T>
void append_rfft(std::vector<Step>& steps, Size length, Primes primes, double scale = 1);
template <class T>
void append_irfft(std::vector<Step>& steps, Size length, Primes primes, double scale = 1);

// From `length` reals to all the bins of their FFT, or of their unnormalised inverse one, times `scale`.
// Those above length/2 are copies: X[length − k] = conj X[k].
template <class T>
void append_fft_of_reals(std::vector<Step>& steps, Size length, Primes primes, bool inverse, double scale);

// The conjugates, in reverse order.
template <class T>
Step mirror_image_step(Size length);

// Multiplies the imaginary parts: by −1 to conjugate, or by 0.
template <class T>
Step imaginary_scaling_step(Size length, int factor);

// From an even number of reals to the complex FFT of their pairs.
template <class T>
void append_fft_of_pairs(std::vector<Step>& steps, Size length, Primes primes);

// From length/2 complex values to their FFT, times `scale`, as `length` reals.
template <class T>
void append_fft_to_pairs(std::vector<Step>& steps, Size length, Primes primes, double scale);

// Drops a first step that only pairs reals, and a last that only unpairs them, where the array there can be
// seen as complex instead.
Sweep without_pairing(Sweep sweep);

}  // namespace bplg::detail
