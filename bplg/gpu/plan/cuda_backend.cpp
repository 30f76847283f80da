#include <bplg/core/error.hpp>
#include <bplg/gpu/plan/backend.hpp>
#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/jit/kernel.hpp>

namespace bplg::detail::gpu {
namespace {

class CudaQueue final : public Queue {
 public:
  CudaQueue(int device, Stream stream) : device_(device), stream_(stream), launches_(device, stream) {}

  bool capturing() const override { return launches_.capturing(); }
  std::byte* allocate(std::size_t bytes) override {
    return static_cast<std::byte*>(buffers_.emplace_back(device_, bytes, stream_).data());
  }
  void finish() override { launches_.finish(); }

 private:
  int device_;
  Stream stream_;
  LaunchScope launches_;
  std::vector<StreamBuffer> buffers_;  // freed first, within the scope's context
};

class CudaKernel final : public LoadedKernel {
 public:
  CudaKernel(int device, const KernelSource& source, const KernelShape& shape)
      : kernel_(Kernel::load(device, source, shape.shared_bytes)), shape_(shape) {}

  int registers() const override { return kernel_.registers(); }
  std::size_t local_bytes() const override { return kernel_.local_bytes(); }
  void launch(unsigned blocks, Stream stream, const unsigned long long* words) const override {
    kernel_.launch(blocks, shape_.threads, shape_.shared_bytes, stream, words);
  }

 private:
  Kernel kernel_;
  KernelShape shape_;
};

class CudaBackend final : public GpuBackend {
 public:
  explicit CudaBackend(int device) : GpuBackend(gpu_info(device)) {}

  TargetNames names() const override { return {text("sm_", info().arch), info().name}; }

  std::shared_ptr<const LoadedKernel> load(const KernelSource& source,
                                           const KernelShape& shape) const override {
    return std::make_shared<CudaKernel>(info().index, source, shape);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    const auto buffer = std::make_shared<DeviceBuffer>(info().index, bytes);
    return {buffer, static_cast<std::byte*>(buffer->data())};
  }
  void upload(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    detail::upload(info().index, to, from, bytes, stream);
  }
  void download(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    detail::download(info().index, to, from, bytes, stream);
  }
  void synchronize(Stream stream) const override { detail::synchronize(info().index, stream); }

  std::unique_ptr<Queue> open_queue(Stream stream) const override {
    return std::make_unique<CudaQueue>(info().index, stream);
  }

  std::optional<double> modelled_seconds() const override { return detail::modelled_seconds(true); }
};

}  // namespace

std::shared_ptr<const Backend> make_cuda_backend(int device) { return std::make_shared<CudaBackend>(device); }

}  // namespace bplg::detail::gpu
