// Files that the build copies into a binary. cmake/embed.cmake generates the sources that hold them.
#pragma once

#include <string_view>
#include <vector>

namespace bplg::detail {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
using EmbeddedFiles = std::vector<EmbeddedFile>;

// The library's device headers, under their include names.
EmbeddedFiles builtin_headers();

// Those that the CPU's loops need besides. Only the Python package has them.
EmbeddedFiles cpu_headers();

// The tuning files of configs/.
EmbeddedFiles builtin_configs();

// Registers the operator headers of the CMake target `owner`. It runs before main, and returns true.
bool register_headers(std::string_view owner, const EmbeddedFiles& files);

}  // namespace bplg::detail
