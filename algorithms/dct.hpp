/// Discrete cosine and sine transforms of real data, types I to IV, as SciPy defines them. Type II is
///
///   y[k] = 2 Σ x[j] cos(π k (2j + 1) / 2N),      y[k] = 2 Σ x[j] sin(π (k + 1)(2j + 1) / 2N).
///
/// Along each axis N is the output's length: a shorter input is padded with zeros and a longer one truncated.
#pragma once

#include <bplg/algorithms/fft.hpp>

namespace bplg {

/// The options of the cosine and sine transforms.
struct DctOptions : FftOptions {
  int type = 2;  ///< 1 to 4
  /// Whether to scale the end terms so that the matrix is orthogonal. By default, only with Norm::ortho.
  std::optional<bool> orthogonalize;

  bool transposed = false;  // not public: multiplies by the transpose of the matrix, for a gradient

  DctOptions() = default;
  DctOptions(const Options& options) : FftOptions(options) {}     // NOLINT(google-explicit-constructor)
  DctOptions(const FftOptions& options) : FftOptions(options) {}  // NOLINT(google-explicit-constructor)
  DctOptions(Norm scaling) : FftOptions(scaling) {}               // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, DctOptions>>
  DctOptions(const Other& of_another_family) = delete;
};
using DstOptions = DctOptions;

/// The cosine transform and its inverse.
void dct(const InputView& in, const OutputView& out, const DctOptions& options = {});
void idct(const InputView& in, const OutputView& out, const DctOptions& options = {});
Plan plan_dct(const InputView& in, const OutputView& out, const DctOptions& options = {});
Plan plan_idct(const InputView& in, const OutputView& out, const DctOptions& options = {});

/// The sine transform and its inverse.
void dst(const InputView& in, const OutputView& out, const DstOptions& options = {});
void idst(const InputView& in, const OutputView& out, const DstOptions& options = {});
Plan plan_dst(const InputView& in, const OutputView& out, const DstOptions& options = {});
Plan plan_idst(const InputView& in, const OutputView& out, const DstOptions& options = {});

}  // namespace bplg
