// The steps next to an FFT of Complex<T>, with the loops that let a CPU run them inside it.
#pragma once

#include <bplg/algorithms/fft/fourier.hpp>
#include <bplg/plan/fuse.hpp>

namespace bplg::detail {

template <class T, class Before>
Step before_fft(Step step) {
  return fused_before<Before, Fourier<T>>(std::move(step));
}

template <class T, class After>
Step after_fft(Step step) {
  return fused_after<Complex<T>, Fourier<T>, After>(std::move(step));
}

// A step of a real transform that is no more than these steps round an FFT of half its length, or of all of
// an odd one. Each length costs about half a second to compile, so only the common ones have kernels.
template <class T, class Before, class After>
Step around_short_fft(Step step) {
  return with_straight_line_kernels<Before, Fourier<T>, After, 2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64, 128,
                                    256>(std::move(step));
}
template <class T, class Before, class After>
Step around_odd_fft(Step step) {
  return with_straight_line_kernels<Before, Fourier<T>, After, 3, 5, 7, 9, 15>(std::move(step));
}

template <class T>
using FftEnd = ChainEnd<Complex<T>>;

}  // namespace bplg::detail
