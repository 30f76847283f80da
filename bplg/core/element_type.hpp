// The types that arrays may hold, at compile time and at run time.
#pragma once

#include <bplg/core/complex.hpp>
#include <bplg/core/saturate.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace bplg {

/// The types that an array may hold, by NumPy's names. `complex32` and `bcomplex32`, which NumPy lacks, are
/// `Complex<Half>` and `Complex<BFloat16>`. The last four are for images: only `Map`, `Window`, `Gather` and
/// `Serial` take them.
enum class ElementType {
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  int32,
  int64,
  uint32,
  uint64,
  complex32,
  bcomplex32,
  boolean,
  uint8,
  int16,
  uint16
};

/// Maps a C++ type to bplg's own type with the same layout. To view another library's complex or 16-bit type,
/// specialise it with a member such as `using Type = bplg::Complex<float>;`.
template <class T, class = void>
struct ElementOf {
  static_assert(
      detail::never<T>,
      "bplg: elements must be float, double, complex, 16-bit floats, bool, uint8_t, or integers of 16 "
      "to 64 bits");
};

template <class T>
struct ElementOf<
    T, std::enable_if_t<std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, Half> ||
                        std::is_same_v<T, BFloat16> || is_complex<T> || detail::is_narrow<T>>> {
  using Type = T;
};
template <class T>
struct ElementOf<T, std::enable_if_t<std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)>> {
  using Signed = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using Type = std::conditional_t<std::is_signed_v<T>, Signed, std::make_unsigned_t<Signed>>;
};
template <class T>
struct ElementOf<std::complex<T>> {
  using Type = Complex<T>;
};

namespace detail {

template <class T>
using Element = typename ElementOf<std::remove_cv_t<T>>::Type;

// In the order of ElementType.
using ElementTypes = List<Half, BFloat16, float, double, Complex<float>, Complex<double>, std::int32_t,
                          std::int64_t, std::uint32_t, std::uint64_t, Complex<Half>, Complex<BFloat16>, bool,
                          std::uint8_t, std::int16_t, std::uint16_t>;

template <class T, class... Types>
constexpr int position_in(List<Types...> /*types*/) {
  int position = 0;
  const bool found = ((same<T, Types> || (++position, false)) || ...);
  return found ? position : -1;
}

struct ElementFacts {
  const char* name;      // as NumPy has it
  const char* spelling;  // in a kernel
  int bytes;
  int alignment;
};

inline constexpr ElementFacts element_facts[] = {
    {"float16", "bplg::Half", 2, 2},
    {"bfloat16", "bplg::BFloat16", 2, 2},
    {"float32", "float", 4, 4},
    {"float64", "double", 8, 8},
    {"complex64", "bplg::Complex<float>", 8, 4},
    {"complex128", "bplg::Complex<double>", 16, 8},
    {"int32", "int", 4, 4},
    {"int64", "long", 8, 8},
    {"uint32", "unsigned int", 4, 4},
    {"uint64", "unsigned long", 8, 8},
    {"complex32", "bplg::Complex<bplg::Half>", 4, 2},
    {"bcomplex32", "bplg::Complex<bplg::BFloat16>", 4, 2},
    {"bool", "bool", 1, 1},
    {"uint8", "unsigned char", 1, 1},
    {"int16", "short", 2, 2},
    {"uint16", "unsigned short", 2, 2},
};

constexpr const ElementFacts& facts(ElementType type) { return element_facts[static_cast<int>(type)]; }

// The type of a complex number's parts. Any other type stays.
constexpr ElementType part_type(ElementType type) {
  using T = ElementType;
  return type == T::complex32    ? T::float16
         : type == T::bcomplex32 ? T::bfloat16
         : type == T::complex64  ? T::float32
         : type == T::complex128 ? T::float64
                                 : type;
}

// The complex type with these parts. Any other type stays.
constexpr ElementType with_parts(ElementType type) {
  using T = ElementType;
  return type == T::float16    ? T::complex32
         : type == T::bfloat16 ? T::bcomplex32
         : type == T::float32  ? T::complex64
         : type == T::float64  ? T::complex128
                               : type;
}

constexpr bool holds_complex(ElementType type) { return part_type(type) != type; }
constexpr bool holds_integers(ElementType type) { return part_type(type) == with_parts(type); }
constexpr bool holds_halves(ElementType type) {
  return facts(part_type(type)).bytes == 2 && !holds_integers(type);
}
constexpr bool holds_narrow_integers(ElementType type) {
  return holds_integers(type) && facts(type).bytes < 4;
}
constexpr bool is_double(ElementType type) { return part_type(type) == ElementType::float64; }

// What an operator sees of an array of this type.
constexpr ElementType computed_type(ElementType type) {
  return !holds_halves(type) ? type : holds_complex(type) ? ElementType::complex64 : ElementType::float32;
}

}  // namespace detail

/// The `ElementType` of a C++ type.
template <class T>
inline constexpr ElementType element_type_of =
    static_cast<ElementType>(detail::position_in<detail::Element<T>>(detail::ElementTypes{}));

/// An element type's name, such as "float32", and its size in bytes.
constexpr const char* name_of(ElementType type) { return detail::facts(type).name; }
constexpr int size_of(ElementType type) { return detail::facts(type).bytes; }

}  // namespace bplg
