#include <bplg/tune/model.hpp>

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/heuristic.hpp>

#include <algorithm>

namespace bplg::detail::tuner {
namespace {

// A pass on the CPU begins its description with the name of its instruction set.
cpu::Isa isa_of(const PassInfo& pass) {
  for (const cpu::Isa isa : {cpu::Isa::avx512, cpu::Isa::avx2}) {
    if (pass.schedule.rfind(cpu::name_of(isa), 0) == 0) return isa;
  }
  return cpu::Isa::baseline;
}

// A stage loads and stores each pack, and spills what the node cannot keep in registers, two to a value.
double cpu_stage_cost(int radix, cpu::Isa isa) {
  return 1 + 0.1 * radix + 0.1 * std::max(radix - cpu::register_count(isa) / 2, 0);
}

int resident_warps(const GpuInfo& gpu, int threads, int registers, std::size_t shared_bytes) {
  const Size blocks = gpu::blocks_with(threads, registers, static_cast<Size>(shared_bytes), gpu);
  return static_cast<int>(divide_up(threads, 32) * std::max<Size>(blocks, 1));
}

// How much longer work takes with fewer resident warps than are wanted: up to twice.
double starvation(double warps) { return 2 - std::min(warps / gpu::wanted_warps, 1.0); }

}  // namespace

double stage_cost(int radix, int value_bytes, bool on_gpu) {
  if (!on_gpu) return cpu_stage_cost(radix, cpu::Isa::avx2);
  // An exchange through shared memory; a little for uneven radices; much for a node of over 64 registers.
  return 0.15 + 0.001 * radix + (radix * value_bytes > 256 ? 0.3 : 0);
}

double estimate(const std::vector<PassInfo>& passes, int value_bytes, Device device) {
  double total = 0;
  for (const PassInfo& pass : passes) {
    double stages = 0;
    if (device.is_cpu()) {
      for (const int radix : pass.radices) stages += cpu_stage_cost(radix, isa_of(pass));
      total += (1 + stages) * 32 / cpu::register_bytes(isa_of(pass));
    } else {
      for (const int radix : pass.radices) stages += stage_cost(radix, value_bytes, true);
      const int registers = std::min(32 + pass.items_per_thread * value_bytes * 3 / 8, 255);
      const int warps = resident_warps(gpu_info(device.index()), pass.threads, registers, pass.shared_bytes);
      total += 1 + (0.3 + stages) * starvation(warps);
    }
  }
  return total;
}

}  // namespace bplg::detail::tuner
