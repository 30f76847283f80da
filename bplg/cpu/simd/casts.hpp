// Conversions of consecutive numbers between 16-bit floats and floats. Every instruction set gives the same
// numbers as the casts of Half and BFloat16 do.
#pragma once

#include <bplg/core/element_type.hpp>
#include <bplg/cpu/simd/isa.hpp>

#include <cstddef>

namespace bplg::detail::cpu {

// The two must not overlap.
using CastLoop = void (*)(const std::byte* from, std::byte* to, Size count);

inline constexpr Size widest_cast = 16;  // fewer numbers than this may be taken one at a time

// `type` is float16 or bfloat16.
CastLoop widening_loop(Isa isa, ElementType type);
CastLoop rounding_loop(Isa isa, ElementType type);

}  // namespace bplg::detail::cpu
