// The batch of a sweep: its arrays without the axes that lines lie along.
#pragma once

#include <bplg/ir/sweep.hpp>

namespace bplg::detail {

// The inputs, the outputs, then those beside.
std::vector<Operand> arrays_of(const Sweep& sweep);

// Strides without gaps for `shape`, whose axes lie in memory in the order that `like` gives them.
Dims dense_strides(const Dims& shape, const Dims& like);

// The strides of At::problem, which is row-major over all axes but the sweep's own.
Dims problem_numbering(const Sweep& sweep);

// One or several axes of the arrays, as one.
struct BatchAxis {
  int axis;  // the fastest of them, whose strides it has
  Size count;
};

// Takes `axes` from the fastest, and joins each to the one before if all of `strides` step evenly through
// both. Axes of length 1 are dropped.
std::vector<BatchAxis> collapse_axes(const Dims& shape, const std::vector<int>& axes,
                                     const std::vector<Dims>& strides);

}  // namespace bplg::detail
