// The format of a tuning file, as configs/schema.json states it. Reading checks the form of a policy; whether
// it can run depends on the problem and the device, and is checked when a plan is made.
#pragma once

#include <bplg/runtime/config.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bplg::detail {

inline constexpr int config_version = 1;
inline constexpr std::size_t largest_config = std::size_t{16} << 20;  // about 50,000 entries

// Targets of one family are ordered by age, and a newer one can use what was tuned for an older.
struct TuningTarget {
  enum class Family { cuda, opencl, x86, arm } family = Family::cuda;
  int generation = 0;
};
std::optional<TuningTarget> parse_target(std::string_view name);

struct ConfigEntry {
  int number = 0;  // in its file, from 1
  std::string target;
  std::string device;  // empty: any device of the target
  std::string name;    // of the operator
  std::string type;
  long long length = 0;
  std::optional<bool> strided;  // none: either
  std::string origin;           // "measured", "modelled" or empty
  std::string note;
  Policy policy;
};

// Throws PolicyError, with one line that starts with `file`.
std::vector<ConfigEntry> parse_config(std::string_view bytes, const std::string& file);

// A file's bytes. `named_by` follows its name in the error.
std::string read_config(const std::string& path, const char* named_by = "");

// A string as JSON writes it, with its quotes, and the reverse.
std::string json_string(const std::string& letters);
std::string from_json_string(std::string_view json);

struct ConfigFile {
  std::string name;
  std::vector<ConfigEntry> entries;
  // A person's "FFT" means the operator "fft". A shipped "scan" must not catch a user's operator "Scan".
  bool typed_by_hand = false;
};
using ConfigFiles = std::vector<ConfigFile>;

const ConfigFiles& shipped_configs();

// As find_policy, among these files.
std::optional<FoundPolicy> best_entry(const ConfigFiles& files, const PolicyKey& key,
                                      const std::string& target, const std::string& device_name);

}  // namespace bplg::detail
