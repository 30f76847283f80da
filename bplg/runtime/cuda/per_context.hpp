// One T for each context, made on first use by T(int device). It is never destroyed, so the handles in it,
// which a reset of the device invalidates, are never given back to the driver.
#pragma once

#include <bplg/runtime/context.hpp>

#include <atomic>
#include <memory>

namespace bplg::detail {

template <class T>
class PerContext {
 public:
  // Threads that race to be first each make a T, and all but one discard it.
  static T& get(const Context& context) {
    std::unique_ptr<PerContext> fresh;
    for (PerContext* first = newest;;) {
      if (T* existing = find(context, first)) return *existing;
      if (!fresh) fresh.reset(new PerContext(context));
      fresh->older_ = first;
      if (newest.compare_exchange_weak(first, fresh.get())) return fresh.release()->value_;
    }
  }

  // Null if it has not been made.
  static T* find(const Context& context) { return find(context, newest); }

 private:
  explicit PerContext(const Context& context) : id_(context.id), value_(context.device) {}

  static T* find(const Context& context, PerContext* entry) {
    while (entry != nullptr && entry->id_ != context.id) entry = entry->older_;
    return entry != nullptr ? &entry->value_ : nullptr;
  }

  static inline std::atomic<PerContext*> newest{nullptr};

  unsigned long long id_;
  T value_;
  PerContext* older_ = nullptr;
};

}  // namespace bplg::detail
