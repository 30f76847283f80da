// The harness of every benchmark program. A case is named family/type/shape/library, and cases that differ
// only in the library are compared. Each is run once and checked before it is timed; a wrong one gets no
// time.
//
//   const Cases cases([] { add({"scan", "float32", "4096x1024", "bplg"}, [] { return Trial{…}; }); });
#pragma once

#include <bplg/core/dims.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bplg::bench {

struct Name {
  std::string family, type, shape, library;
};

// "64x1024"
std::string shape_name(const Dims& shape);

// The functions own whatever they need. Only trials that take turns are alive together.
struct Trial {
  std::function<void()> run;           // on a GPU it only queues work, in the default stream
  std::function<double()> error;       // of the result of the first run
  double limit = 0;                    // of that error
  Size bytes = 0;                      // one read of each input and one write of each output
  std::function<void()> restore = {};  // on a GPU, queues what undoes a run that works in place
};

// `prepare` is called only if the case is chosen. A name that is already taken is ignored.
void add(const Name& name, std::function<Trial()> prepare);

// Cases run in this order, so that a run which is cut short loses what matters least.
enum class Rank { first, early, usual, last };

// At namespace scope: has `add_all` called once the command line is read.
struct Cases {
  explicit Cases(void (*add_all)(), Rank rank = Rank::usual);
};

// Whether this run only checks results, with --check or on the simulator. Cases should then be small.
bool checking();

// Whether this run only models time, with --model. Cases have their real sizes, but the simulator runs a
// sample of each launch's blocks, so results mean nothing and memory that nothing wrote reads as zeros.
bool modelling();

using Clock = std::function<double(const std::function<void()>&)>;

// The seconds that one call takes.
double host_clock(const std::function<void()>& run);

// In seconds. The median is reported, since a disturbance only adds time.
struct Timing {
  std::vector<double> samples;
  std::vector<double> calls;  // on a GPU, what each run took the host
};

// The simulator's times for a run, and for a plain copy of the trial's bytes.
struct Model {
  double seconds = 0, copy_seconds = 0;
};

struct Program {
  std::string machine;  // for the report
  Clock clock;          // for work on the host
  // Whether the libraries at one problem take turns, so that a drift in the machine's speed slows all alike.
  bool interleaved = false;

  // In place of a clock, a GPU has `sample` and the simulator `model`.
  std::function<Timing(const Trial&, std::size_t samples)> sample = {};
  std::function<Model(const Trial&)> model = {};
  // Waits for the device. It throws after a kernel's fault, which leaves the process no use of the GPU.
  std::function<void()> wait = {};
};

// Returns the exit status, which is not 0 if a case threw or was wrong.
int run_program(int argc, char** argv, const Program& program);

}  // namespace bplg::bench
