// One T for each GPU, made on first use by T(int device) and never destroyed.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/cuda/driver.hpp>
#include <bplg/runtime/fork.hpp>

#include <atomic>
#include <memory>
#include <vector>

namespace bplg::detail {

template <class T>
class PerDevice {
 public:
  PerDevice() : slots_(driver().device_count) {}

  // Threads that race to be first each make a T, and all but one discard it.
  static T& get(int device) {
    if (T* existing = find(device)) return *existing;
    auto fresh = std::make_unique<T>(device);
    T* existing = nullptr;
    return slot(device).compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
  }

  // Null if it has not been made.
  static T* find(int device) { return slot(device).load(std::memory_order_acquire); }

 private:
  static std::atomic<T*>& slot(int device) {
    const int count = driver().device_count;
    if (device < 0 || device >= count) {
      fail<DeviceError>("there is no device cuda:", device, "; this machine has cuda:0",
                        count > 1 ? text(" to cuda:", count - 1) : " only");
    }
    return immortal<PerDevice>().slots_[device];
  }

  std::vector<std::atomic<T*>> slots_;
};

}  // namespace bplg::detail
