// Machines change speed from one moment to the next, so the clock never compares times
// taken apart: it runs the two plans by turns, and takes the median of the pairs' ratios.
#include <bplg/tune/judge.hpp>

#include <bplg/plan/program.hpp>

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

double warm_seconds(const Candidate& candidate, long repeats) {
  if (repeats > 1) candidate.seconds();  // brings its tables back into the cache
  return candidate.seconds(repeats) / static_cast<double>(repeats);
}

Verdict by_clock(const Backend& backend, const Candidate& challenger, const Candidate& holder,
                 bool thorough) {
  // A timing is long beside the clock's tick, or the wait for a stream, and short beside a time slice.
  const double least_seconds = backend.has_own_memory() ? 2e-3 : 3e-4;
  const auto repeats_for = [&](const Candidate& candidate) {
    long repeats = 1;
    while (warm_seconds(candidate, repeats) * static_cast<double>(repeats) < least_seconds) repeats *= 2;
    return repeats;
  };
  // Alike, unless one plan is so much the slower that this would waste the budget.
  long repeats[] = {repeats_for(challenger), repeats_for(holder)};
  const long more = std::max(repeats[0], repeats[1]);
  if (more <= 4 * std::min(repeats[0], repeats[1])) repeats[0] = repeats[1] = more;
  std::vector<double> times[2], ratios;
  while (ratios.size() < (thorough ? thorough_pairs : quick_pairs)) {
    for (const std::size_t turn : {ratios.size() % 2, 1 - ratios.size() % 2})
      times[turn].push_back(warm_seconds(turn == 0 ? challenger : holder, repeats[turn]));
    ratios.push_back(times[0].back() / times[1].back());
    if (ratios.size() == 2 && !thorough && std::min(ratios[0], ratios[1]) > 1.15) break;
  }
  Verdict verdict = verdict_of(ratios, thorough);
  verdict.figures = text(duration_text(median(times[0])), " against ", duration_text(median(times[1])));
  return verdict;
}

// A policy is worth an entry only if the model gives it a tenth over the default heuristic. The model does
// not know how long a thread waits for a spilled register, so a challenger that spills more cannot win.
Verdict by_simulator(const Backend& backend, Candidate& challenger, Candidate& holder, bool thorough) {
  const auto seconds = [&](Candidate& candidate) {
    if (candidate.modelled_seconds) return *candidate.modelled_seconds;
    const double before = backend.modelled_seconds().value();
    candidate.seconds();
    return candidate.modelled_seconds.emplace(backend.modelled_seconds().value() - before);
  };
  const double times[] = {seconds(challenger), seconds(holder)};
  const double ratio = times[0] / times[1];
  const bool spills = challenger.local_bytes > holder.local_bytes;
  return {ratio, !spills && ratio <= (thorough ? 1 / 1.1 : 0.98), ratio > 1.02,
          text("a modelled ", duration_text(times[0]), " against ", duration_text(times[1]),
               spills ? ", with spills" : "")};
}

// So crude a judge never calls a draw: the default heuristic keeps whatever it does not clearly lose.
Verdict by_estimate(const Workload& workload, const Candidate& challenger, const Candidate& holder) {
  const double ratio = challenger.estimate / holder.estimate;
  const bool wins = ratio < 0.98;
  return {ratio, wins, workload.guards_only ? ratio > 1 : !wins,
          text(std::setprecision(3), "a cost of ", challenger.estimate, " against ", holder.estimate)};
}

}  // namespace

struct Candidate::Stopwatch {
  std::shared_ptr<const Backend> backend;
  Stream stream = nullptr;
  long repeats = 1;
  double seconds = 0;

  void time(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < repeats; ++i) work();
    backend->synchronize(stream);
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
};

Candidate::Candidate(const BoundPlan& bound, const PlanningContext::Policies& policies, const Run& run)
    : run_(run), stopwatch_(std::make_shared<Stopwatch>()) {
  const Program& program = program_of(bound.plan);
  stopwatch_->backend = program.backend;
  stopwatch_->stream = run.stream;
  for (const Argument& argument : program.arguments) copies_ = copies_ || argument.copy_strides;
  PlanningContext context;
  context.policies = policies;
  if (copies_) context.around_launches = [watch = stopwatch_](const auto& launch) { watch->time(launch); };
  const Plan plan = replan(bound.plan, context);
  for (const PassInfo& pass : plan.passes()) local_bytes += pass.local_bytes;
  call_ = bound.bind(plan);
}

double Candidate::seconds(long repeats) const {
  stopwatch_->repeats = repeats;
  if (copies_) {
    call_(run_);
  } else {
    stopwatch_->time([this] { call_(run_); });
  }
  return stopwatch_->seconds;
}

Verdict Judge::compare(const Workload& workload, Candidate& challenger, Candidate& holder,
                       bool thorough) const {
  if (by == By::clock) return by_clock(backend, challenger, holder, thorough);
  if (by == By::simulator) return by_simulator(backend, challenger, holder, thorough);
  return by_estimate(workload, challenger, holder);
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

}  // namespace bplg::detail::tuner
