// A Walsh–Hadamard transform as a step of a chain. T is float or double.
#pragma once

#include <bplg/ir/step.hpp>

namespace bplg::detail {

// Refuses a length that is not a power of two.
template <class T>
Step wht_step(Size length, double scale);

}  // namespace bplg::detail
