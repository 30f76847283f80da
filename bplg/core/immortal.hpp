// State that stays usable in a forked child and after main has returned.
#pragma once

#include <atomic>
#include <memory>

namespace bplg::detail {

// The one T of the process. It is never destroyed, so the destructors of static objects may still use it.
// Threads that race to be first each make a T and all but one discard it: a child could inherit the guard of
// an ordinary static in the locked state.
template <class T>
T& immortal() {
  static std::atomic<T*> instance{nullptr};
  T* existing = instance.load(std::memory_order_acquire);
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<T>();
  return instance.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace bplg::detail
