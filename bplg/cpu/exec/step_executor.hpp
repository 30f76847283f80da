// A step executor takes a block of lines through one step of a chain, and any neighbours fused with it.
//
// Across lines (Policy::Lanes::batch) a lane is a line: the block's planes are contiguous from line to line,
// and filled up to whole packs with copies of the last line. Along lines (Policy::Lanes::line) lanes share
// one line, and planes are contiguous from element to element. Either way a plane's `tile` is its line
// stride. Scalar loops, whose one lane is a line, can use either layout.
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
  Size problem_step;                                              // from line to line
  const Place *from = nullptr, *to = nullptr, *beside = nullptr;  // those beside, step after step
  Address states = {};  // aligned, unless the executor takes one line at a time
};

class StepExecutor {
 public:
  struct Needs {
    Size states = 0;               // bytes per line
    Size scratch = 0;              // bytes per thread
    Size tables = 0;               // bytes that it holds
    int idle_lanes = 0;            // in all stages but the last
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

  StepExecutor(const Step& step, const Loops& loops)
      : front(&step), back(&step), step_(step), loops_(loops), lanes_(loops.lanes) {}
  StepExecutor(const StepExecutor&) = delete;
  StepExecutor& operator=(const StepExecutor&) = delete;
  virtual ~StepExecutor() = default;

  virtual void run(const Block& block) const = 0;

  const Step& step() const { return step_; }
  Isa isa() const { return loops_.isa; }

  // The lanes of its widest loop that runs on a block of so many lines.
  virtual int lanes_used(Size /*lines*/) const { return lanes_; }

  const Step *front, *back;  // the first and the last of the steps that it runs
  Needs needs;
  std::vector<Pass> passes = {{}};  // from the shortest span up

 protected:
  const Step& step_;
  const Loops& loops_;
  const int lanes_;
};

// How a chain runs: the instruction set, what lanes hold, and the executors of its steps.
struct Schedule {
  Isa isa = Isa::baseline;
  bool across = false;  // whether lanes hold lines
  int lanes = 1;        // the most that any step has
  Size block_lines = 1;
  Size block_ticks = 0;          // about how often the loops of a full block tick a Lookahead
  std::string description = {};  // for `explain`
  std::vector<std::unique_ptr<StepExecutor>> executors = {};
};

// A segment as `parts` sub-problems of length `nodes`. Lanes hold sub-problems in the first pass, and nodes
// in the second.
struct LineSplit {
  Size nodes, parts;
  std::vector<int> first_radices, second_radices;
  bool transposed_last;  // the second pass is one stage of Role::transposed_last
};

// The steps next to a butterfly that could run inside it, or null.
struct FusableStep;
struct Neighbours {
  const FusableStep *before = nullptr, *after = nullptr;
};

// The executors. The step must outlive them. `adjacent_tiles` says that the lines of a block are neighbours
// in memory.
std::unique_ptr<StepExecutor> make_nodes(const Step& step, const Loops& loops, bool across);
std::unique_ptr<StepExecutor> make_stencil(const Step& step, const Loops& loops);
std::unique_ptr<StepExecutor> make_butterfly_across(const Step& step, const Loops& loops,
                                                    const std::vector<int>& radices, bool adjacent_tiles);
std::unique_ptr<StepExecutor> make_whole_lines(const Step& step, const Loops& loops);
std::unique_ptr<StepExecutor> make_split_line(const Step& step, const Loops& loops, LineSplit split,
                                              const Neighbours& neighbours);
std::unique_ptr<StepExecutor> make_segments(const Step& step, const Loops& loops,
                                            const std::vector<int>& radices);

// Those of the nodes whose ports lie in [0, length).
Range nodes_inside(Range nodes, const std::vector<PortAt>& ports, Size length);

// Two remarks for `explain`, of which either may be empty.
inline std::string listed(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : a + ", " + b;
}

// The places of a call, without an allocation.
struct Places {
  Place each[max_slots];  // NOLINT(cppcoreguidelines-pro-type-member-init): set as far as it is used
};

// The block as tiles of W lines.
class BlockCall : public Call {
 public:
  BlockCall(const Step& of, const Block& block, int width) : Call(of) {
    tiles = block.padded_lines / width;
    lanes = block.lines;
    problem = {0, block.problem_step, block.problem_step * width};
    from = in_tiles(block.from, of.cpu->inputs.size(), width, from_);
    to = in_tiles(block.to, of.cpu->outputs.size(), width, to_);
    beside = in_tiles(block.beside, of.beside.size(), width, beside_);
    states = block.states;
  }

 private:
  static const Place* in_tiles(const Place* lines, std::size_t count, int width, Places& places) {
    for (std::size_t i = 0; i < count; ++i)
      places.each[i] = {lines[i].data, lines[i].row, lines[i].tile * width};
    return places.each;
  }

  Places from_, to_, beside_;
};

}  // namespace bplg::detail::cpu
