// Where data lives and work runs, and what one run of a plan may be given.
#pragma once

#include <cstddef>
#include <string>

struct CUstream_st;

namespace bplg {

/// Where data lives or work runs. The default is the CPU.
class Device {
 public:
  /// The CPU, or a CUDA device by its index.
  constexpr Device() = default;
  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {Gpu{}, index}; }

  /// The name is "cpu" or "cuda:N".
  constexpr bool is_cpu() const { return !cuda_; }
  constexpr bool is_cuda() const { return cuda_; }
  constexpr int index() const { return index_; }
  std::string name() const { return cuda_ ? "cuda:" + std::to_string(index_) : "cpu"; }
  friend constexpr bool operator==(Device a, Device b) { return a.cuda_ == b.cuda_ && a.index_ == b.index_; }
  friend constexpr bool operator!=(Device a, Device b) { return !(a == b); }

 private:
  // A constructor of numbers alone would make strides in braces ambiguous with a device.
  struct Gpu {};
  constexpr Device(Gpu /*kind*/, int index) : cuda_(true), index_(index) {}

  bool cuda_ = false;
  int index_ = 0;
};

/// The same type as `cudaStream_t` and `CUstream`. Null is the legacy default stream.
using Stream = CUstream_st*;

/// Scratch memory that you lend to a run. It must be on the plan's device, be aligned to 16 bytes, overlap no
/// array of the call, and serve one run at a time.
struct Workspace {
  /// At least Plan::workspace_bytes() bytes.
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// What may differ from one run of a plan to the next.
struct Run {
  Stream stream = nullptr;   ///< the CUDA stream
  Workspace workspace = {};  ///< by default the plan allocates its own, in stream order on a GPU
  int threads = 0;           ///< CPU threads; 0 means BPLG_THREADS, else 1
};

}  // namespace bplg
