#include "cli/common.hpp"

#include <sched.h>

#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <cstdlib>
#include <limits>
#include <thread>

namespace bplg::cli {
namespace {

constexpr int most_threads = 1024;

Device choose_device(const std::string& name) {
  if (name == "cpu") return Device::cpu();
  if (name == "cuda") return Device::cuda();
  if (name == "opencl") return Device::opencl();
  if (name == "auto") {
    // The simulator is for checking kernels, and is far slower than the CPU.
    return gpu_count() > 0 && !detail::gpu_info(0).simulated ? Device::cuda() : Device::cpu();
  }
  for (int index = 0; index < 100; ++index) {
    for (const Device device : {Device::cuda(index), Device::opencl(index)}) {
      if (name == device.name()) return device;
    }
  }
  detail::fail("--device must be auto, cpu, cuda, cuda:N, opencl or opencl:N, but is \"", name, "\"");
}

}  // namespace

std::vector<Parameter> common_parameters() {
  using Kind = Parameter::Kind;
  return {{"--device", Kind::optional, "auto|cpu|cuda[:N]|opencl[:N]",
           "Where to work; auto, the default, takes a CUDA GPU if there is one"},
          {"--config", Kind::optional, "FILE", "A tuning file, in place of BPLG_CONFIG"},
          {"--threads", Kind::optional, "N", "CPU threads; by default BPLG_THREADS, else every core"}};
}

Options common_options(const Arguments& arguments) {
  Options options;
  options.device = choose_device(arguments.text("--device", "auto"));
  const char* const variable = std::getenv("BPLG_THREADS");
  const int fallback =
      variable != nullptr && *variable != '\0' ? 0 : std::min(available_cores(), most_threads);
  options.run.threads = static_cast<int>(arguments.number("--threads", 1, most_threads).value_or(fallback));
  if (arguments.has("--config")) use_config(arguments.text("--config"));
  return options;
}

Parameter axes_parameter(const std::string& value, const std::string& help) {
  return {"--axes", Parameter::Kind::optional, value, help, "--axis"};
}

std::vector<int> read_axes(const Arguments& arguments, int rank) {
  Options options;
  if (arguments.text("--axes") == "all") {
    for (int axis = 0; axis < rank; ++axis) options.axes.push_back(axis);
  } else {
    using Limits = std::numeric_limits<int>;
    const std::vector<Size> axes = arguments.numbers("--axes", Limits::min(), Limits::max());
    options.axes.assign(axes.begin(), axes.end());
  }
  return detail::resolve_axes(options, rank);
}

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace bplg::cli
