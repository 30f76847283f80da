// The lengths of a convolution along one axis. The output is elements first … first + count − 1 of the full
// result, whose length is F = n + m − 1. A circular convolution of length L adds element k + L to element k,
// so it gives that output if L ≥ first + count and L ≥ F − first.
//
// Where n or m is 1 each output has one term, so that axis is not transformed: the inputs broadcast along it.
// A transform would cost time, and spread the rounding of one line's large values to the others.
#pragma once

#include <bplg/algorithms/convolve.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail {

struct Extent {
  int axis;
  Size signal, filter;  // n and m
  Size first, count;
  Size transform;  // L
};

struct Extents {
  Dims signal, filter, output;  // of one rank
  std::vector<Extent> along;    // the axes to transform, in the options' order; there may be none
  ConvolveMode mode;
};

// `transform` is the least that will do.
Extents extents_of(const Dims& a, const Dims& b, const ConvolveOptions& options);

// An input with the output's rank, given its `shape` in `extents`. Along an axis where the signal has one
// element, the modes `same` and `causal` keep only one of the filter's.
Operand aligned(const Operand& input, const Dims& shape, const Extents& extents);

// A length from `least` up whose FFT is cheap, and which is even if `real`.
Size cheap_length(Size least, bool real);

// The length of overlap-save's blocks, or 0 where one transform of the whole line is better.
Size block_length(const Extent& extent);

}  // namespace bplg::detail
