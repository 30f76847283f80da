// The Walsh–Hadamard transform in natural order: y = scale · H x, where H[k][j] = (−1)^popcount(j & k) is
// scipy.linalg.hadamard(N). It is its own inverse with a scale of 1 / N.
//
// Along each axis N is the output's length, a power of two: a shorter input is padded with zeros and a longer
// one truncated. Input and output have one type, real or complex. Sixteen-bit floats are computed in float.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

struct WhtOptions : Options {
  double scale = 1;  // applied once, however many axes there are

  WhtOptions() = default;
  WhtOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, WhtOptions>>
  WhtOptions(const Other& of_another_family) = delete;
};

void wht(const InputView& in, const OutputView& out, const WhtOptions& options = {});
Plan plan_wht(const InputView& in, const OutputView& out, const WhtOptions& options = {});

}  // namespace bplg
