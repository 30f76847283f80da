#include "fftw/plans.hpp"

#include <bplg/plan/program.hpp>
#include <bplg/plan/threads.hpp>

#include <cmath>
#include <cstdio>
#include <cstring>

#include "c/handles.hpp"
#include "fftw/realign.hpp"
#include "fftw/translate.hpp"

namespace bplg::fftw {
namespace {

using detail::fail;

class FftwPlan {
 public:
  FftwPlan(Problem asked, int threads)
      : problem(std::move(asked)),
        plan(library_plan(problem)),
        program_(detail::program_of(plan)),
        arrays_(arrays_of(problem.family)),
        misalignment_(size_of(problem.real) - 1),
        run_{nullptr, {}, threads} {}

  FftwPlan(const FftwPlan& other) : FftwPlan(other.problem, other.run_.threads) {}
  FftwPlan& operator=(const FftwPlan&) = delete;

  void run(const Addresses& arrays) const {
    std::uintptr_t bits = 0;
    for (const void* array : arrays) bits |= reinterpret_cast<std::uintptr_t>(array);
    if ((bits & misalignment_) != 0) {
      run_realigned(program_, arrays, run_);
    } else if (!program_.try_run_at(arrays.data(), arrays_, run_)) {
      run_staged(arrays);
    }
  }

  std::string describe() const {
    return run_.threads > 1 ? detail::text(problem.describe(), ", on ", run_.threads, " threads")
                            : problem.describe();
  }

  const Problem problem;
  const Plan plan;

 private:
  // The arrays of the planner do not say whether this is needed: they may be null, or give way to new ones.
  [[gnu::noinline]] void run_staged(const Addresses& arrays) const {
    std::shared_ptr<const StagedPlan> staged = std::atomic_load(&staged_);
    if (!staged) std::atomic_store(&staged_, staged = std::make_shared<const StagedPlan>(problem));
    staged->run(arrays, run_);
  }

  const detail::Program& program_;
  const int arrays_;
  const std::uintptr_t misalignment_;
  const Run run_;
  mutable std::shared_ptr<const StagedPlan> staged_;
};

detail::Handles<FftwPlan> live_plans;
std::atomic<int> threads_by_precision[2];

std::atomic<int>& chosen_threads(ElementType real) {
  return threads_by_precision[detail::is_double(real) ? 1 : 0];
}

void report(const char* what, const char* why) { std::fprintf(stderr, "bplg_fftw: %s: %s\n", what, why); }

[[noreturn, gnu::noinline]] void refuse_handle(Handle plan) {
  fail(plan == nullptr ? "the plan is null" : "the plan was destroyed, or is not one of this library's");
}

const FftwPlan& find_plan(Handle plan) {
  const FftwPlan* const found = live_plans.find(plan);
  if (found == nullptr) refuse_handle(plan);
  return *found;
}

// Gives a zero if the action fails.
template <class Action>
auto reporting(const char* what, Action action) noexcept {
  try {
    return action();
  } catch (const std::exception& error) {
    report(what, error.what());
    return decltype(action())();
  }
}

// A sound call that cannot be finished, for lack of memory say, ends the program as it does in FFTW. The
// caller would otherwise take what is in the output for a result.
template <class Action>
void executing(Action action) noexcept {
  try {
    action();
  } catch (const ArgumentError& error) {
    report("nothing was executed", error.what());
  } catch (const std::exception& error) {
    report("a transform failed", error.what());
    std::abort();
  }
}

bool logs_plans() {
  const char* const value = std::getenv("BPLG_FFTW_LOG");
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

}  // namespace

Handle make_plan(const std::function<Problem()>& ask) noexcept {
  return reporting("no plan was made", [&] {
    Problem problem = ask();
    const int count = threads(problem.real);
    auto plan = std::make_unique<FftwPlan>(std::move(problem), count);
    if (logs_plans()) report("planned", plan->describe().c_str());
    return live_plans.add(std::move(plan));
  });
}

Handle copy_plan(Handle plan) noexcept {
  if (plan == nullptr) return nullptr;
  return reporting("no plan was copied",
                   [&] { return live_plans.add(std::make_unique<FftwPlan>(find_plan(plan))); });
}

void destroy_plan(Handle plan) noexcept {
  reporting("no plan was destroyed", [&] {
    if (plan != nullptr && !live_plans.remove(plan)) refuse_handle(plan);
  });
}

void execute(Handle plan) noexcept {
  executing([&] {
    const FftwPlan& found = find_plan(plan);
    found.run(found.problem.arrays);
  });
}

void execute(Handle plan, ElementType real, Family family, const Addresses& arrays) noexcept {
  executing([&] {
    const FftwPlan& found = find_plan(plan);
    if (found.problem.family != family || found.problem.real != real) {
      fail("execute_", name_of(family), " in ", bplg::name_of(real), " was given a plan of ",
           found.problem.describe());
    }
    found.run(arrays);
  });
}

void set_threads(ElementType real, int threads) noexcept {
  chosen_threads(real) = std::min(threads, detail::most_threads);
}

int threads(ElementType real) noexcept {
  if (const int chosen = chosen_threads(real); chosen != 0) return chosen;
  return std::max(reporting("one thread will be used", detail::default_threads), 1);
}

char* describe(Handle plan) noexcept {
  return reporting("no plan was printed", [&] {
    const FftwPlan& found = find_plan(plan);
    return strdup(detail::text("bplg: ", found.describe(), '\n', found.plan.explain()).c_str());
  });
}

Operations count_operations(Handle plan) noexcept {
  return reporting("no operations were counted", [&] {
    const Problem& problem = find_plan(plan).problem;
    double points = 1;
    for (const IoDim<Size>& dimension : problem.transformed) points *= static_cast<double>(dimension.n);
    double work = points * std::log2(points);
    for (const IoDim<Size>& loop : problem.loops) work *= static_cast<double>(loop.n);
    if (problem.family != Family::dft && problem.family != Family::split_dft) work /= 2;
    return Operations{3 * work, 2 * work};
  });
}

}  // namespace bplg::fftw
