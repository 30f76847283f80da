// The judge on the simulator, which has no time. It reads the report that BPLG_SIM_REPORT asks for, as
// docs/simulator.md describes it, and weighs the counts as cycles of one multiprocessor:
//
//   data bytes / 12  +  (instructions / 128 + shared wavefronts + shuffles + cached bytes / 128) · starvation
//
// The weights are guesses, so a winner must also lose on no count that the library holds itself to.
#include <bplg/tune/judge.hpp>

#include <unistd.h>

#include <bplg/plan/gpu/rule.hpp>
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/system.hpp>
#include <bplg/tune/model.hpp>

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <set>

namespace bplg::detail::tuner {
namespace {

constexpr double memory_bytes_a_cycle = 12;   // an A100 has 10, an H100 14
constexpr double cache_bytes_a_cycle = 128;   // as shared memory, whose hardware it shares
constexpr double instructions_a_cycle = 128;  // four schedulers, a warp each

// Has the simulator report to a file of its own, and afterwards to where it did before.
class Report {
 public:
  Report() : file_(mkstemp(path_.data())) {
    if (!file_)
      fail<Error>("cannot write ", path_, ": ", last_system_error(), "; set TMPDIR to another folder");
    setenv(variable, path_.c_str(), 1);
  }
  ~Report() {
    before_.empty() ? unsetenv(variable) : setenv(variable, before_.c_str(), 1);
    unlink(path_.c_str());
  }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  std::vector<std::string> launches() const {
    std::istringstream all(file_.read(std::size_t{1} << 30).value_or(""));
    std::vector<std::string> lines;
    for (std::string line; std::getline(all, line);) lines.push_back(line);
    if (lines.empty()) fail<DeviceError>("the simulator reported no launch; build it anew from this version");
    return lines;
  }

