#include <bplg/gpu/plan/backend.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/lower.hpp>
#include <bplg/gpu/plan/tree.hpp>
#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/jit/kernel.hpp>

namespace bplg::detail::gpu {
namespace {

class GpuQueue final : public Queue {
 public:
  GpuQueue(int device, Stream stream) : device_(device), stream_(stream), launches_(device, stream) {}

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

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(int device) : gpu_(gpu_info(device)) {}

  TargetNames names() const override { return {text("sm_", gpu_.arch), gpu_.name}; }

  DeviceLimits limits() const override {
    constexpr int largest_odd_radix = 13;  // a node of 17 or more leaves too few warps at many lengths
    return {gpu_.max_threads_per_block, gpu_.warp_size, gpu_.shared_per_block, largest_odd_radix, true};
  }

  Tasks lower(const std::vector<Sweep>& sweeps, std::string* dry_run) const override {
    return is_tree(sweeps.front()) ? lower_tree(sweeps.front(), gpu_.index, dry_run)
                                   : gpu::lower(sweeps, gpu_.index, dry_run);
  }

  bool fits_on_chip(const std::vector<Sweep>& sweeps) const override {
    return is_one_pass(sweeps, gpu_.index);
  }

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    const auto buffer = std::make_shared<DeviceBuffer>(gpu_.index, bytes);
    return {buffer, static_cast<std::byte*>(buffer->data())};
  }
  void upload(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    detail::upload(gpu_.index, to, from, bytes, stream);
  }
  void download(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    detail::download(gpu_.index, to, from, bytes, stream);
  }
  void synchronize(Stream stream) const override { detail::synchronize(gpu_.index, stream); }

  bool has_own_memory() const override { return true; }
  std::unique_ptr<Queue> open_queue(Stream stream) const override {
    return std::make_unique<GpuQueue>(gpu_.index, stream);
  }

  // An exchange through shared memory; a little for uneven radices; much for a node of over 64 registers.
  double stage_cost(int radix, int value_bytes) const override {
    return 0.15 + 0.001 * radix + (radix * value_bytes > 256 ? 0.3 : 0);
  }

  double pass_cost(const PassInfo& pass, int value_bytes) const override {
    double on_chip = 0.3;
    for (const int radix : pass.radices) on_chip += stage_cost(radix, value_bytes);
    const int registers = std::min(32 + pass.items_per_thread * value_bytes * 3 / 8, 255);
    const Size blocks = blocks_with(pass.threads, registers, static_cast<Size>(pass.shared_bytes), gpu_);
    const auto warps =
        static_cast<double>(divide_up(pass.threads, gpu_.warp_size) * std::max<Size>(blocks, 1));
    // With fewer resident warps than are wanted, the work on chip takes up to twice as long.
    return 1 + on_chip * (2 - std::min(warps / wanted_warps, 1.0));
  }

  std::optional<double> modelled_seconds() const override { return detail::modelled_seconds(true); }

 private:
  const GpuInfo& gpu_;
};

}  // namespace

std::shared_ptr<const Backend> make_backend(int device) { return std::make_shared<GpuBackend>(device); }

}  // namespace bplg::detail::gpu
