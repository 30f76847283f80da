// Which kind goes with which axis.
#pragma once

#include <bplg/algorithms/r2r.hpp>

namespace bplg::detail {

// The same options, with their axes named and a kind for each. Refuses an unknown kind.
R2rOptions with_kind_for_each_axis(const char* function, R2rOptions options, int rank);

constexpr bool is_sine(R2rKind kind) { return kind >= R2rKind::dst1; }

// Of a cosine or sine transform, from 1 to 4.
constexpr int type_of(R2rKind kind) {
  return static_cast<int>(kind) - static_cast<int>(is_sine(kind) ? R2rKind::dst1 : R2rKind::dct1) + 1;
}

}  // namespace bplg::detail
