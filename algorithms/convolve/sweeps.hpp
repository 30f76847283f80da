// The sweeps of a convolution. The signal is transformed along each axis but the last, goes through
// transform, product and inverse along that one in a single sweep, and comes back along the others.
// Real data keeps half of the spectrum along the first axis.
#pragma once

#include <bplg/algorithms/convolve/extents.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

struct Convolution {
  Extents extents;  // with the axes in the order to take them, and the transforms' final lengths
  bool real;
  bool in_double;
  bool in_blocks = false;  // overlap-save: the one transform's length is that of a block

  ElementType spectral_type() const { return in_double ? ElementType::complex128 : ElementType::complex64; }
  bool halves(std::size_t i) const { return real && i == 0; }
  Size bins(std::size_t i) const;
  Dims spectrum_shape() const;
};

// With no axis to transform, the spectrum is the filter itself. Every operand has the output's rank.
void transform_filter(Planner& planner, const Convolution& job, const Operand& filter,
                      const Operand& spectrum);

void apply_filter(Planner& planner, const Convolution& job, const Operand& signal, const Operand& spectrum,
                  const Operand& out);

}  // namespace bplg::detail
