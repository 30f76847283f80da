#include <bplg/core/error.hpp>
#include <bplg/core/immortal.hpp>
#include <bplg/cpu/exec/threads.hpp>

#include <pthread.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace bplg::detail::cpu {
namespace {

// Waking a sleeping thread takes about this long, so an idle one first watches for work as long again.
constexpr std::chrono::microseconds watch_time{100};

// A thread starts on a range of its own, the same from run to run so that the data stays in its cache, and
// then helps with the others: cores differ in speed, and a sleeping thread comes late.
class WorkRanges {
 public:
  WorkRanges(int shares, Size count) : used_(std::min(shares, most)) {
    const auto start = [&](int i) { return count / used_ * i + std::min<Size>(i, count % used_); };
    for (int i = 0; i < used_; ++i) {
      each_[i].next.store(start(i), std::memory_order_relaxed);
      each_[i].end = start(i + 1);
    }
    chunk_ = divide_up(count, Size{chunks_per_share} * shares);
  }

  void work_through(int share, RangeWork work, const void* context) {
    for (int i = 0; i < used_; ++i) {
      WorkRange& range = each_[(share + i) % used_];
      while (range.next.load(std::memory_order_relaxed) < range.end) {
        const Size begin = range.next.fetch_add(chunk_, std::memory_order_relaxed);
        if (begin < range.end) work(context, begin, std::min(begin + chunk_, range.end), share);
      }
    }
  }

 private:
  static constexpr int most = 32;              // further threads share ranges
  static constexpr int chunks_per_share = 16;  // so the last to finish is late by a few percent at most

  struct alignas(64) WorkRange {
    std::atomic<Size> next;
    Size end;
  };

  WorkRange each_[most];
  int used_;
  Size chunk_;
};

struct Job {
  WorkRanges ranges;
  RangeWork work;
  const void* context;
  int shares;
  std::fenv_t arithmetic{};  // the caller's rounding and flushing, or bits would depend on the thread
  int next_share = 1;        // under the pool's lock; share 0 is the caller's
  std::atomic<int> helpers{0};
  Job* next = nullptr;

  bool has_shares() const { return next_share < shares; }

  void take(int share) { ranges.work_through(share, work, context); }
};

class Pool {
 public:
  void run(Job& job) {
    post(job);
    job.take(0);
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
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller does their work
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

  std::pair<Job*, int> join_job() {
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
    return {job, job->next_share++};
  }

  [[noreturn]] void serve() {
    for (;;) {
      const auto [job, share] = join_job();
      std::fesetenv(&job->arithmetic);
      job->take(share);
      {
        const std::lock_guard<std::mutex> lock(mutex_);
        --job->helpers;  // from here the job may be gone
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

class ScratchKey {
 public:
  ScratchKey() {
    const auto release = [](void* block) {
      std::free(block);
      kept = {};
    };
    if (pthread_key_create(&key_, release) != 0)
      fail<MemoryError>(
          "cannot keep scratch for a thread: the process has used all its thread-specific keys");
  }
  ~ScratchKey() { pthread_key_delete(key_); }
  ScratchKey(const ScratchKey&) = delete;
  ScratchKey& operator=(const ScratchKey&) = delete;

  void free_at_thread_exit(std::byte* data) const { pthread_setspecific(key_, data); }

 private:
  pthread_key_t key_{};
};

}  // namespace

void run_ranges(int shares, Size count, RangeWork work, const void* context) {
  Job job{{shares, count}, work, context, shares};
  std::fegetenv(&job.arithmetic);
  pool().run(job);
}

ThreadScratch::ThreadScratch(int shares, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  stride_ = (bytes + page - 1) / page * page;
  const std::size_t total = stride_ * shares;
  Block& block = kept;
  if (block.bytes < total) {
    const ScratchKey& key = immortal<ScratchKey>();
    auto* const larger = static_cast<std::byte*>(std::aligned_alloc(page, total));
    if (larger == nullptr)
      fail<MemoryError>("cannot allocate ", total, " bytes of scratch; use fewer threads");
    std::free(block.data);
    block = {larger, total};
    key.free_at_thread_exit(larger);
  }
  data_ = block.data;
}

}  // namespace bplg::detail::cpu
