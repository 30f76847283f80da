// How far a result is from what was expected:
//
//   relative_error = ‖actual − expected‖₂ / ‖expected‖₂,      largest_error = max |actual − expected|.
//
// Two NaNs agree, as do two equal infinities, and they add nothing to either norm. Any other pair that is not
// finite is infinitely wrong. So the errors are never NaN, and `error <= tolerance` cannot pass by accident.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>

#include <complex>
#include <ostream>

namespace bplg {

struct Comparison {
  double relative_error = 0;  // infinite if only zeros were expected and the result has anything else
  double largest_error = 0;

  // The first element with the largest error. Long double holds every element type exactly.
  Dims worst_index;
  std::complex<long double> worst_actual, worst_expected;
};

// The two have one shape, and any layouts and element types.
Comparison compare(const reference::Input& actual, const reference::Input& expected);

// One line.
std::ostream& operator<<(std::ostream& stream, const Comparison& comparison);

}  // namespace bplg
