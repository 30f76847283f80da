#include <bplg/core/error.hpp>
#include <bplg/gpu/plan/backend.hpp>
#include <bplg/runtime/opencl/kernel.hpp>
#include <bplg/runtime/opencl/queue.hpp>

namespace bplg::detail::gpu {
namespace {

using opencl::CommandQueue;

class OpenclQueue final : public Queue {
 public:
  explicit OpenclQueue(CommandQueue& queue) : queue_(queue) {}
  ~OpenclQueue() override { queue_.give_back(std::move(scratch_)); }

  bool capturing() const override { return false; }
  std::byte* allocate(std::size_t bytes) override { return scratch_.emplace_back(queue_.borrow(bytes)).data; }
  void finish() override { queue_.keep_order(); }

 private:
  CommandQueue& queue_;
  std::vector<opencl::Buffer> scratch_;
};

class OpenclBackend final : public GpuBackend {
 public:
  explicit OpenclBackend(const std::shared_ptr<CommandQueue>& queue)
      : GpuBackend(queue->facts().gpu), queue_(queue) {}

  TargetNames names() const override { return {"opencl", info().name}; }

  std::shared_ptr<const LoadedKernel> load(const KernelSource& source,
                                           const KernelShape& shape) const override {
    return opencl::load_kernel(queue_, source, shape);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override { return copy_of(nullptr, bytes); }
  std::shared_ptr<std::byte> copy_of(const void* contents, std::size_t bytes) const override {
    const auto buffer = std::make_shared<opencl::Buffer>(queue_->allocate(bytes, contents));
    return {buffer, buffer->data};
  }
  void upload(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    queue_->upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes, Stream /*stream*/) const override {
    queue_->download(to, from, bytes);
  }
  void synchronize(Stream /*stream*/) const override { queue_->wait(); }

  std::unique_ptr<Queue> open_queue(Stream stream) const override {
    if (stream != nullptr)
      fail("a CUDA stream cannot order work on OpenCL; leave it out, and use Device::opencl(queue)");
    return std::make_unique<OpenclQueue>(*queue_);
  }

 private:
  std::shared_ptr<CommandQueue> queue_;
};

}  // namespace

std::shared_ptr<const Backend> make_opencl_backend(Device device) {
  return std::make_shared<OpenclBackend>(CommandQueue::of(device));
}

}  // namespace bplg::detail::gpu
