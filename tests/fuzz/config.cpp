// Any bytes are either refused with a PolicyError, or are a tuning file that the tuner can merge an entry
// into without disturbing the others. It works on a file in the current folder.
#include <bplg/runtime/config/config_file.hpp>
#include <bplg/tune/tuning_file.hpp>

#include <cstdint>
#include <fstream>

#include "tests/fuzz/require.hpp"

namespace bplg::detail {
namespace {

constexpr const char* path = "merged.json";

bool is_same_entry(const ConfigEntry& a, const ConfigEntry& b) {
  return tuner::is_same_case(a, b) && a.origin == b.origin && to_json(a.policy) == to_json(b.policy);
}

void check_merge(std::string_view bytes, std::vector<ConfigEntry> expected) {
  // The first entry is replaced if the tuner could have written it; otherwise one is added.
  ConfigEntry tuned{0, "sm_90", "", "fft", "complex64", 64, false, "", "", {}};
  if (!expected.empty() && expected.front().strided) tuned = expected.front();
  tuned.origin = "measured";
  tuned.policy.items_per_thread = 3;
  const auto old = std::find_if(expected.begin(), expected.end(),
                                [&](const ConfigEntry& entry) { return tuner::is_same_case(entry, tuned); });
  (old == expected.end() ? expected.emplace_back() : *old) = tuned;

  std::ofstream(path, std::ios::binary) << bytes;
  tuner::merge_entry(path, tuned);
  const std::vector<ConfigEntry> merged = parse_config(read_config(path), path);
  fuzz::require(std::equal(merged.begin(), merged.end(), expected.begin(), expected.end(), is_same_entry),
                "merging changes one entry");
}

}  // namespace
}  // namespace bplg::detail

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bplg::detail;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::vector<ConfigEntry> entries;
  try {
    entries = parse_config(bytes, path);
  } catch (const bplg::PolicyError& error) {
    bplg::fuzz::require_readable(error);
    return 0;
  }
  check_merge(bytes, std::move(entries));
  return 0;
}
