// How far a result is from what was expected.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>

#include <complex>
#include <ostream>

namespace bplg {

/// How far a result is from what was expected. Two NaNs agree, as do two equal infinities. Any other pair
/// that is not finite makes both errors infinite. The errors are never NaN, so `error > tolerance`
/// cannot miss a NaN in the result.
struct Comparison {
  double relative_error = 0;  ///< ‖actual − expected‖₂ / ‖expected‖₂; infinite if only `expected` is zero
  double largest_error = 0;  ///< max |actual − expected|

  /// The first element with the largest error. Long double holds every element type exactly.
  Dims worst_index;
  std::complex<long double> worst_actual, worst_expected;
};

/// Compares two arrays of the same shape, in any layouts and element types.
Comparison compare(const reference::Input& actual, const reference::Input& expected);

/// Prints a comparison as one line.
std::ostream& operator<<(std::ostream& stream, const Comparison& comparison);

}  // namespace bplg
