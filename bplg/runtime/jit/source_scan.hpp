// Just enough of C++ to learn what a header includes and defines, and what a type's name mentions.
// Macros are not expanded and both sides of an #if are read. Any text is accepted.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bplg::detail {

struct Include {
  std::string name;
  bool quoted = false;
  std::size_t offset = 0;  // of the opening quote or bracket
};

struct Outline {
  std::vector<Include> includes;
  std::vector<std::string> types;        // structs, classes, unions, enums and aliases, with their namespaces
  std::vector<std::string> specialised;  // templates of which it defines a specialisation
};

Outline outline_of(std::string_view source);

// For "a::B<c::D, 4, float>::E" these are "a::B", "c::D" and "float".
std::vector<std::string> names_in(std::string_view type_name);

}  // namespace bplg::detail
