// Handles for an interface in C, where a stale or made-up one must be refused rather than followed.
//
//   bit 62: 1, which no address has | bits 22 to 61: a serial number | bits 0 to 21: the index of a slot
//
// A handle is never dereferenced. It is good while its slot holds the same bits, and slots are never freed.
// Each table starts its serial numbers at a point of its own among the 2^40, so it refuses another's handles.
#pragma once

#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>

#include <atomic>
#include <cstdint>
#include <memory>

namespace bplg::detail {

// Any thread may use it, also after a fork. As a global it needs no initialiser and has no destructor, so it
// works before main and during exit. Removing an object that another thread is using is the caller's fault.
template <class T>
class Handles {
 public:
  // Never null.
  void* add(std::unique_ptr<T> object) {
    const std::lock_guard lock(immortal<Lock>());
    Slot& slot = take_slot();
    const std::uintptr_t serial = (first_serial() + ++issued_) & ((std::uintptr_t{1} << serial_bits) - 1);
    const std::uintptr_t bits = mark | serial << index_bits | slot.index;
    slot.object.store(object.release(), std::memory_order_relaxed);
    slot.handle.store(bits, std::memory_order_release);
    return reinterpret_cast<void*>(bits);
  }

  // Null for a bad handle. It takes no lock.
  T* find(const void* handle) const noexcept {
    const Slot* const slot = slot_of(handle);
    return slot != nullptr ? slot->object.load(std::memory_order_relaxed) : nullptr;
  }

  // Null for a bad handle. The object dies outside the lock, so its destructor may take others.
  std::unique_ptr<T> remove(const void* handle) {
    const std::lock_guard lock(immortal<Lock>());
    Slot* const slot = slot_of(handle);
    if (slot == nullptr) return nullptr;
    slot->handle.store(0, std::memory_order_release);
    slot->next_free = free_;
    free_ = slot;
    return std::unique_ptr<T>(slot->object.exchange(nullptr, std::memory_order_relaxed));
  }

 private:
  static_assert(sizeof(void*) == 8, "bplg: a handle has 64 bits");
  static constexpr int index_bits = 22, serial_bits = 40;
  static constexpr std::uintptr_t mark = std::uintptr_t{1} << (index_bits + serial_bits);
  static constexpr std::uint32_t most_slots = 1U << index_bits, chunk_slots = 1024;

  struct Lock : ForkSafeMutex {};

  struct Slot {
    std::atomic<std::uintptr_t> handle{0};
    std::atomic<T*> object{nullptr};
    Slot* next_free = nullptr;
    std::uint32_t index = 0;
  };

  // Fibonacci hashing, which sends neighbouring addresses far apart.
  std::uintptr_t first_serial() const {
    return reinterpret_cast<std::uintptr_t>(this) * 0x9e3779b97f4a7c15 >> (64 - serial_bits);
  }

  Slot* slot_of(const void* handle) const noexcept {
    const auto bits = reinterpret_cast<std::uintptr_t>(handle);
    const std::uintptr_t index = bits % most_slots;
    Slot* const chunk = chunks_[index / chunk_slots].load(std::memory_order_acquire);
    if ((bits & mark) == 0 || chunk == nullptr) return nullptr;
    Slot* const slot = chunk + index % chunk_slots;
    return slot->handle.load(std::memory_order_acquire) == bits ? slot : nullptr;
  }

  Slot& take_slot() {
    if (Slot* const slot = free_) {
      free_ = slot->next_free;
      return *slot;
    }
    if (used_ == most_slots) fail<MemoryError>("there are already ", used_, " plans; destroy some");
    std::atomic<Slot*>& chunk = chunks_[used_ / chunk_slots];
    if (used_ % chunk_slots == 0) chunk.store(new Slot[chunk_slots], std::memory_order_release);
    Slot& slot = chunk.load(std::memory_order_relaxed)[used_ % chunk_slots];
    slot.index = used_++;
    return slot;
  }

  std::atomic<Slot*> chunks_[most_slots / chunk_slots] = {};
  Slot* free_ = nullptr;
  std::uint32_t used_ = 0;
  std::uintptr_t issued_ = 0;
};

}  // namespace bplg::detail
