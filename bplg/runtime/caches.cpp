// The limit that the caches in memory share. No lock is held while a cache is called.
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/caches.hpp>

#include <bplg/runtime/buffer.hpp>
#include <bplg/runtime/jit/kernel.hpp>

#include <vector>

namespace bplg {
namespace detail {
namespace {

// Room for some hundreds of plans, and little beside the memory of any supported GPU.
std::atomic<std::size_t> memory_cache_limit{std::size_t{256} << 20};
std::atomic<bool> limit_was_set{false};
std::atomic<std::uint64_t> cache_clock{0};

struct CacheList {
  ForkSafeMutex mutex;
  std::vector<Cache*> members;
};

std::vector<Cache*> all_caches() {
  auto& list = immortal<CacheList>();
  const std::lock_guard lock(list.mutex);
  return list.members;
}

std::size_t bytes_under_limit() {
  std::size_t total = 0;
  for (Cache* cache : all_caches()) total += cache->bytes();
  return total;
}

}  // namespace

void register_cache(Cache* cache) {
  auto& list = immortal<CacheList>();
  const std::lock_guard lock(list.mutex);
  list.members.push_back(cache);
}

std::uint64_t next_cache_use() { return cache_clock.fetch_add(1, std::memory_order_relaxed); }

bool cache_limit_was_set() { return limit_was_set; }

void enforce_cache_limit() {
  while (bytes_under_limit() > cache_limit()) {
    Cache* stalest = nullptr;
    std::uint64_t oldest = 0;
    for (Cache* cache : all_caches()) {
      const auto use = cache->oldest_use();
      if (use && (stalest == nullptr || *use < oldest)) {
        stalest = cache;
        oldest = *use;
      }
    }
    if (stalest == nullptr) return;
    stalest->drop_oldest();
  }
}

}  // namespace detail

void clear_caches() {
  for (detail::Cache* cache : detail::all_caches()) cache->clear();
  detail::Kernel::unload_unused();
  detail::release_idle_memory();
}

void set_cache_limit(std::size_t bytes) {
  detail::limit_was_set = true;
  detail::memory_cache_limit = bytes;
  for (detail::Cache* cache : detail::all_caches()) cache->drop_oversized();
  detail::enforce_cache_limit();
}

std::size_t cache_limit() { return detail::memory_cache_limit; }

std::size_t cache_bytes() {
  std::size_t total = 0;
  for (detail::Cache* cache : detail::all_caches()) total += cache->bytes() + cache->oversized_bytes();
  return total;
}

}  // namespace bplg
