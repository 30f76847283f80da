// What the GPU back end asks of a compiler and a driver, CUDA's or OpenCL's.
#pragma once

#include <bplg/core/device.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace bplg::detail {

struct KernelSource {
  std::vector<std::string> headers;  // include names, known to headers.hpp
  std::string instantiation;         // a kernel or template instance, with its namespaces
};

// What all launches of a kernel have in common. Its one argument is a list of 64-bit words.
struct KernelShape {
  int threads = 0;
  std::size_t shared_bytes = 0;
  int words = 0;
  std::vector<int> address_words;  // those that may hold an address in the device's memory
};

// Any number of threads may launch one at once.
class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;

  // For a thread, or 0 if the driver does not say. Local memory is spills, and arrays not in registers.
  virtual int registers() const { return 0; }
  virtual std::size_t local_bytes() const { return 0; }

  virtual void launch(unsigned blocks, Stream stream, const unsigned long long* words) const = 0;
};

}  // namespace bplg::detail
