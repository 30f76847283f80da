// The GPU back end. It plans alike for CUDA and OpenCL; each of those adds memory, queues and a compiler.
#pragma once

#include <bplg/ir/backend.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/jit/loaded_kernel.hpp>

namespace bplg::detail::gpu {

class GpuBackend : public Backend {
 public:
  explicit GpuBackend(GpuInfo gpu) : gpu_(std::move(gpu)) {}

  const GpuInfo& info() const { return gpu_; }
  // Looks in memory, then on disk, then compiles.
  virtual std::shared_ptr<const LoadedKernel> load(const KernelSource& source,
                                                   const KernelShape& shape) const = 0;

  DeviceLimits limits() const final;
  Tasks lower(const std::vector<Sweep>& sweeps, std::string* dry_run) const final;
  bool fits_on_chip(const std::vector<Sweep>& sweeps) const final;
  bool has_own_memory() const final { return true; }
  double stage_cost(int radix, int value_bytes) const final;
  double pass_cost(const PassInfo& pass, int value_bytes) const final;

 private:
  GpuInfo gpu_;
};

// These throw DeviceError if there is no such device.
std::shared_ptr<const Backend> make_cuda_backend(int device);
std::shared_ptr<const Backend> make_opencl_backend(Device device);

}  // namespace bplg::detail::gpu
