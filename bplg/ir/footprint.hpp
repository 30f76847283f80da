// The shape of a Window that is chosen at run time.
#pragma once

#include <bplg/core/dims.hpp>

#include <vector>

namespace bplg {

/// Which neighbours an output reads: a box with an extent for each axis, or some of its elements.
struct Footprint {
  Dims shape;              ///< of the box
  std::vector<bool> mask;  ///< in row-major order; empty for the whole box

  Footprint() = default;
  /// A box, or those of its elements where `kept` is true.
  Footprint(const Dims& box, std::vector<bool> kept = {})  // NOLINT(google-explicit-constructor)
      : shape(box), mask(std::move(kept)) {}
};

}  // namespace bplg
