// Integers of over 64 bits, as lanes of 32 with the lowest first. LLVM makes them of small structures, and
// then only takes them apart and compares them. Anything else is refused.
#pragma once

#include <bplg/runtime/opencl/expressions.hpp>

namespace bplg::detail::opencl {

Lanes wide_literal(const Type& type, std::string_view decimal);
Lanes wide_binary(std::string_view operation, const Lanes& a, const Lanes& b);
// Of integers of any width.
Lane wide_compared(std::string_view predicate, const Lanes& a, const Lanes& b);
// One of the two types is wide.
Lanes wide_converted(std::string_view operation, Lanes x, const Type& to);

}  // namespace bplg::detail::opencl
