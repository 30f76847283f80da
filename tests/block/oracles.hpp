// The references, behind declarations that spare nvcc from reading Eigen.
#pragma once

#include <bplg/core/view.hpp>

#include <vector>

namespace bplg::test {

// The relative error of `y` as the transform of each row of `x`.
double fft_error(const InputView& x, const InputView& y, bool inverse);
double dct_error(const InputView& x, const InputView& y, bool inverse);

// For the operators of probes.hpp.
template <class Op>
std::vector<unsigned> by_definition(const Op& op, const std::vector<unsigned>& x, Size length);

}  // namespace bplg::test
