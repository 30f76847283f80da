/// The Walsh–Hadamard transform in natural order, where H is `scipy.linalg.hadamard(N)`:
///
///   y = scale · H x,      H[k][j] = (−1)^popcount(j & k)
///
/// Along each axis N is the output's length: a shorter input is padded with zeros and a longer one truncated.
/// N is a power of two, or m = 12, 20 or 28 times one. Then H is the Kronecker product of the symmetric
/// matrix of order m from Paley's second construction, and the matrix above of order N / m.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

/// The options of `wht`.
struct WhtOptions : Options {
  double scale = 1;  ///< applied once, however many axes there are

  WhtOptions() = default;
  WhtOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, WhtOptions>>
  WhtOptions(const Other& of_another_family) = delete;
};

/// `in` and `out` have the same type, real or complex. 16-bit floats are computed in float. With a scale of 1
/// / N it is the inverse too.
void wht(const InputView& in, const OutputView& out, const WhtOptions& options = {});
Plan plan_wht(const InputView& in, const OutputView& out, const WhtOptions& options = {});

}  // namespace bplg
