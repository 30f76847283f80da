#include "tests/support/counts.hpp"

#include <bplg/runtime/context.hpp>

#include <iomanip>
#include <limits>
#include <set>

#include "tests/support/environment.hpp"

namespace bplg::test {
namespace {

// The values of every field of this name. A line of the report is too plain to need a JSON parser.
std::vector<Size> fields(const std::string& line, const std::string& name) {
  const std::string key = '"' + name + "\":";
  std::vector<Size> values;
  for (auto at = line.find(key); at != std::string::npos; at = line.find(key, at + 1)) {
    values.push_back(std::stoll(line.substr(at + key.size())));
  }
  if (values.empty()) detail::fail<Error>("the simulator's report lacks ", name, ": ", line);
  return values;
}

Size field(const std::string& line, const std::string& name) { return fields(line, name).front(); }

std::vector<std::string> report_of(const std::function<void()>& work) {
  const TemporaryFolder folder;
  const std::filesystem::path path = folder / "report.jsonl";
  write_file(path, "");
  const ScopedVariable report("BPLG_SIM_REPORT", path.string());
  work();
  detail::synchronize(0, nullptr);
  std::vector<std::string> lines;
  std::istringstream text(read_file(path));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

// The addresses of the allocations that are not tables.
std::set<Size> data_allocations(const std::vector<std::string>& lines, const std::vector<InputView>& arrays) {
  std::set<Size> found;
  for (const std::string& line : lines) {
    const std::vector<Size> addresses = fields(line, "address");
    const std::vector<Size> sizes = fields(line, "size");
    const std::vector<Size> written = fields(line, "written_bytes");
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const auto is_inside = [&](const InputView& array) {
        const Size offset = reinterpret_cast<std::intptr_t>(array.data()) - addresses[i];
        return offset >= 0 && offset < sizes[i];
      };
      if (written[i] > 0 || std::any_of(arrays.begin(), arrays.end(), is_inside)) found.insert(addresses[i]);
    }
  }
  return found;
}

// A broadcast element need be read only once.
Size distinct_bytes(const InputView& array) {
  Size bytes = size_of(array.type());
  for (int axis = 0; axis < array.rank(); ++axis)
    bytes *= array.strides()[axis] == 0 ? 1 : array.shape()[axis];
  return bytes;
}

double ratio(Size a, Size b) { return static_cast<double>(a) / static_cast<double>(b); }

}  // namespace

Counts count_launches(const std::vector<InputView>& arrays, const std::function<void()>& work) {
  const std::vector<std::string> lines = report_of(work);
  if (lines.empty()) detail::fail<Error>("the work launched no kernel on the simulator");
  const std::set<Size> data = data_allocations(lines, arrays);
  Size minimum = 0;
  for (const InputView& array : arrays) minimum += distinct_bytes(array);

  Counts counts;
  counts.resident_warps = std::numeric_limits<int>::max();
  Size global_accesses = 0;
  Size global_bytes = 0;
  Size shared_accesses = 0;
  Size shared_bytes = 0;
  for (const std::string& line : lines) {
    const std::vector<Size> addresses = fields(line, "address");
    const std::vector<Size> requested = fields(line, "requested_bytes");
    Size bytes = 0;
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      (data.count(addresses[i]) > 0 ? bytes : counts.table_bytes) += requested[i];
      if (data.count(addresses[i]) == 0) continue;
      global_accesses += fields(line, "accesses")[i];
      global_bytes += fields(line, "accessed_bytes")[i];
    }
    ++counts.launches;
    counts.traffic += ratio(bytes, minimum);
    counts.worst_launch_traffic = std::max(counts.worst_launch_traffic, ratio(bytes, minimum));
    if (const Size ideal = field(line, "shared_wavefronts_ideal")) {
      counts.conflicts = std::max(counts.conflicts, ratio(field(line, "shared_wavefronts"), ideal));
    }
    counts.thread_instructions += field(line, "thread_instructions");
    counts.local_bytes = std::max(counts.local_bytes, field(line, "local_bytes"));
    counts.registers = std::max(counts.registers, static_cast<int>(field(line, "registers")));
    counts.resident_warps = std::min(counts.resident_warps, static_cast<int>(field(line, "resident_warps")));
    counts.barriers =
        std::max(counts.barriers, static_cast<int>(field(line, "block_barriers") / field(line, "blocks")));
    shared_accesses += field(line, "shared_accesses");
    shared_bytes += field(line, "shared_accessed_bytes");
  }
  counts.global_width = ratio(global_bytes, std::max<Size>(global_accesses, 1));
  counts.shared_width = ratio(shared_bytes, std::max<Size>(shared_accesses, 1));
  counts.exchanged = ratio(shared_bytes, minimum);
  return counts;
}

std::ostream& operator<<(std::ostream& stream, const Counts& counts) {
  return stream << detail::text(std::fixed, std::setprecision(2), "launches ", counts.launches, ", traffic ",
                                counts.traffic, " (at most ", counts.worst_launch_traffic,
                                " a launch), conflicts ", counts.conflicts, ", registers ", counts.registers,
                                ", local bytes ", counts.local_bytes, ", warps ", counts.resident_warps,
                                ", barriers ", counts.barriers, std::setprecision(1), ", exchanges ",
                                counts.exchanged, ", global width ", counts.global_width, ", shared width ",
                                counts.shared_width);
}

}  // namespace bplg::test
