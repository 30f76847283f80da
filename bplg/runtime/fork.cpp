// Every ForkSafeMutex is locked before a fork and unlocked after it, in the parent and the child.
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>

#include <pthread.h>

#include <algorithm>
#include <vector>

namespace bplg::detail {
namespace {

struct MutexList {
  std::mutex guard;
  std::vector<std::mutex*> members;
};

void lock_every_mutex() {
  auto& list = immortal<MutexList>();
  list.guard.lock();
  for (std::mutex* member : list.members) member->lock();
}

void unlock_every_mutex() {
  auto& list = immortal<MutexList>();
  for (std::mutex* member : list.members) member->unlock();
  list.guard.unlock();
}

[[maybe_unused]] const int fork_handlers =
    pthread_atfork(lock_every_mutex, unlock_every_mutex, unlock_every_mutex);

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  auto& list = immortal<MutexList>();
  const std::lock_guard lock(list.guard);
  list.members.push_back(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  auto& list = immortal<MutexList>();
  const std::lock_guard lock(list.guard);
  list.members.erase(std::find(list.members.begin(), list.members.end(), this));
}

}  // namespace bplg::detail
