// Which of two plans for a workload is the better: by a clock, by the simulator's model of time, or by an
// estimate from their descriptions.
#pragma once

#include <bplg/ir/backend.hpp>
#include <bplg/plan/context.hpp>
#include <bplg/tune.hpp>

namespace bplg::detail::tuner {

// A workload's plan under some policies, ready to run.
class Candidate {
 public:
  Candidate(const BoundPlan& bound, const PlanningContext::Policies& policies, const Run& run);

  // Runs it so many times, and waits for the end. The time leaves out any copies of host arrays.
  double seconds(long repeats = 1) const;

  double estimate = 0;
  std::size_t local_bytes = 0;             // over all its kernels
  std::optional<double> modelled_seconds;  // kept by the simulator's judge

 private:
  struct Stopwatch;

  BoundPlan::Call call_;
  Run run_;
  std::shared_ptr<Stopwatch> stopwatch_;
  bool copies_ = false;
};

struct Verdict {
  double ratio = 1;                  // the challenger's cost over the holder's
  bool wins = false, loses = false;  // neither: too close to call
  std::string figures;               // for people: "41 us against 45 us"
};

struct Judge {
  enum class By { clock, simulator, estimate };

  By by;
  const Backend& backend;

  bool measures() const { return by == By::clock; }
  // A `thorough` verdict takes longer, and is all but never owed to noise.
  Verdict compare(const Workload& workload, Candidate& challenger, Candidate& holder, bool thorough) const;
};

// The verdict of ratios from pairs of timings, each the challenger's over the holder's.
Verdict verdict_of(std::vector<double> ratios, bool thorough);

}  // namespace bplg::detail::tuner
