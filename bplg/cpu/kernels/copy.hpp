// Copies between any two layouts of `rows` × `lines` values. In these planes `tile` is the stride between
// lines. They depend on the size of a value alone, so they are compiled once.
#pragma once

#include <bplg/core/element_type.hpp>
#include <bplg/cpu/kernels/loops.hpp>

namespace bplg::detail::cpu {

// The two may overlap only if both hold one contiguous line.
void copy_values(Isa isa, Plane from, Plane to, Size rows, Size lines, int bytes);

// A null value is zero.
void fill_values(const std::byte* value, Plane to, Size rows, Size lines, int bytes);

// Makes lines `lines` to `padded` − 1 copies of the one before them.
void repeat_last_line(const Plane& plane, Size rows, Size lines, Size padded, int bytes);

// From an array of `type` to values as an operator sees them, and back. These widen and round 16-bit floats.
void load_values(Isa isa, ElementType type, const Plane& from, const Plane& to, Size rows, Size lines);
void store_values(Isa isa, ElementType type, const Plane& from, const Plane& to, Size rows, Size lines);

}  // namespace bplg::detail::cpu
