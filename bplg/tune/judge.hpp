// Which of two plans for a workload is the better: by a clock, by the simulator's counts, or by the model.
#pragma once

#include <bplg/tune.hpp>

#include <memory>

namespace bplg::detail::tuner {

// What the simulator counted for one run of a plan.
struct Counts {
  double cycles = 0;  // of one multiprocessor, by the model of counts.cpp
  int launches = 0;
  double data_bytes = 0, cached_bytes = 0;  // requested; the latter of tables and spills
  double instructions = 0, wavefronts = 0;  // of threads; of shared memory
  double conflicts = 1;                     // wavefronts over their ideal, in the launch with the most
  double registers = 0, local_bytes = 0;    // likewise the most
  double warps = 0;                         // resident, in the launch with the fewest
};

// A plan whose results have been checked.
struct Entrant {
  BoundPlan plan;
  double estimate = 0;
  std::optional<Counts> counts;  // kept by the judge
};

struct Verdict {
  double ratio = 1;                  // the challenger's cost over the holder's
  bool wins = false, loses = false;  // neither: too close to call
  std::string figures;               // for people: "41 us against 45 us"
};

class Judge {
 public:
  Judge() = default;
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;
  virtual ~Judge() = default;

  virtual bool measures() const { return false; }
  // A `thorough` verdict takes longer, and is all but never owed to noise.
  virtual Verdict compare(const Workload& workload, Entrant& challenger, Entrant& holder,
                          bool thorough) const = 0;
};

// Waits for the plan to finish.
void run_plan(const BoundPlan& plan, Device device, const Run& run, long repeats = 1);

std::unique_ptr<Judge> clock_judge(Device device, const Run& run);
std::unique_ptr<Judge> counts_judge(Device device, const Run& run);
std::unique_ptr<Judge> model_judge();

// The verdict of ratios from pairs of timings, each the challenger's over the holder's.
Verdict verdict_of(std::vector<double> ratios, bool thorough);

}  // namespace bplg::detail::tuner
