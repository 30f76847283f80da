// Changing a tuning file. Its text is edited, not written anew, so whatever a person put there stays.
#pragma once

#include <bplg/runtime/config/config_file.hpp>

namespace bplg::detail::tuner {

// A note that starts so is the tuner's own, and the only kind that it replaces.
inline constexpr std::string_view note_mark = "bplg tune: ";

// Whether two entries are for the same devices and the same network.
bool is_same_case(const ConfigEntry& a, const ConfigEntry& b);

// The entries of a file that may be absent or empty. Throws unless it is valid and could be replaced.
std::vector<ConfigEntry> open_for_merging(const std::string& path);

// Adds the entry, or gives its policy, origin and note to the one for the same case. All or nothing, and
// under a lock. False if the file stays as it is, because the entry is modelled and the file's is measured.
bool merge_entry(const std::string& path, const ConfigEntry& entry);

}  // namespace bplg::detail::tuner
