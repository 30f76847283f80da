// bench_gpu: times each case on the first GPU. The simulator checks each at a small size instead, or with
// --model gives its modelled time at the real size.
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>

#include "bench/gpu/cuda.hpp"

namespace bplg::bench {
namespace {

// Drivers before 12.8 lack the second version.
void* find_elapsed_time() {
  try {
    return find_function("cuda", "cuEventElapsedTime_v2");
  } catch (const DeviceError&) {
    return find_function("cuda", "cuEventElapsedTime");
  }
}

double seconds_between(CUevent start, CUevent stop) {
  static const auto elapsed = reinterpret_cast<decltype(&::cuEventElapsedTime)>(find_elapsed_time());
  float milliseconds = 0;
  check_status("cuEventElapsedTime", elapsed(&milliseconds, start, stop));
  return milliseconds * 1e-3;
}

void wait() { detail::synchronize(0, nullptr); }

// All runs are queued without a wait, each between two events. A long run hides the next one's launch, so its
// sample is the GPU's time alone. A short run leaves the GPU idle, so its sample includes the call.
Timing time_by_events(const Trial& trial, std::size_t samples) {
  static std::vector<CUevent> events;
  while (events.size() < 2 * samples)
    BPLG_CALL("cuda", cuEventCreate, &events.emplace_back(), CU_EVENT_DEFAULT);
  Timing timing;
  for (std::size_t i = 0; i < samples; ++i) {
    if (trial.restore) trial.restore();
    BPLG_CALL("cuda", cuEventRecord, events[2 * i], nullptr);
    timing.calls.push_back(host_clock(trial.run));
    BPLG_CALL("cuda", cuEventRecord, events[2 * i + 1], nullptr);
  }
  wait();
  for (std::size_t i = 0; i < samples; ++i)
    timing.samples.push_back(seconds_between(events[2 * i], events[2 * i + 1]));
  return timing;
}

Model time_by_model(const Trial& trial) {
  const auto copy = reinterpret_cast<double (*)(double)>(find_function("cuda", "bplg_sim_copy_seconds"));
  wait();
  const double before = detail::modelled_seconds().value();
  trial.run();
  wait();
  return {detail::modelled_seconds().value() - before, copy(static_cast<double>(trial.bytes))};
}

}  // namespace
}  // namespace bplg::bench

int main(int argc, char** argv) {
  using namespace bplg;
  try {
    const detail::GpuInfo& gpu = detail::gpu_info(0);
    const detail::ContextScope context(0);
    bench::Program program{detail::text(gpu.name, ", sm_", gpu.arch), nullptr};
    program.wait = bench::wait;
    if (gpu.simulated) {
      program.model = bench::time_by_model;
    } else {
      program.sample = bench::time_by_events;
    }
    return bench::run_program(argc, argv, program);
  } catch (const Error& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}
