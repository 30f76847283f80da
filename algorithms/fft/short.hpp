// The straight-line kernels of the complex FFT. They have a file of their own, to be compiled beside the
// rest.
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail {

// Takes a step of Fourier<T>.
template <class T>
Step with_short_ffts(Step fft);

}  // namespace bplg::detail
