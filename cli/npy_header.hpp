// The header of a .npy file, versions 1 to 3:
//
//   \x93NUMPY, major, minor, the text's length (2 bytes in version 1, else 4), then a Python literal such as
//   {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
//
// The text is parsed, never evaluated. Whatever is wrong with it throws Error.
#pragma once

#include <bplg/core/dims.hpp>
#include <bplg/core/element_type.hpp>

#include <istream>

namespace bplg::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// A header of 32 axes takes under 1 KB.
inline constexpr Size max_npy_header_bytes = 65536;

struct NpyHeader {
  char kind = 'f';  // b: boolean, i: signed, u: unsigned, f: real, c: complex
  int element_bytes = 0;
  bool swapped = false;  // the byte order is not this machine's
  bool column_major = false;
  Dims shape;

  // What it is read as. Like SciPy, that is float32 for half precision and float64 for whole numbers.
  ElementType type() const;
  // What it holds, as NumPy names it: "int16".
  std::string type_name() const;
};

// Leaves `stream` at the first element.
NpyHeader read_npy_header(std::istream& stream);

std::string npy_header_bytes(ElementType type, const Dims& shape, bool column_major);

}  // namespace bplg::cli
