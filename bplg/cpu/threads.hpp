// The threads of the process: one pool, shared by all callers, that a forked child starts afresh.
// A caller works too and never waits for a thread to come, so work gets done even if none can be started.
#pragma once

#include <bplg/core/macros.hpp>

#include <algorithm>
#include <cstddef>

namespace bplg::detail::cpu {

// Calls work(context, share) once for each share below `shares`, on at most that many threads.
void run_shares(int shares, void (*work)(const void* context, int share), const void* context);

// Cuts [0, count) into at most `threads` even ranges, and calls body(begin, end, share) for each. The body
// must not throw. With one range it takes no lock and allocates nothing.
template <class Body>
void parallel_for(int threads, Size count, const Body& body) {
  const auto shares = static_cast<int>(std::min<Size>(threads, count));
  if (shares <= 1) {
    if (count > 0) body(Size{0}, count, 0);
    return;
  }
  const auto start = [&](int share) {
    return count / shares * share + std::min<Size>(share, count % shares);
  };
  const auto work = [&](int share) { body(start(share), start(share + 1), share); };
  run_shares(
      shares, [](const void* context, int share) { (*static_cast<const decltype(work)*>(context))(share); },
      &work);
}

// How many of `threads` are worth waking for a pass over this many bytes.
inline int useful_threads(int threads, Size bytes) {
  constexpr Size least_share = 32 << 10;  // a few microseconds of work: the cost of handing it over
  return static_cast<int>(std::clamp<Size>(bytes / least_share, 1, threads));
}

// Memory for `shares` threads, `bytes` each, that lasts until the calling thread asks again. The thread keeps
// it, so only its first call allocates. Throws MemoryError.
class ThreadScratch {
 public:
  ThreadScratch(int shares, std::size_t bytes);

  // Aligned to a page.
  std::byte* of(int share) const { return data_ + share * stride_; }

 private:
  std::byte* data_;
  std::size_t stride_;
};

}  // namespace bplg::detail::cpu
