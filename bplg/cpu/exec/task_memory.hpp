// The buffers of a task's threads. Small ones are on the stack, and a thread keeps those of up to 2 MiB.
// Larger ones are shares of the workspace, which then limit the threads.
#pragma once

#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/sweep.hpp>

namespace bplg::detail::cpu {

class TaskMemory {
 public:
  TaskMemory() = default;
  // `work_bytes` is the size of the task's data, or of as much as would take as long to pass over.
  TaskMemory(Size thread_bytes, Size work_bytes, Size workspace_offset)
      : bytes_(round_up(thread_bytes, cache_line_bytes)), work_bytes_(work_bytes), offset_(workspace_offset) {
    if (bytes_ > most_kept_bytes) shares_ = std::clamp<Size>(work_bytes / bytes_, 1, most_shares);
  }

  std::size_t workspace_bytes() const {
    return shares_ == 0 ? 0 : offset_ + cache_line_bytes + shares_ * bytes_;
  }

  // Calls body(begin, end, memory) for ranges that cover [0, count). The memory is aligned to a cache line.
  template <class Body>
  void for_ranges(std::byte* const* slots, const Run& run, Size count, const Body& body) const {
    const auto on_threads = [&](Size threads, const auto& memory_of) {
      parallel_for(static_cast<int>(threads), count,
                   [&](Size begin, Size end, int share) { body(begin, end, memory_of(share)); });
    };
    const Size threads = std::min<Size>(useful_threads(run.threads, work_bytes_), count);
    if (shares_ > 0) {
      std::byte* first = slots[workspace_slot] + offset_;
      first += -reinterpret_cast<std::uintptr_t>(first) % cache_line_bytes;
      on_threads(std::min(threads, shares_), [&](int share) { return first + share * bytes_; });
    } else if (threads > 1 || bytes_ > stack_bytes) {
      const ThreadScratch scratch(static_cast<int>(threads), bytes_);
      on_threads(threads, [&](int share) { return scratch.of(share); });
    } else {
      alignas(cache_line_bytes) std::byte stack[stack_bytes];
      on_threads(1, [&](int /*share*/) { return +stack; });
    }
  }

 private:
  static constexpr Size stack_bytes = 16 << 10;
  static constexpr Size most_kept_bytes = 2 << 20;
  static constexpr Size most_shares = 16;

  Size bytes_ = 0, work_bytes_ = 0, offset_ = 0, shares_ = 0;
};

}  // namespace bplg::detail::cpu
