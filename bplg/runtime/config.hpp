// Policies from tuning files: the user's, then those of configs/. docs/reference/tuning.md gives the
// format. A file that cannot be read throws PolicyError. All of this is thread-safe.
#pragma once

#include <bplg/ir/policy.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace bplg {

/// Reads a tuning file now, for all later plans, instead of the one that `BPLG_CONFIG` names. If it throws
/// `PolicyError`, nothing has changed. An empty path goes back to `BPLG_CONFIG`, which is then read again.
void use_config(const std::string& path);

namespace detail {

struct FoundPolicy : SourcedPolicy {
  bool shipped = false;  // from configs/, not from the user's file
  bool tuned = false;    // its entry states an origin, as the tuner's do
};

// `target` is a GPU architecture ("sm_90") or an instruction set ("sse2", "avx2", "avx512", "neon").
std::optional<FoundPolicy> find_policy(const PolicyKey& key, const std::string& target,
                                       const std::string& device_name);

// Changes whenever find_policy may give other answers. It takes no lock.
std::uint64_t config_generation();

// One line, as in a tuning file, without the fields that are at their defaults.
std::string to_json(const Policy& policy);

}  // namespace detail
}  // namespace bplg
