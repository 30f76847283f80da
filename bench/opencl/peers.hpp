// The other libraries with an FFT for OpenCL, as far as the build found them.
#pragma once

#include <CL/cl.h>

#include "bench/support/transforms.hpp"

namespace bplg::bench {

struct Place {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

inline void require(const char* what, int status) {
  if (status != 0) detail::fail<Error>(what, " failed with status ", status);
}

// Plans a complex FFT in float, and returns what queues it.
using OpenclLibrary = std::function<void()> (*)(const Place&, const Problem&, cl_mem in, cl_mem out);

std::vector<std::pair<std::string, OpenclLibrary>> opencl_peers();

}  // namespace bplg::bench
