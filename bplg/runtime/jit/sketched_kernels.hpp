// While one lives, this thread's kernels are named but not compiled. A plan made so has met the device's
// limits and describes its passes, less their registers, in a millisecond instead of a second. It cannot run.
#pragma once

#include <bplg/runtime/jit/kernel.hpp>

namespace bplg::detail {

class SketchedKernels {
 public:
  // Each kernel's instantiation is appended to `names`, as a line.
  explicit SketchedKernels(std::string& names);
  ~SketchedKernels();
  SketchedKernels(const SketchedKernels&) = delete;
  SketchedKernels& operator=(const SketchedKernels&) = delete;

  // Whether the kernel is only to be sketched.
  static bool take(const KernelSource& source);

 private:
  std::string* before_;
};

}  // namespace bplg::detail
