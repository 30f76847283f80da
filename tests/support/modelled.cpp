#include "tests/support/modelled.hpp"

#include <bplg/runtime/context.hpp>

#include <dlfcn.h>

#include <iomanip>
#include <nlohmann/json.hpp>

#include "tests/simulator/control.hpp"
#include "tests/support/environment.hpp"

namespace bplg::test {
namespace {

// A broadcast element need be read only once.
double distinct_bytes(const InputView& array) {
  Size bytes = size_of(array.type());
  for (int axis = 0; axis < array.rank(); ++axis)
    bytes *= array.strides()[axis] == 0 ? 1 : array.shape()[axis];
  return static_cast<double>(bytes);
}

double copy_seconds(const std::vector<InputView>& arrays) {
  double bytes = 0;
  for (const InputView& array : arrays) bytes += distinct_bytes(array);
  void* const simulator = dlopen(std::getenv("BPLG_CUDA_DRIVER"), RTLD_LAZY);
  return reinterpret_cast<decltype(&bplg_sim_copy_seconds)>(dlsym(simulator, "bplg_sim_copy_seconds"))(bytes);
}

}  // namespace

Modelled model(const std::vector<InputView>& arrays, const std::function<void()>& work, Size most_blocks) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder / "report.jsonl";
  write_file(path, "");
  {
    const ScopedVariable report("BPLG_SIM_REPORT", path.string());
    const ScopedVariable sample("BPLG_SIM_SAMPLE", std::to_string(most_blocks));
    work();
    detail::synchronize(0, nullptr);
  }

  Modelled modelled;
  std::istringstream lines(read_file(path));
  for (std::string line; std::getline(lines, line);) {
    const auto report = nlohmann::json::parse(line);
    const ModelledLaunch launch{report.at("blocks"),         report.at("local_bytes"),
                                report.at("issue_slots"),    report.at("load_rounds"),
                                report.at("resident_warps"), report.at("seconds"),
                                report.at("bound")};
    modelled.launches.push_back(launch);
    modelled.seconds += launch.seconds;
    modelled.issue_slots += launch.issue_slots;
    modelled.local_bytes = std::max(modelled.local_bytes, launch.local_bytes);
  }
  if (modelled.launches.empty()) detail::fail<Error>("the work launched no kernel on the simulator");
  modelled.ceiling = copy_seconds(arrays) / modelled.seconds;
  return modelled;
}

std::ostream& operator<<(std::ostream& stream, const Modelled& modelled) {
  stream << detail::text(std::fixed, std::setprecision(2), "ceiling ", modelled.ceiling);
  constexpr std::size_t most_shown = 10;
  const std::size_t hidden = modelled.launches.size() > most_shown ? modelled.launches.size() - 4 : 0;
  if (hidden > 0) stream << "; " << hidden << " launches, then";
  for (std::size_t i = hidden; i < modelled.launches.size(); ++i) {
    const ModelledLaunch& launch = modelled.launches[i];
    stream << detail::text(
        std::fixed, std::setprecision(1), "; ", launch.seconds * 1e6, " us modelled, by ", launch.bound, " (",
        launch.blocks, " blocks, ", launch.resident_warps, " warps",
        launch.local_bytes > 0 ? detail::text(", ", launch.local_bytes, " local bytes") : "", ')');
  }
  return stream;
}

}  // namespace bplg::test
