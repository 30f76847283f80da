// The lengths of a convolution along one axis. The output is elements first … first + count − 1 of the full
// result, whose length is F = n + m − 1. A circular convolution of length L adds element k + L to element k,
// so it gives that output if L ≥ first + count and L ≥ F − first.
#pragma once

#include <bplg/algorithms/convolve.hpp>

namespace bplg::detail {

struct Extent {
  int axis;
  Size signal, filter;  // n and m
  Size first, count;
  Size transform;  // L
};

struct Extents {
  Dims signal, filter, output;  // of one rank
  std::vector<Extent> along;    // in the order of the options' axes
};

// `transform` is the least that will do.
Extents extents_of(const Dims& a, const Dims& b, const ConvolveOptions& options);

// A length from `least` up whose FFT is cheap, and which is even if `real`.
Size cheap_length(Size least, bool real);

// The length of overlap-save's blocks, or 0 where one transform of the whole line is better.
Size block_length(const Extent& extent);

}  // namespace bplg::detail
