// The passage of one block of lines through a whole chain, while it is in cache: its arrays are gathered if
// they do not lie as the loops need them, each runner takes its step, and the results are scattered.
#pragma once

#include <bplg/cpu/exec/buffers.hpp>

namespace bplg::detail::cpu {

class Passage {
 public:
  // Its arguments must outlive it.
  Passage(const Sweep& sweep, const Lines& lines, const Schedule& schedule, const Buffers& buffers);

  // A block is `full` unless it is the short last one of its run. See Buffers::writes_early for
  // `stages_input`.
  void run(const Frame& frame, const Crew& crew, bool full, bool stages_input) const {
    const Script& script = scripts_[full][stages_input];
    if (crew.threads == 1 && !script.empty()) return script.replay(frame);
    take(Caller(frame), crew, full, stages_input);
  }

  Size table_bytes() const;

 private:
  void take(const Caller& caller, const Crew& crew, bool full, bool stages_input) const;
  void gather(std::size_t number, const Place& from, const Block& block) const;
  void scatter(std::size_t number, const Place& to, const Block& block) const;

  const Chain& chain_;
  const Lines::Axis& inner_;
  const Schedule& schedule_;
  const Buffers& buffers_;
  std::size_t inputs_, results_end_;  // among the arrays
  Script scripts_[2][2];
};

}  // namespace bplg::detail::cpu
