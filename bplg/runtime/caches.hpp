// The caches of plans and kernels. Those in memory share one limit in bytes and drop what was used longest
// ago, whichever cache holds it. Dropping an entry never disturbs a plan that still uses it. Loaded kernels
// are counted apart: see kernel.hpp.
#pragma once

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <unordered_map>
#include <utility>

namespace bplg {

// Empties the caches in memory, unloads the kernels that no plan uses, and returns to the driver the device
// memory that the library kept for reuse. Unloading may break a graph capture in any thread.
void clear_caches();

// The most that the caches in memory may hold together, device tables included. 0 turns them off. Until it is
// set, the latest plan that is larger than the limit is kept too, outside it.
void set_cache_limit(std::size_t bytes);
std::size_t cache_limit();

// What they hold now.
std::size_t cache_bytes();

// Removes the compiled kernels that are kept on disk.
void clear_disk_cache();

namespace detail {

// What the shared limit needs of a cache.
class Cache {
 public:
  virtual ~Cache() = default;
  virtual std::size_t bytes() = 0;  // under the limit
  virtual std::size_t oversized_bytes() = 0;
  virtual std::optional<std::uint64_t> oldest_use() = 0;
  virtual void drop_oldest() = 0;
  virtual void drop_oversized() = 0;
  virtual void clear() = 0;
};

// `cache` must live for the rest of the process.
void register_cache(Cache* cache);
std::uint64_t next_cache_use();
void enforce_cache_limit();
bool cache_limit_was_set();

// A thread-safe, fork-safe map that forgets. Value is cheap to copy, such as a shared_ptr. Values are made
// and destroyed outside the lock, so they may themselves use caches. There is one cache for each set of
// template arguments: LruCache<Key, Value>::instance().
template <class Key, class Value, class Hash = std::hash<Key>>
class LruCache final : public Cache {
 public:
  static LruCache& instance() { return immortal<LruCache>(); }

  std::optional<Value> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(key);
    if (found != index_.end()) return touch(found->second);
    if (oversized_ && oversized_->key == key) return oversized_->value;
    return std::nullopt;
  }

  // Returns the value to use: another thread's, if it was first. One larger than the limit evicts only
  // the last such value, and is not kept at all if the user set the limit.
  Value insert(const Key& key, Value value, std::size_t bytes) {
    if (!registered_.exchange(true)) register_cache(this);
    if (bytes > cache_limit()) {
      std::optional<Entry> other = Entry{key, value, bytes, 0};
      const std::lock_guard lock(mutex_);
      if (!cache_limit_was_set()) oversized_.swap(other);
      return value;
    }
    {
      Entries fresh{Entry{key, value, bytes, next_cache_use()}};
      const std::lock_guard lock(mutex_);
      const auto [position, inserted] = index_.emplace(key, fresh.begin());
      if (!inserted) return touch(position->second);
      entries_.splice(entries_.end(), fresh);
      bytes_ += bytes;
    }
    enforce_cache_limit();
    return value;
  }

  std::size_t bytes() override {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  std::size_t oversized_bytes() override {
    const std::lock_guard lock(mutex_);
    return oversized_ ? oversized_->bytes : 0;
  }

  std::optional<std::uint64_t> oldest_use() override {
    const std::lock_guard lock(mutex_);
    if (entries_.empty()) return std::nullopt;
    return entries_.front().last_use;
  }

  void drop_oldest() override {
    Entries dropped;
    const std::lock_guard lock(mutex_);
    if (entries_.empty()) return;
    index_.erase(entries_.front().key);
    bytes_ -= entries_.front().bytes;
    dropped.splice(dropped.end(), entries_, entries_.begin());
  }

  void drop_oversized() override {
    std::optional<Entry> dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(oversized_);
  }

  void clear() override {
    drop_oversized();
    Entries dropped;
    const std::lock_guard lock(mutex_);
    index_.clear();
    bytes_ = 0;
    dropped.swap(entries_);
  }

 private:
  struct Entry {
    Key key;
    Value value;
    std::size_t bytes;
    std::uint64_t last_use;
  };
  using Entries = std::list<Entry>;  // the oldest first

  const Value& touch(typename Entries::iterator entry) {
    entry->last_use = next_cache_use();
    entries_.splice(entries_.end(), entries_, entry);
    return entry->value;
  }

  std::atomic<bool> registered_{false};
  ForkSafeMutex mutex_;
  Entries entries_;
  std::unordered_map<Key, typename Entries::iterator, Hash> index_;
  std::size_t bytes_ = 0;  // of entries_
  std::optional<Entry> oversized_;
};

}  // namespace detail
}  // namespace bplg
