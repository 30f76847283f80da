// A Walsh–Hadamard transform as steps of a chain. T is float or double.
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail {

// Refuses a length that is not 1, 12, 20 or 28 times a power of two.
template <class T>
void append_wht(std::vector<Step>& steps, Size length, double scale);

}  // namespace bplg::detail
