// The caches of plans and kernels. The one in memory has a limit in bytes, and drops what was used longest
// ago. Dropping an entry never disturbs a plan that still uses it. Loaded kernels are counted apart: see
// kernel.hpp.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace bplg {

/// Empties the plan cache, unloads the kernels that no plan uses, and gives back the device memory that the
/// library kept for reuse. Do not call it while any thread captures a CUDA graph.
void clear_caches();

/// The most bytes that the plan cache may hold, device tables included. 0 turns it off. A limit that you set
/// is strict. Under the default limit, the cache also keeps the latest plan that is too large for it.
void set_cache_limit(std::size_t bytes);
std::size_t cache_limit();

/// The bytes that the plan cache holds now.
std::size_t cache_bytes();

/// Removes the compiled kernels that are kept on disk.
void clear_disk_cache();

namespace detail {

// A thread-safe, fork-safe map that forgets. A key must imply the type of its value. Values are destroyed
// outside the lock, so they may themselves use the cache.
using Cached = std::shared_ptr<const void>;

// Null if there is none.
Cached find_cached(const std::string& key);

// Returns the value to use: another thread's, if it was first. One larger than the limit evicts only the last
// such value, and is not kept at all if the user set the limit.
Cached insert_cached(const std::string& key, Cached value, std::size_t bytes);

}  // namespace detail
}  // namespace bplg
