// Locks that stay usable in a forked child.
#pragma once

#include <mutex>

namespace bplg::detail {

// A mutex that fork() waits for, so that a child never inherits it locked or its data half changed.
// Whoever holds one must not lock, create or destroy another.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
};

}  // namespace bplg::detail
