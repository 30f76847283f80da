// Kernels, built by an OpenCL driver and kept for each context and device.
#pragma once

#include <bplg/runtime/jit/loaded_kernel.hpp>

#include <memory>

namespace bplg::detail::opencl {

class CommandQueue;

// Its launches go into `queue`.
std::shared_ptr<const LoadedKernel> load_kernel(std::shared_ptr<CommandQueue> queue,
                                                const KernelSource& source, const KernelShape& shape);

// Releases the programs that no plan holds, and idle scratch memory.
void release_unused();

}  // namespace bplg::detail::opencl
