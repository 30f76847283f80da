// Copies that change the type of real numbers, as `saturate` does. They are compiled once, for all operators.
#pragma once

#include <bplg/core/element_type.hpp>
#include <bplg/cpu/kernels/frame.hpp>
#include <bplg/cpu/simd/casts.hpp>

namespace bplg::detail::cpu {

// The two sides must not overlap. Strides count bytes.
class Conversion {
 public:
  Conversion(Isa isa, ElementType from, ElementType to);

  int from_bytes() const { return from_bytes_; }
  int to_bytes() const { return to_bytes_; }
  bool keeps_bits() const { return keeps_bits_; }

  void line(const std::byte* from, Size from_stride, std::byte* to, Size to_stride, Size count) const;
  void plane(Plane from, Plane to, Size rows, Size lines) const;

 private:
  using StridedLoop = void (*)(const std::byte*, Size, std::byte*, Size, Size);

  Isa isa_;
  int from_bytes_, to_bytes_;
  bool keeps_bits_;
  CastLoop dense_ = nullptr;  // for the pairs that images usually meet
  StridedLoop strided_ = nullptr;
};

}  // namespace bplg::detail::cpu
