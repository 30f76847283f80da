// What the references compute with: row-major Eigen arrays of complex long doubles, and their DFT.
#pragma once

#include <Eigen/Core>
#include <bplg/algorithms/reference/elements.hpp>

#include <functional>

namespace bplg::detail {

using WideLine = Eigen::Array<Wide, Eigen::Dynamic, 1>;

class WideArray {
 public:
  explicit WideArray(const InputView& view);

  const Dims& shape() const { return shape_; }
  WideLine& values() { return values_; }

  // Pads every line along `axis` with zeros, or truncates it.
  void resize(int axis, Size length);

  // Replaces every line along `axis` by function(line), which has `length` elements.
  void map_lines(int axis, Size length, const std::function<WideLine(const WideLine&)>& function);

  // `view` has this shape.
  void write_to(const OutputView& view) const { write_elements(values_.data(), view); }

 private:
  Dims shape_;
  WideLine values_;
};

// e^(−2πi numerator / denominator)
Wide wide_root(Size numerator, Size denominator);

// X[k] = Σ x[j] e^(−2πi jk / N), in O(N log N) at every length. Eigen's own FFT will not do: it is quadratic
// at large primes, and computes its roots in double whatever the scalar type.
class WideDft {
 public:
  explicit WideDft(Size length);
  WideLine operator()(const WideLine& x) const;

 private:
  WideLine power_of_two(WideLine x) const;

  WideLine roots_;           // the first half of those of the power of two
  WideLine chirp_, filter_;  // Bluestein's; empty if the length is itself a power of two
};

}  // namespace bplg::detail
