// From a kernel template to OpenCL C. Clang compiles it as plain C++, to one function of LLVM IR, which the
// disk cache keeps and printer.hpp prints. This needs no driver and no device, and for a cached kernel no
// Clang.
#pragma once

#include <bplg/runtime/opencl/printer.hpp>

namespace bplg::detail::opencl {

// The C++ that is compiled: some #includes, and an entry that calls the instantiation.
std::string entry_source(const KernelSource& source, const KernelShape& shape);

// Throws CompileError for the source, and DeviceError for a missing or unfit Clang.
PrintedKernel compile_kernel(const KernelSource& source, const KernelShape& shape, const Dialect& dialect);

}  // namespace bplg::detail::opencl
