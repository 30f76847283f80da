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
      message.begin(), message.end(), [](unsigned char c) { return c < ' '; }, ' ');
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

}  // namespace

std::string full_name(const Name& name) {
  return name.family + '/' + name.type + '/' + name.shape + '/' + name.library;
}

std::string summary(const Result& result) {
  const auto microseconds = [](double seconds) {
    return fixed(seconds * 1e6, seconds < 1e-5 ? 3 : 1) + " µs";
  };
  if (!result.failure.empty()) return "FAILED: " + one_line(result.failure);
  if (!result.timing.samples.empty()) return microseconds(median(result.timing.samples));
  if (result.model) return microseconds(result.model->seconds) + ", modelled";
  return result.error ? "right" : "planned";
}

void write_json(const std::string& path, const Report& report) {
  std::string rows;
  for (const Result& result : report.results) {
    const auto& [samples, calls] = result.timing;
    rows += text(rows.empty() ? "\n" : ",\n", "  {\"name\": ", json_string(full_name(result.name)),
                 ", \"bytes\": ", result.bytes);
    if (!result.failure.empty()) rows += ", \"failure\": " + json_string(result.failure);
    if (result.failure.empty() && result.error) rows += text(", \"error\": ", *result.error);
    if (!samples.empty()) rows += text(", \"seconds\": ", median(samples), ", \"samples\": ", samples.size());
    if (!calls.empty()) rows += text(", \"call_seconds\": ", median(calls));
    if (result.model) {
      rows += text(", \"modelled_seconds\": ", result.model->seconds,
                   ", \"modelled_copy_seconds\": ", result.model->copy_seconds);
    }
    rows += '}';
  }
  std::string unfinished;
  for (const Name& name : report.unfinished)
    unfinished += (unfinished.empty() ? "" : ", ") + json_string(full_name(name));
  write(path, text("{\"machine\": ", json_string(report.machine), ", \"cases\": [", rows,
                   "],\n\"unfinished\": [", unfinished, "]}\n"));
}

}  // namespace bplg::bench
