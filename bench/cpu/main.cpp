// bench_cpu: one thread.
#include <bplg/cpu/lower.hpp>

#include "bench/support/harness.hpp"

int main(int argc, char** argv) {
  namespace cpu = bplg::detail::cpu;
  const std::string machine =
      bplg::detail::text(cpu::processor_name(), ", ", cpu::isa_name(), ", one thread");
  return bplg::bench::run_program(argc, argv, {machine, bplg::bench::host_clock});
}
