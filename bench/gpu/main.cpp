// bench_gpu: on the first GPU. On the simulator it checks each case at a small size and times nothing.
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>

#include "bench/gpu/cuda.hpp"

int main(int argc, char** argv) {
  using namespace bplg;
  try {
    const detail::GpuInfo& gpu = detail::gpu_info(0);
    const detail::ContextScope context(0);
    const std::string machine = detail::text(gpu.name, ", sm_", gpu.arch);
    if (gpu.simulated)
      return bench::run_program(argc, argv, {gpu.name + ": results only, no times", nullptr});
    return bench::run_program(argc, argv, {machine, bench::gpu_clock});
  } catch (const Error& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}
