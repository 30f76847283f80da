// The largest problem that may be planned. A plan's tables grow with the root of its length and its workspace
// may be many times its data, so past these, planning would take minutes and sizes in bytes could overflow.
#pragma once

#include <bplg/core/dims.hpp>

namespace bplg::detail {

inline constexpr Size longest_axis = Size{1} << 40;     // 4 TiB of float32
inline constexpr Size largest_problem = Size{1} << 48;  // more than an address space holds

inline void check_length_limit(Size length) {
  if (length > longest_axis) fail("the length ", length, " is past the limit of 2^40; divide the array");
}

inline void check_size_limits(const Dims& shape) {
  for (const Size length : shape) check_length_limit(length);
  if (checked_count(shape) > largest_problem)
    fail("the shape ", shape, " is past the limit of 2^48 elements for one call; divide the batch");
}

}  // namespace bplg::detail
