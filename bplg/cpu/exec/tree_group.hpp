// Takes the lines that share a pack through a Tree, from the first load to the verdicts.
#pragma once

#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/exec/tree_schedule.hpp>

namespace bplg::detail::cpu {

// Where one line starts in each array of a sweep.
struct TreeLine {
  std::byte* arrays[max_slots];
  Size problem;
  const std::byte* op;
};

// The calling thread works in scratch.of(share). With several `threads`, share is 0 and they divide the
// chunks. `defers_stores` holds back every store until the verdict. `states` has room for those of a whole
// lane.
void run_tree_group(const TreeSchedule& schedule, const TreeLine* lines, int count,
                    const ThreadScratch& scratch, int share, int threads, bool defers_stores,
                    std::byte* states);

// While it lasts, and if `wanted`, this thread's results that would be subnormal are zero.
class FlushToZero {
 public:
  explicit FlushToZero(bool wanted);
  ~FlushToZero();
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
  [[maybe_unused]] bool changed_ = false;
};

}  // namespace bplg::detail::cpu
