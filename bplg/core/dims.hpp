// A shape or a list of strides: one number an axis, held without allocating.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/core/macros.hpp>

#include <algorithm>
#include <initializer_list>
#include <ostream>
#include <type_traits>
#include <vector>

namespace bplg {

/// The most axes that an array may have.
inline constexpr int max_rank = 32;

/// A shape or a list of strides, usually written in braces: `{64, 1024}`.
class Dims {
 public:
  Dims() {}  // NOLINT(modernize-use-equals-default): `Dims{}` would then clear every slot

  /// From any mix of integer types, so that {rows, v.size()} needs no casts, or from a vector.
  template <class... I, class = std::enable_if_t<(sizeof...(I) > 0) && (std::is_integral_v<I> && ...)>>
  Dims(I... values) {  // NOLINT(google-explicit-constructor)
    (push_back(static_cast<Size>(values)), ...);
  }
  template <class I, class = std::enable_if_t<std::is_integral_v<I>>>
  Dims(const std::vector<I>& values) {  // NOLINT(google-explicit-constructor)
    for (const I value : values) push_back(static_cast<Size>(value));
  }

  Dims(const Dims& other) { *this = other; }
  Dims& operator=(const Dims& other) {  // NOLINT(bugprone-unhandled-self-assignment): harmless here
    size_ = other.size_;
    for (int i = 0; i < size_; ++i) values_[i] = other.values_[i];
    return *this;
  }
  ~Dims() = default;

  /// As for a std::vector.
  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Size& operator[](int axis) { return values_[axis]; }
  Size operator[](int axis) const { return values_[axis]; }
  const Size* begin() const { return values_; }
  const Size* end() const { return values_ + size_; }
  void push_back(Size value) {
    if (size_ == max_rank) detail::fail("an array may have at most ", max_rank, " axes");
    values_[size_++] = value;
  }
  friend bool operator==(const Dims& a, const Dims& b) {
    bool equal = a.size_ == b.size_;
    for (int i = 0; equal && i < a.size_; ++i) equal = a.values_[i] == b.values_[i];
    return equal;
  }
  friend bool operator!=(const Dims& a, const Dims& b) { return !(a == b); }
  friend std::ostream& operator<<(std::ostream& stream, const Dims& dims) {
    stream << '(';
    for (int i = 0; i < dims.size_; ++i) stream << (i > 0 ? ", " : "") << dims[i];
    return stream << ')';
  }

 private:
  int size_ = 0;
  Size values_[max_rank];
};

namespace detail {

// The number of elements. Refuses a negative length, and a count whose bytes would not fit 63 bits.
Size checked_count(const Dims& shape);

Dims row_major_strides(const Dims& shape);

}  // namespace detail
}  // namespace bplg
