// What the built-ins that keep their type share: wht, ntt, sort and the scans.
#pragma once

#include <bplg/algorithms/fft/axes.hpp>

namespace bplg::detail {

enum class Lengths { equal, from_output };

// Checks that the two have one type and matching shapes, and returns the axes in the order given.
std::vector<int> check_linewise(const char* function, const InputView& in, const OutputView& out,
                                const Options& options, Lengths lengths);

// Complex numbers as pairs of reals along a new last axis, for what treats the parts alike. Others stay.
Operand as_parts(Operand operand);

// The same bits as another type of that size.
inline Operand as_type(Operand operand, ElementType type) {
  operand.type = type;
  return operand;
}

constexpr bool holds_signed_integers(ElementType type) {
  return type == ElementType::int32 || type == ElementType::int64;
}

constexpr ElementType unsigned_like(ElementType type) {
  return size_of(type) == 8 ? ElementType::uint64 : ElementType::uint32;
}

constexpr Size next_power_of_two(Size least) {
  Size power = 1;
  while (power < least) power *= 2;
  return power;
}

// Sends `in` to `out` along each axis, through the steps that complete(sweep) adds.
void sweep_linewise(Planner& planner, const Operand& in, const Operand& out, const std::vector<int>& axes,
                    const std::function<void(Sweep&)>& complete);

Dims without_axis(const Dims& shape, int axis);

// An array with one value for each line of `shape`, given with a length of 1 on the axis or without it. If it
// `repeats`, it may be one that broadcasts to those.
Operand one_a_line(const char* name, const Operand& given, const Dims& shape, int axis, bool repeats = false);

}  // namespace bplg::detail
