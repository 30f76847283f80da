// The complex FFT of real input: the real transform, and its mirror image X[−k] = conj X[k]. The image is a
// copy, so the symmetry is exact.
#pragma once

#include <bplg/algorithms/fft/axes.hpp>

namespace bplg::detail {

// From the planner's input to its output.
void plan_fft_of_reals(Planner& planner, std::vector<int> axes, bool inverse, Norm norm);

}  // namespace bplg::detail
