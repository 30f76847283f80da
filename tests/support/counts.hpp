// What the simulator counts while some work runs. Use it after BPLG_SKIP_WITHOUT_SIMULATOR().
//
// Traffic is the requested bytes of data and workspace over the minimum: one read of each input and one write
// of each output. Tables, which no launch writes and which hold none of the arrays, are left aside.
#pragma once

#include <bplg/core/view.hpp>

#include <functional>
#include <vector>

namespace bplg::test {

struct Counts {
  int launches = 0;
  double traffic = 0;               // of all launches together
  double worst_launch_traffic = 0;  // of the launch with the most
  double conflicts = 1;             // shared wavefronts over their ideal, in the launch with the most
  Size thread_instructions = 0;
  Size table_bytes = 0;     // requested
  Size local_bytes = 0;     // the most that a thread of any launch has
  int registers = 0;        // likewise
  int resident_warps = 0;   // on a multiprocessor, in the launch with the fewest
  int barriers = 0;         // that a block passes, in the launch with the most
  double global_width = 0;  // the mean bytes that a thread's access moves, of data and workspace
  double shared_width = 0;  // likewise; 0 if there are no accesses
  double exchanged = 0;     // the bytes that go into and out of shared memory, over the minimum traffic
};

std::ostream& operator<<(std::ostream& stream, const Counts& counts);

// `arrays` are the inputs and the outputs, on the device; one that is both is listed twice. `work` queues in
// the default stream.
Counts count_launches(const std::vector<InputView>& arrays, const std::function<void()>& work);

}  // namespace bplg::test
