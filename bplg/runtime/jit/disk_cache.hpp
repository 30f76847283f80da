// Compiled kernels, kept between runs. Any number of threads and processes may share the folder.
// Whatever goes wrong with it (corrupt, read-only, full, absent, open to others) costs time, never an error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bplg::detail {

std::optional<std::string> find_on_disk(std::string_view key);

// Also drops the entries that were used longest ago, down to BPLG_DISK_CACHE_BYTES.
void store_on_disk(std::string_view key, std::string_view value);

// For people: the folder and what it holds, or why it is not used.
std::string describe_disk_cache();

}  // namespace bplg::detail
