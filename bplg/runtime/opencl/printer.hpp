// Prints one function of LLVM IR as a kernel in OpenCL C 1.2, which every driver takes.
//
// Clang compiled it with a single address space, and OpenCL 1.2 has no generic one. So each pointer gets the
// space of its origin: private for an alloca, local for the block's memory, constant for a table of the
// program, and global for an argument, an integer or what is loaded from memory. A pointer with origins in
// two spaces is refused, and so is one that is not global and is stored or made an integer.
#pragma once

#include <bplg/runtime/jit/loaded_kernel.hpp>

#include <string_view>

namespace bplg::detail::opencl {

// Of the function and the kernel. Its arguments are the words, then a buffer for each address word.
inline constexpr const char* entry_name = "bplg_entry";

struct PrintedKernel {
  std::string text;
  bool uses_double = false;
  bool words_in_buffer = false;
  bool has_simple_flow = false;  // no loop, and no barrier within a branch
};

// What a driver needs of the text.
struct Dialect {
  std::size_t parameter_bytes = 1024;  // of a kernel's arguments together; more words go in a buffer
  bool is_pocl = false;                // on a CPU
};

// Throws CompileError for anything that it does not understand.
PrintedKernel print_kernel(std::string_view ir, const KernelShape& shape, const Dialect& dialect);

}  // namespace bplg::detail::opencl
