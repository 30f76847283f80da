// A host view's elements in row-major order as complex long doubles, which hold every element type exactly.
#pragma once

#include <bplg/core/view.hpp>

#include <complex>

namespace bplg::detail {

using Wide = std::complex<long double>;

// `values` has view.size() elements. Both refuse a view of device memory.
void read_elements(const InputView& view, Wide* values);

// Rounds each value once. A view that is not complex takes the real parts.
void write_elements(const Wide* values, const OutputView& view);

}  // namespace bplg::detail
