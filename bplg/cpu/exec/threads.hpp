// The threads of the process: one pool, shared by all callers, that a forked child starts afresh.
// A caller works too and never waits for a thread to come, so work gets done even if none can be started.
#pragma once

#include <bplg/core/macros.hpp>

#include <algorithm>
#include <cstddef>

namespace bplg::detail::cpu {

// See parallel_for.
using RangeWork = void (*)(const void* context, Size begin, Size end, int share);
void run_ranges(int shares, Size count, RangeWork work, const void* context);

// Calls body(begin, end, share) for ranges that cover [0, count), on at most `threads` threads. Calls with
// the same `share`, which is below `threads`, never run at once. The body must not throw. With one thread it
// is one call, which takes no lock and allocates nothing.
template <class Body>
void parallel_for(int threads, Size count, const Body& body) {
  const auto shares = static_cast<int>(std::min<Size>(threads, count));
  if (shares <= 1) {
    if (count > 0) body(Size{0}, count, 0);
    return;
  }
  const RangeWork work = [](const void* context, Size begin, Size end, int share) {
    (*static_cast<const Body*>(context))(begin, end, share);
  };
  run_ranges(shares, count, work, &body);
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
