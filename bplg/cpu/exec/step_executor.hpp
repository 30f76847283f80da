// A step executor takes a block of lines through one step of a chain.
//
// Across lines (Policy::Lanes::batch) a lane is a line: the block's planes are contiguous from line to line,
// and filled up to whole packs with copies of the last line. Along lines (Policy::Lanes::line) lanes share
// one line, and planes are contiguous from element to element. Either way a plane's `tile` is its line
// stride.
#pragma once

#include <bplg/cpu/exec/command_list.hpp>

namespace bplg::detail::cpu {

// The threads that may share a block, and their scratch.
struct ThreadTeam {
  int threads = 1;
  Size stride = 0;

  Address scratch_of(int share) const { return {scratch_base, share * stride}; }
};

struct Block {
  Caller call;
  ThreadTeam team;
  Size lines, padded_lines;
  Size problem_step;  // from line to line
  const Place *from = nullptr, *to = nullptr, *beside = nullptr;
  Address states = {};  // aligned, unless the executor takes one line at a time
};

class StepExecutor {
 public:
  struct Needs {
    Size states = 0;               // bytes a line
    Size scratch = 0;              // bytes a thread
    Size tables = 0;               // bytes that it holds
    bool reads_first = false;      // it reads all of its input before it writes any output
    bool one_line = false;         // a block must have no more
    bool multithreaded = false;    // it can use several threads on a line
    bool inefficient = false;      // it is slower than lanes across lines would be
    bool lanes_are_lines = false;  // a lane is a line after all, so a block should have whole packs of them
  };

  // For `explain`: a pass over the line.
  struct Pass {
    std::vector<int> radices;  // from the shortest span up
    std::string detail;
  };

  StepExecutor() = default;
  StepExecutor(const StepExecutor&) = delete;
  StepExecutor& operator=(const StepExecutor&) = delete;
  virtual ~StepExecutor() = default;

  virtual void run(const Block& block) const = 0;

  Needs needs;
  std::vector<Pass> passes;  // likewise
};

// The step must outlive its executor. `adjacent_tiles` says that the lines of a block are neighbours in
// memory.
std::unique_ptr<StepExecutor> run_across(const Step& step, Isa isa, bool adjacent_tiles);

// Null if the step, or its policy, cannot run along lines with this instruction set.
std::unique_ptr<StepExecutor> run_butterfly_along(const Step& step, Isa isa);
std::unique_ptr<StepExecutor> run_nodes_along(const Step& step, Isa isa);
std::unique_ptr<StepExecutor> run_whole_lines(const Step& step, Isa isa);

// The places of a call, without an allocation.
struct Places {
  Place each[max_slots];  // NOLINT(cppcoreguidelines-pro-type-member-init): set as far as it is used
};

// Of the `count` nodes of a Map or a Route, those that reach past no end.
Range inner_nodes(const Step& step, Size count);

// Zeroes what a Map adds to the length of its lines.
void pad_with_zeros(const Step& step, const Block& block);

}  // namespace bplg::detail::cpu
