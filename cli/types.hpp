// Questions about element types.
#pragma once

#include <bplg/core/element_type.hpp>

namespace bplg::cli {

constexpr bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

constexpr bool is_integer(ElementType type) { return type >= ElementType::int32; }

// Whether its numbers, or the parts of its complex numbers, have 64 bits.
constexpr bool is_wide(ElementType type) { return size_of(type) == (is_complex(type) ? 16 : 8); }

constexpr ElementType floating_type(bool complex, bool wide) {
  if (complex) return wide ? ElementType::complex128 : ElementType::complex64;
  return wide ? ElementType::float64 : ElementType::float32;
}

}  // namespace bplg::cli
