// The simulator's model of the time that some work takes. Use it after BPLG_SKIP_WITHOUT_SIMULATOR().
#pragma once

#include <bplg/core/view.hpp>

#include <functional>
#include <vector>

namespace bplg::test {

// From its line of the simulator's report.
struct ModelledLaunch {
  Size blocks, local_bytes, issue_slots, load_rounds;
  int resident_warps;
  double seconds;
  std::string bound;
};

struct Modelled {
  std::vector<ModelledLaunch> launches;
  double seconds = 0;
  double ceiling = 0;    // the time of a plain copy of the arrays, over that
  Size issue_slots = 0;  // of all launches
  Size local_bytes = 0;  // the most that a thread of any launch has
};

std::ostream& operator<<(std::ostream& stream, const Modelled& modelled);

// `arrays` are the inputs and the outputs; one that is both is listed twice. `work` queues in the default
// stream. Of a grid of over `most_blocks` only a sample runs, which leaves no results; 0 runs every block.
Modelled model(const std::vector<InputView>& arrays, const std::function<void()>& work, Size most_blocks = 1);

}  // namespace bplg::test
