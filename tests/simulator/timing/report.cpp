#include "timing/report.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace sim {

void append_report(const std::string& path, const Launch& launch, const KernelResources& resources,
                   const Grid& grid, const Counts& counts, const Timing& timing) {
  nlohmann::json report = {{"kernel", launch.program->name},
                           {"blocks", grid.blocks},
                           {"threads", launch.threads()},
                           {"registers", resources.registers},
                           {"local_bytes", resources.local_bytes},
                           {"shared_bytes", grid.shared_bytes},
                           {"resident_warps", grid.resident_blocks * grid.warps},
                           {"seconds", timing.seconds},
                           {"bound", timing.bound},
                           {"waves", timing.waves},
                           {"share", timing.share},
                           {"dram_bytes", counts.dram_bytes()},
                           {"allocations", nlohmann::json::array()}};
  for (const auto& [name, count] : kCounts) report[name] = counts.*count;
  for (const auto& [address, traffic] : counts.allocations) {
    report["allocations"].push_back({{"address", address},
                                     {"size", traffic.size},
                                     {"read_bytes", traffic.read_bytes},
                                     {"written_bytes", traffic.written_bytes},
                                     {"dram_bytes", traffic.dram_bytes}});
  }

  // One write to a file opened for appending, so that processes can share it.
  const std::string line = report.dump() + '\n';
  std::FILE* file = std::fopen(path.c_str(), "a");
  if (file == nullptr) fail(CUDA_ERROR_UNKNOWN, "BPLG_SIM_REPORT names ", path, ", which cannot be written");
  std::setvbuf(file, nullptr, _IONBF, 0);
  std::fwrite(line.data(), 1, line.size(), file);
  std::fclose(file);
}

}  // namespace sim
