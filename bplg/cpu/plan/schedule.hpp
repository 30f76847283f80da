// How a chain will run: the instruction set, what lanes hold, and an executor for each step.
#pragma once

#include <bplg/cpu/exec/lines.hpp>
#include <bplg/cpu/exec/step_executor.hpp>

namespace bplg::detail::cpu {

struct Schedule {
  Isa isa = Isa::baseline;
  bool across = false;  // whether lanes hold lines
  int lanes = 1;        // the most that any step has
  Size block_lines = 1;
  std::vector<std::unique_ptr<StepExecutor>> executors;

  // About how often the loops of a full block tick a Lookahead.
  Size block_ticks(const Chain& chain) const;
};

// The most lanes that any step has with this set. Throws if some step was not built for it.
int lanes_of(const Chain& chain, Isa isa);

// Follows the steps' policies, and the default heuristic where they say nothing. It takes narrower packs than
// `widest`'s where the lines are too few and too short to fill those.
Schedule schedule(const Chain& chain, const Lines& lines, Isa widest);

}  // namespace bplg::detail::cpu
