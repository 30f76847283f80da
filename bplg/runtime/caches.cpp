#include <bplg/core/immortal.hpp>
#include <bplg/runtime/caches.hpp>

#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/jit/kernel.hpp>
#include <bplg/runtime/opencl/kernel.hpp>

#include <atomic>
#include <list>
#include <unordered_map>

namespace bplg {
namespace detail {
namespace {

// Room for some hundreds of plans, and little beside the memory of any supported GPU.
std::atomic<std::size_t> memory_cache_limit{std::size_t{256} << 20};

struct Entry {
  std::string key;
  Cached value;
  std::size_t bytes;
};

// Entries leave the cache by a splice into a list that is declared before the lock, and so outlives it.
using Entries = std::list<Entry>;

struct Cache {
  ForkSafeMutex mutex;
  Entries entries;  // the oldest first
  std::unordered_map<std::string, Entries::iterator> index;
  std::size_t bytes = 0;  // of `entries`
  Entries oversized;      // at most one
  bool limit_was_set = false;

  const Cached& touch(Entries::iterator entry) {
    entries.splice(entries.end(), entries, entry);
    return entry->value;
  }

  void trim(Entries& dropped) {
    while (bytes > memory_cache_limit) {
      index.erase(entries.front().key);
      bytes -= entries.front().bytes;
      dropped.splice(dropped.end(), entries, entries.begin());
    }
  }
};

}  // namespace

Cached find_cached(const std::string& key) {
  auto& cache = immortal<Cache>();
  const std::lock_guard lock(cache.mutex);
  if (const auto found = cache.index.find(key); found != cache.index.end()) return cache.touch(found->second);
  return !cache.oversized.empty() && cache.oversized.front().key == key ? cache.oversized.front().value
                                                                        : nullptr;
}

Cached insert_cached(const std::string& key, Cached value, std::size_t bytes) {
  Entries outside{{key, value, bytes}};
  auto& cache = immortal<Cache>();
  const std::lock_guard lock(cache.mutex);
  if (bytes > memory_cache_limit) {
    if (!cache.limit_was_set) cache.oversized.swap(outside);
    return value;
  }
  const auto [position, inserted] = cache.index.emplace(key, outside.begin());
  if (!inserted) return cache.touch(position->second);
  cache.entries.splice(cache.entries.end(), outside);
  cache.bytes += bytes;
  cache.trim(outside);
  return value;
}

}  // namespace detail

void clear_caches() {
  {
    detail::Entries dropped;
    auto& cache = detail::immortal<detail::Cache>();
    const std::lock_guard lock(cache.mutex);
    dropped.swap(cache.entries);
    dropped.splice(dropped.end(), cache.oversized);
    cache.index.clear();
    cache.bytes = 0;
  }
  detail::Kernel::unload_unused();
  detail::release_idle_memory();
  detail::opencl::release_unused();
}

void set_cache_limit(std::size_t bytes) {
  detail::Entries dropped;
  auto& cache = detail::immortal<detail::Cache>();
  const std::lock_guard lock(cache.mutex);
  cache.limit_was_set = true;
  detail::memory_cache_limit = bytes;
  dropped.swap(cache.oversized);
  cache.trim(dropped);
}

std::size_t cache_limit() { return detail::memory_cache_limit; }

std::size_t cache_bytes() {
  auto& cache = detail::immortal<detail::Cache>();
  const std::lock_guard lock(cache.mutex);
  return cache.bytes + (cache.oversized.empty() ? 0 : cache.oversized.front().bytes);
}

}  // namespace bplg
