// Arrays of small whole numbers, on which arithmetic is exact.
#pragma once

#include <cmath>

#include "tests/support/arrays.hpp"

namespace bplg::test {

// From 0 to under `levels`.
inline Array whole_numbers(ElementType type, const Dims& shape, Device device, int levels = 256,
                           const Layout& layout = {}) {
  std::vector<std::complex<double>> values = random_array(ElementType::float64, shape, levels).values();
  for (auto& value : values) value = std::floor(std::abs(value.real()) * levels);
  return array_of(type, values, shape, device, layout);
}

}  // namespace bplg::test
