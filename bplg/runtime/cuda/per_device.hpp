// One T for each GPU, or for each context, made on first use by T(int device). It is never destroyed, so the
// handles in it, which a reset of the device invalidates, are never given back to the driver.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/runtime/cuda/driver.hpp>

#include <atomic>
#include <memory>

namespace bplg::detail {

// The key is a device's index, or a context's id.
template <class T>
class PerKey {
 public:
  // Threads that race to be first each make a T, and all but one discard it.
  static T& get(unsigned long long key, int device) {
    std::unique_ptr<PerKey> fresh;
    for (PerKey* first = newest;;) {
      if (T* existing = find(key, first)) return *existing;
      if (!fresh) fresh.reset(new PerKey(key, device));
      fresh->older_ = first;
      if (newest.compare_exchange_weak(first, fresh.get())) return fresh.release()->value_;
    }
  }

  // Null if it has not been made.
  static T* find(unsigned long long key, PerKey* entry = newest) {
    while (entry != nullptr && entry->key_ != key) entry = entry->older_;
    return entry != nullptr ? &entry->value_ : nullptr;
  }

 private:
  PerKey(unsigned long long key, int device) : key_(key), value_(device) {}

  static inline std::atomic<PerKey*> newest{nullptr};

  unsigned long long key_;
  T value_;
  PerKey* older_ = nullptr;
};

template <class T>
T& per_device(int device) {
  const int count = driver().device_count;
  if (device < 0 || device >= count) {
    fail<DeviceError>("there is no device cuda:", device, "; this machine has cuda:0",
                      count > 1 ? text(" to cuda:", count - 1) : " only");
  }
  return PerKey<T>::get(device, device);
}

}  // namespace bplg::detail
