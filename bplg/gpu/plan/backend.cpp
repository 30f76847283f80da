#include <bplg/gpu/plan/backend.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
#include <bplg/gpu/plan/lower.hpp>
#include <bplg/gpu/plan/tree.hpp>
#include <bplg/gpu/plan/volume.hpp>

namespace bplg::detail::gpu {

DeviceLimits GpuBackend::limits() const {
  constexpr int largest_odd_radix = 13;  // a node of 17 or more leaves too few warps at many lengths
  return {gpu_.max_threads_per_block, gpu_.warp_size, gpu_.shared_per_block, largest_odd_radix,
          gpu_.double_precision};
}

Tasks GpuBackend::lower(const std::vector<Sweep>& sweeps, std::string* dry_run) const {
  TableStore tables(*this, dry_run);
  if (is_volume(sweeps.front())) return lower_volume(sweeps.front(), gpu_, tables);
  return is_tree(sweeps.front()) ? lower_tree(sweeps.front(), gpu_, tables)
                                 : gpu::lower(sweeps, gpu_, tables);
}

bool GpuBackend::fits_on_chip(const std::vector<Sweep>& sweeps) const {
  return is_volume(sweeps.front()) ? fuses_windows(sweeps.front(), gpu_) : is_one_pass(sweeps, gpu_);
}

// An exchange through shared memory; a little for uneven radices; much for a node of over 64 registers.
double GpuBackend::stage_cost(int radix, int value_bytes) const {
  return 0.15 + 0.001 * radix + (radix * value_bytes > 256 ? 0.3 : 0);
}

double GpuBackend::pass_cost(const PassInfo& pass, int value_bytes) const {
  double on_chip = 0.3;
  for (const int radix : pass.radices) on_chip += stage_cost(radix, value_bytes);
  const int registers = std::min(32 + pass.items_per_thread * value_bytes * 3 / 8, 255);
  const Size blocks = blocks_with(pass.threads, registers, static_cast<Size>(pass.shared_bytes), gpu_);
  const auto warps = static_cast<double>(divide_up(pass.threads, gpu_.warp_size) * std::max<Size>(blocks, 1));
  // With fewer resident warps than are wanted, the work on chip takes up to twice as long.
  return 1 + on_chip * (2 - std::min(warps / wanted_warps, 1.0));
}

}  // namespace bplg::detail::gpu
