// Takes one block of lines through a whole chain, while it is in cache: its arrays are gathered if they do
// not lie as the loops need them, each step executor runs, and the results are scattered.
#pragma once

#include <bplg/cpu/exec/buffers.hpp>

namespace bplg::detail::cpu {

class BlockExecutor {
 public:
  // Its arguments must outlive it.
  BlockExecutor(const Sweep& sweep, const Lines& lines, const Schedule& schedule, const Buffers& buffers);

  // A block is `full` unless it is the short last one of its run. See Buffers::writes_early for
  // `stages_input`.
  void run(const Frame& frame, const ThreadTeam& team, bool full, bool stages_input) const {
    const CommandList& list = lists_[full][stages_input];
    if (team.threads == 1 && !list.empty()) return list.replay(frame);
    issue_calls(Caller(frame), team, full, stages_input);
  }

  Size table_bytes() const;

 private:
  void issue_calls(const Caller& caller, const ThreadTeam& team, bool full, bool stages_input) const;
  void gather(std::size_t number, const Place& from, const Block& block) const;
  void scatter(std::size_t number, const Place& to, const Block& block) const;

  const Chain& chain_;
  const Lines::Axis& inner_;
  const Schedule& schedule_;
  const Buffers& buffers_;
  std::size_t inputs_, results_end_;  // among the arrays
  CommandList lists_[2][2];
};

}  // namespace bplg::detail::cpu
