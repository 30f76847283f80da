// What launches leave in L2 for those that follow them with no wait between. A sampled launch does not know
// its every sector, so this goes by ranges of addresses, and takes the worst order within a launch: a range
// stays only if L2 holds all that was touched from the start of the launch that last used it to the end of
// this one.
#pragma once

#include <vector>

#include "machine/counts.hpp"

namespace sim {

class KeptInL2 {
 public:
  // The counts of the next launch, less the traffic to DRAM that it is spared. `waits` is how often the host
  // has waited: L2 is empty after each, so that every call starts as cold as the copy that it is compared
  // with.
  Counts spare(Counts counts, uint64_t l2_bytes, uint64_t waits);

 private:
  struct Range {
    uint64_t begin, end;
    bool dirty;    // Its write to DRAM has been counted, and is yet to happen.
    uint64_t age;  // The bytes touched since the start of the last launch that used it.
  };

  std::vector<Range> ranges_;
  uint64_t waits_ = 0;
};

}  // namespace sim