 private:
  static constexpr const char* variable = "BPLG_SIM_REPORT";
  std::string before_ = environment_variable(variable);
  std::string path_ = std::filesystem::temp_directory_path() / "bplg-counts-XXXXXX";
  File file_;
};

// The first field of this name. Every address and count is exact in a double.
double field(std::string_view json, const char* name) {
  const std::string key = text('"', name, "\":");
  const std::size_t at = json.find(key);
  if (at == std::string_view::npos)
    fail<DeviceError>("the simulator's report lacks ", name, "; build it anew from this version");
  return static_cast<double>(std::strtoull(json.data() + at + key.size(), nullptr, 10));
}

std::vector<std::string_view> allocations_of(std::string_view launch) {
  std::vector<std::string_view> all;
  for (auto at = launch.find('{', 1); at != std::string_view::npos; at = launch.find('{', at + 1))
    all.push_back(launch.substr(at));
  return all;
}

// The allocations that are not tables: those that are written, or that hold an input.
std::set<double> data_addresses(const std::vector<std::string>& launches, const Workload& workload) {
  std::set<double> data;
  for (const std::string& launch : launches) {
    for (const std::string_view allocation : allocations_of(launch)) {
      const double address = field(allocation, "address");
      if (field(allocation, "written_bytes") > 0) data.insert(address);
      for (const InputView& input : workload.inputs) {
        const double offset = static_cast<double>(reinterpret_cast<std::uintptr_t>(input.data())) - address;
        if (offset >= 0 && offset < field(allocation, "size")) data.insert(address);
      }
    }
  }
  return data;
}

void add_launch(Counts& counts, const std::string& launch, const std::set<double>& data) {
  const auto count = [&](const char* name) { return field(launch, name); };
  double data_bytes = 0;
  double cached_bytes = 2 * count("local_bytes") * count("threads") * count("blocks");
  for (const std::string_view allocation : allocations_of(launch))
    (data.count(field(allocation, "address")) != 0 ? data_bytes : cached_bytes) +=
        field(allocation, "requested_bytes");
  const double warps = count("resident_warps");
  const double on_chip = count("thread_instructions") / instructions_a_cycle + count("shared_wavefronts") +
                         count("shuffles") + cached_bytes / cache_bytes_a_cycle;

  counts.cycles += data_bytes / memory_bytes_a_cycle + on_chip * starvation(warps);
  counts.warps = counts.launches++ == 0 ? warps : std::min(counts.warps, warps);
  counts.data_bytes += data_bytes;
  counts.cached_bytes += cached_bytes;
  counts.wavefronts += count("shared_wavefronts");
  counts.instructions += count("thread_instructions");
  counts.conflicts = std::max(counts.conflicts,
                              count("shared_wavefronts") / std::max(count("shared_wavefronts_ideal"), 1.0));
  counts.registers = std::max(counts.registers, count("registers"));
  counts.local_bytes = std::max(counts.local_bytes, count("local_bytes"));
}

// The count on which `a` falls behind `b`, or null.
const char* setback(const Counts& a, const Counts& b) {
  if (a.launches > b.launches) return "launches";
  if (a.data_bytes > 1.005 * b.data_bytes) return "traffic";
  if (a.instructions > 1.02 * b.instructions) return "instructions";
  if (a.conflicts > std::max(b.conflicts, 1.05)) return "bank conflicts";
  if (a.local_bytes > b.local_bytes) return "spills";
  if (a.warps < std::min<double>(b.warps, gpu::wanted_warps)) return "resident warps";
  return nullptr;
}

// The counts that differ, and always the instructions.
std::string figures_of(const Counts& a, const Counts& b, Size points) {
  std::string all;
  const auto add = [&](const char* name, double Counts::*count, Size divisor, int digits) {
    const auto shown = [&](const Counts& counts) {
      return text(std::fixed, std::setprecision(digits), counts.*count / static_cast<double>(divisor));
    };
    if (all.empty() || shown(a) != shown(b))
      all += text(all.empty() ? "" : ", ", name, ' ', shown(a), " against ", shown(b));
  };
  add("instructions a point", &Counts::instructions, points, 1);
  add("data bytes", &Counts::data_bytes, points, 1);
  add("table bytes", &Counts::cached_bytes, points, 1);
  add("wavefronts", &Counts::wavefronts, points, 2);
  add("conflicts", &Counts::conflicts, 1, 2);
  add("registers", &Counts::registers, 1, 0);
  add("warps", &Counts::warps, 1, 0);
  return all;
}

class CountsJudge final : public Judge {
 public:
  CountsJudge(Device device, const Run& run) : device_(device), run_(run) {}

  Verdict compare(const Workload& workload, Entrant& challenger, Entrant& holder,
                  bool /*thorough*/) const override {
    const Counts& a = counts_of(workload, challenger);
    const Counts& b = counts_of(workload, holder);
    const char* const behind = setback(a, b);
    const double ratio = a.cycles / b.cycles;
    return {ratio, behind == nullptr && ratio <= 0.98, behind != nullptr || ratio > 1.01,
            figures_of(a, b, workload.outputs.front().size()) +
                (behind != nullptr ? text(", behind in ", behind) : "")};
  }

 private:
  const Counts& counts_of(const Workload& workload, Entrant& entrant) const {
    if (entrant.counts) return *entrant.counts;
    synchronize(device_.index(), run_.stream);
    const Report report;
    run_plan(entrant.plan, device_, run_);
    const std::vector<std::string> launches = report.launches();
    const std::set<double> data = data_addresses(launches, workload);
    Counts counts;
    for (const std::string& launch : launches) add_launch(counts, launch, data);
    return entrant.counts.emplace(counts);
  }

  Device device_;
  Run run_;
};

}  // namespace

std::unique_ptr<Judge> counts_judge(Device device, const Run& run) {
  return std::make_unique<CountsJudge>(device, run);
}

}  // namespace bplg::detail::tuner
