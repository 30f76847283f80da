// Which of two plans for a workload is the better: by a clock, by the simulator's model of time, or by an
// estimate from their descriptions.
#pragma once

#include <bplg/tune.hpp>

#include <memory>

namespace bplg::detail::tuner {

// A plan whose results have been checked.
struct Entrant {
  BoundPlan plan;
  double estimate = 0;
  std::optional<double> modelled_seconds;  // kept by the simulator's judge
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
std::unique_ptr<Judge> simulator_judge(Device device, const Run& run);
std::unique_ptr<Judge> model_judge();

// The verdict of ratios from pairs of timings, each the challenger's over the holder's.
Verdict verdict_of(std::vector<double> ratios, bool thorough);

}  // namespace bplg::detail::tuner
