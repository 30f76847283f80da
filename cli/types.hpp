// Questions about element types.
#pragma once

#include <bplg/algorithms/reference/elements.hpp>

namespace bplg::cli {

using detail::holds_complex;

// Whether its numbers, or the parts of its complex numbers, have 64 bits.
constexpr bool is_wide(ElementType type) { return size_of(type) == (holds_complex(type) ? 16 : 8); }

constexpr ElementType floating_type(bool complex, bool wide) {
  if (complex) return wide ? ElementType::complex128 : ElementType::complex64;
  return wide ? ElementType::float64 : ElementType::float32;
}

}  // namespace bplg::cli
