// A kernel, compiled at run time from embedded headers and loaded on one device.
#pragma once

#include <bplg/core/device.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace bplg::detail {

struct KernelSource {
  std::vector<std::string> headers;  // include names, known to headers.hpp
  std::string instantiation;         // a __global__ function or template instance, with its namespaces
};

// Copies share the loaded code, which is unloaded after the last of them is gone and its launches have ended.
class Kernel {
 public:
  Kernel() = default;

  // Looks in memory, then on disk, then compiles. Launches may use up to `dynamic_shared_bytes`.
  static Kernel load(int device, const KernelSource& source, std::size_t dynamic_shared_bytes);

  explicit operator bool() const { return module_ != nullptr; }

  int registers() const;            // a thread
  std::size_t local_bytes() const;  // a thread: spills, and arrays that are not in registers
  int max_threads() const;          // a block, given its registers

  // The kernel takes one struct by value, which is copied from `parameter`. The caller holds a ContextScope.
  void launch(unsigned blocks, unsigned threads, std::size_t shared_bytes, Stream stream,
              const void* parameter) const;

 private:
  struct Module;
  std::shared_ptr<const Module> module_;
};

}  // namespace bplg::detail
