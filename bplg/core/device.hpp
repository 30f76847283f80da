// Where data lives and work runs, and what one run of a plan may be given.
#pragma once

#include <cstddef>
#include <string>

struct CUstream_st;
struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace bplg {

/// Where data lives or work runs. The default is the CPU.
class Device {
 public:
  /// The CPU, or a CUDA or OpenCL device by its index.
  constexpr Device() = default;
  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {Kind::cuda, index, nullptr}; }
  static constexpr Device opencl(int index = 0) { return {Kind::opencl, index, nullptr}; }

  /// The device of your own `cl_command_queue`. Work goes into that queue, and memory into its context. Keep
  /// the queue while you use the `Device`; a plan holds its own reference.
  static Device opencl(_cl_command_queue* queue);

  /// The name is "cpu", "cuda:N" or "opencl:N", followed by the address of your queue if it has one.
  constexpr bool is_cpu() const { return kind_ == Kind::cpu; }
  constexpr bool is_cuda() const { return kind_ == Kind::cuda; }
  constexpr bool is_opencl() const { return kind_ == Kind::opencl; }
  constexpr int index() const { return index_; }
  constexpr _cl_command_queue* queue() const { return queue_; }
  std::string name() const;
  friend constexpr bool operator==(Device a, Device b) {
    return a.kind_ == b.kind_ && a.index_ == b.index_ && a.queue_ == b.queue_;
  }
  friend constexpr bool operator!=(Device a, Device b) { return !(a == b); }

 private:
  // A constructor of numbers alone would make strides in braces ambiguous with a device.
  enum class Kind { cpu, cuda, opencl };
  constexpr Device(Kind kind, int index, _cl_command_queue* queue)
      : kind_(kind), index_(index), queue_(queue) {}

  Kind kind_ = Kind::cpu;
  int index_ = 0;
  _cl_command_queue* queue_ = nullptr;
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
  Stream stream = nullptr;   ///< the CUDA stream; on OpenCL, the Device names the queue
  Workspace workspace = {};  ///< by default the plan allocates its own, in stream order on a GPU
  int threads = 0;           ///< CPU threads; 0 means BPLG_THREADS, else 1
};

}  // namespace bplg
