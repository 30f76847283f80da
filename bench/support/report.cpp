#include "bench/support/report.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace bplg::bench {
namespace {

using detail::text;

double median(std::vector<double> samples) {
  const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

std::string one_line(std::string message) {
  std::replace_if(
      message.begin(), message.end(), [](unsigned char c) { return c < ' ' || c == '|'; }, ' ');
  return message;
}

std::string json_string(const std::string& value) { return text(std::quoted(one_line(value))); }

std::string fixed(double value, int decimals) { return text(std::fixed, std::setprecision(decimals), value); }

void write(const std::string& path, const std::string& contents) {
  // Renaming must not replace a device, such as /dev/stdout.
  const bool special = std::filesystem::exists(path) &&
                       !std::filesystem::is_regular_file(std::filesystem::symlink_status(path));
  const std::string partial = special ? path : path + ".partial";
  const bool written = static_cast<bool>(std::ofstream(partial) << contents << std::flush);
  if (!written || std::rename(partial.c_str(), path.c_str()) != 0) detail::fail<Error>("cannot write ", path);
}

// The time, the bandwidth, and the time over that of bplg at the same problem.
std::string time_cells(const Result& result, const Report& report) {
  if (result.samples.empty()) return " | | |";
  const double seconds = median(result.samples);
  Name ours = result.name;
  ours.library = "bplg";
  std::string ratio;
  for (const Result& other : report.results) {
    if (full_name(other.name) == full_name(ours) && !other.samples.empty())
      ratio = fixed(seconds / median(other.samples), 2);
  }
  const std::string bandwidth =
      result.bytes > 0 ? fixed(static_cast<double>(result.bytes) / seconds / 1e9, 1) : "";
  return text(' ', fixed(seconds * 1e6, 1), " | ", bandwidth, " | ", ratio, " |");
}

}  // namespace

std::string full_name(const Name& name) {
  return name.family + '/' + name.type + '/' + name.shape + '/' + name.library;
}

std::string summary(const Result& result) {
  if (result.samples.empty()) return result.name.library + " FAILED: " + one_line(result.failure);
  const double microseconds = median(result.samples) * 1e6;
  return text(result.name.library, ' ', fixed(microseconds, microseconds < 10 ? 3 : 1), " µs");
}

void write_json(const std::string& path, const Report& report) {
  std::string rows;
  for (const Result& result : report.results) {
    rows += text(rows.empty() ? "\n" : ",\n", "  {\"name\": ", json_string(full_name(result.name)),
                 ", \"bytes\": ", result.bytes);
    rows += result.failure.empty() ? text(", \"error\": ", result.error)
                                   : ", \"failure\": " + json_string(result.failure);
    if (!result.samples.empty())
      rows += text(", \"seconds\": ", median(result.samples), ", \"samples\": ", result.samples.size());
    rows += '}';
  }
  write(path, text("{\"machine\": ", json_string(report.machine), ", \"cases\": [", rows, "]}\n"));
}

void write_markdown(const std::string& path, const Report& report) {
  const bool timed = std::any_of(report.results.begin(), report.results.end(),
                                 [](const Result& result) { return !result.samples.empty(); });
  std::string table = text(report.machine, "\n\n| Family | Type | Shape | Library | Error |",
                           timed ? " µs | GB/s | Time over bplg's |" : "", "\n|---|---|---|---|---|",
                           timed ? "--:|--:|--:|" : "", '\n');
  for (const Result& result : report.results) {
    const Name& name = result.name;
    table += text("| ", name.family, " | ", name.type, " | ", name.shape, " | ", name.library, " | ",
                  result.failure.empty() ? text(std::setprecision(2), result.error)
                                         : "FAILED: " + one_line(result.failure),
                  " |", timed ? time_cells(result, report) : "", '\n');
  }
  write(path, table);
}

}  // namespace bplg::bench
