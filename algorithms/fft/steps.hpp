// A complex FFT as steps of a chain, for the algorithms that are built on one. T is float or double.
#pragma once

#include <bplg/network/step.hpp>

namespace bplg::detail {

// Whether the length is a product of the FFT's radices.
bool is_smooth(Size length);

// Appends the steps of scale · FFT, or of scale · the unnormalised inverse, at any length.
template <class T>
void append_fft(std::vector<Step>& steps, Size length, bool inverse = false, double scale = 1);

// The step that makes real values complex.
template <class T>
Step widening_step(Size length);

}  // namespace bplg::detail
