// Finds Clang, and runs it as a process: by itself, or as `zig clang`.
#pragma once

#include <bplg/runtime/jit/process.hpp>

namespace bplg::detail::opencl {

struct Clang : Compiler {
  // Throws DeviceError if there is none. It runs nothing.
  static Clang find();

  // Such as "19.1.7". Throws DeviceError if it is too old, or no Clang.
  std::string checked_version(const WorkFolder& folder) const;
  // Gives what it printed.
  std::string run(const std::vector<std::string>& arguments, const WorkFolder& folder) const;
};

// One to use unless BPLG_CLANG names another. The Python package offers the one that pip installed.
void offer_clang(const std::string& path);

// For people: the version and file of Clang, or why there is none.
std::string describe_clang();

}  // namespace bplg::detail::opencl
