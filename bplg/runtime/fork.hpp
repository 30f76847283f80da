// State that stays usable in a forked child and after main has returned.
#pragma once

#include <mutex>

namespace bplg::detail {

// A mutex that fork() waits for, so that a child never inherits it locked or its data half changed.
// Whoever holds one must not lock or create another.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
};

// The one T of the process. It is never destroyed, so the destructors of static objects may still use it.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace bplg::detail
