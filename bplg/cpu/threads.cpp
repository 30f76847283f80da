#include <bplg/core/error.hpp>
#include <bplg/cpu/threads.hpp>

#include <pthread.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>

namespace bplg::detail::cpu {
namespace {

// Waking a sleeping thread takes about this long, so an idle one first watches for work as long again.
constexpr std::chrono::microseconds watch_time{100};

struct Job {
  void (*work)(const void*, int);
  const void* context;
  int shares;
  std::fenv_t arithmetic{};        // the caller's rounding and flushing, or bits would depend on the thread
  std::atomic<int> next_share{1};  // share 0 is the caller's, so that its data stays in its cache
  std::atomic<int> helpers{0};
  Job* next = nullptr;

  bool has_shares() const { return next_share.load(std::memory_order_relaxed) < shares; }

  void take_shares() {
    for (int share = next_share++; share < shares; share = next_share++) work(context, share);
  }
};

class Pool {
 public:
  void run(Job& job) {
    post(job);
    job.work(job.context, 0);
    job.take_shares();
    withdraw(job);
    const auto until = std::chrono::steady_clock::now() + watch_time;
    while (job.helpers != 0 && std::chrono::steady_clock::now() < until) std::this_thread::yield();
    if (job.helpers == 0) return;
    std::unique_lock<std::mutex> lock(mutex_);
    finished_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void post(Job& job) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      try {
        for (; threads_ < job.shares - 1; ++threads_) std::thread([this] { serve(); }).detach();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller takes their shares
      }
      job.next = jobs_;
      jobs_ = &job;
    }
    ++posts_;
    for (int helper = 1; helper < job.shares; ++helper) posted_.notify_one();
  }

  void withdraw(const Job& job) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Job** link = &jobs_;
    while (*link != &job) link = &(*link)->next;
    *link = job.next;
  }

  Job* open_job() const {
    Job* job = jobs_;
    while (job != nullptr && !job->has_shares()) job = job->next;
    return job;
  }

  Job& join_job() {
    std::unique_lock<std::mutex> lock(mutex_);
    Job* job = open_job();
    const auto until = std::chrono::steady_clock::now() + watch_time;
    while (job == nullptr && std::chrono::steady_clock::now() < until) {
      const unsigned seen = posts_;
      lock.unlock();
      while (posts_ == seen && std::chrono::steady_clock::now() < until) std::this_thread::yield();
      lock.lock();
      job = open_job();
    }
    for (; job == nullptr; job = open_job()) posted_.wait(lock);
    ++job->helpers;
    return *job;
  }

  [[noreturn]] void serve() {
    for (;;) {
      Job& job = join_job();
      std::fesetenv(&job.arithmetic);
      job.take_shares();
      {
        const std::lock_guard<std::mutex> lock(mutex_);
        --job.helpers;  // from here the job may be gone
      }
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  std::atomic<unsigned> posts_{0};
  Job* jobs_ = nullptr;
  int threads_ = 0;
};

// Never destroyed, since its threads outlive main. A forked child has none of them, and abandons it.
std::atomic<Pool*> current_pool{nullptr};
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });

Pool& pool() {
  Pool* existing = current_pool;
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<Pool>();
  return current_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

// A thread's scratch. It has no destructor, so that plans may still run from the destructors of other
// objects; the key frees it when its thread ends.
struct Block {
  std::byte* data;
  std::size_t bytes;
};
thread_local Block kept;

void free_at_thread_exit(std::byte* data) {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* block) {
      std::free(block);
      kept = {};
    });
    return created;
  }();
  pthread_setspecific(key, data);
}

}  // namespace

void run_shares(int shares, void (*work)(const void*, int), const void* context) {
  Job job{work, context, shares};
  std::fegetenv(&job.arithmetic);
  pool().run(job);
}

ThreadScratch::ThreadScratch(int shares, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  stride_ = (bytes + page - 1) / page * page;
  const std::size_t total = stride_ * shares;
  Block& block = kept;
  if (block.bytes < total) {
    auto* const larger = static_cast<std::byte*>(std::aligned_alloc(page, total));
    if (larger == nullptr)
      fail<MemoryError>("cannot allocate ", total, " bytes of scratch; use fewer threads");
    std::free(block.data);
    block = {larger, total};
    free_at_thread_exit(larger);
  }
  data_ = block.data;
}

}  // namespace bplg::detail::cpu
