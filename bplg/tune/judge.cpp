// Machines change speed from one moment to the next, so the clock never compares times
// taken apart: it runs the two plans by turns, and takes the median of the pairs' ratios.
#include <bplg/tune/judge.hpp>

#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <algorithm>
#include <chrono>
#include <iomanip>

namespace bplg::detail::tuner {
namespace {

constexpr std::size_t quick_pairs = 5;
constexpr std::size_t thorough_pairs = 21;

double median(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

std::string duration_text(double seconds) {
  const bool long_run = seconds >= 1e-3;
  return text(std::setprecision(4), seconds * (long_run ? 1e3 : 1e6), long_run ? " ms" : " us");
}

class ClockJudge final : public Judge {
 public:
  ClockJudge(Device device, const Run& run) : device_(device), run_(run) {}

  bool measures() const override { return true; }

  Verdict compare(const Workload& /*workload*/, Entrant& challenger, Entrant& holder,
                  bool thorough) const override {
    // Alike, unless one plan is so much the slower that this would waste the budget.
    long repeats[] = {repeats_for(challenger), repeats_for(holder)};
    const long more = std::max(repeats[0], repeats[1]);
    if (more <= 4 * std::min(repeats[0], repeats[1])) repeats[0] = repeats[1] = more;
    std::vector<double> times[2], ratios;
    while (ratios.size() < (thorough ? thorough_pairs : quick_pairs)) {
      for (const std::size_t turn : {ratios.size() % 2, 1 - ratios.size() % 2})
        times[turn].push_back(seconds(turn == 0 ? challenger : holder, repeats[turn]));
      ratios.push_back(times[0].back() / times[1].back());
      if (ratios.size() == 2 && !thorough && std::min(ratios[0], ratios[1]) > 1.15) break;
    }
    Verdict verdict = verdict_of(ratios, thorough);
    verdict.figures = text(duration_text(median(times[0])), " against ", duration_text(median(times[1])));
    return verdict;
  }

 private:
  // A timing is long beside the clock's tick, or on a GPU the wait for the stream, and short beside a time
  // slice.
  long repeats_for(const Entrant& entrant) const {
    const double least_seconds = device_.is_cpu() ? 3e-4 : 2e-3;
    long repeats = 1;
    while (seconds(entrant, repeats) * static_cast<double>(repeats) < least_seconds) repeats *= 2;
    return repeats;
  }

  double seconds(const Entrant& entrant, long repeats) const {
    if (repeats > 1) run_plan(entrant.plan, device_, run_);  // brings its tables back into the cache
    const auto start = std::chrono::steady_clock::now();
    run_plan(entrant.plan, device_, run_, repeats);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(repeats);
  }

  Device device_;
  Run run_;
};

// A simulated batch is small, so it is judged as a part of one that fills the GPU. A policy is worth an entry
// only if the model gives it a tenth over the rule.
class SimulatorJudge final : public Judge {
 public:
  SimulatorJudge(Device device, const Run& run) : device_(device), run_(run) {}

  Verdict compare(const Workload& /*workload*/, Entrant& challenger, Entrant& holder,
                  bool thorough) const override {
    const double times[] = {seconds(challenger), seconds(holder)};
    const double ratio = times[0] / times[1];
    return {ratio, ratio <= (thorough ? 1 / 1.1 : 0.98), ratio > 1.02,
            text("a modelled ", duration_text(times[0]), " against ", duration_text(times[1]))};
  }

 private:
  double seconds(Entrant& entrant) const {
    if (entrant.modelled_seconds) return *entrant.modelled_seconds;
    synchronize(device_.index(), run_.stream);
    const double before = modelled_seconds(true).value();
    run_plan(entrant.plan, device_, run_);
    return entrant.modelled_seconds.emplace(modelled_seconds(true).value() - before);
  }

  Device device_;
  Run run_;
};

// So crude a judge never calls a draw: the rule keeps whatever it does not clearly lose.
class ModelJudge final : public Judge {
 public:
  Verdict compare(const Workload& workload, Entrant& challenger, Entrant& holder,
                  bool /*thorough*/) const override {
    const double ratio = challenger.estimate / holder.estimate;
    const bool wins = ratio < 0.98;
    return {ratio, wins, workload.guards_only ? ratio > 1 : !wins,
            text(std::setprecision(3), "a cost of ", challenger.estimate, " against ", holder.estimate)};
  }
};

}  // namespace

void run_plan(const BoundPlan& plan, Device device, const Run& run, long repeats) {
  for (long i = 0; i < repeats; ++i) plan.run(run);
  if (device.is_cuda()) synchronize(device.index(), run.stream);
}

Verdict verdict_of(std::vector<double> ratios, bool thorough) {
  Verdict verdict;
  verdict.ratio = median(ratios);
  // Of two equal plans, one takes 17 of 21 pairs once in 280 times.
  const auto faster =
      static_cast<std::size_t>(std::lower_bound(ratios.begin(), ratios.end(), 1.0) - ratios.begin());
  verdict.wins = thorough ? verdict.ratio <= 0.97 && 5 * faster >= 4 * ratios.size() : verdict.ratio <= 0.98;
  verdict.loses = verdict.ratio > (thorough ? 1.03 : 1.05);
  return verdict;
}

std::unique_ptr<Judge> clock_judge(Device device, const Run& run) {
  return std::make_unique<ClockJudge>(device, run);
}

std::unique_ptr<Judge> simulator_judge(Device device, const Run& run) {
  return std::make_unique<SimulatorJudge>(device, run);
}

std::unique_ptr<Judge> model_judge() { return std::make_unique<ModelJudge>(); }

}  // namespace bplg::detail::tuner
