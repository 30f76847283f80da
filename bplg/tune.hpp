// The tuner. It searches the policies of each network in some plans, on their device, and merges the winners
// into a tuning file:
//
//   const auto plan = [&] { return bplg::plan_butterfly(op, in, out); };
//   bplg::tune("mine.json", {bplg::workload("rows", plan, in, out)});
//   bplg::use_config("mine.json");
//
// A model prunes and a clock decides; on the simulator its modelled time does. docs/tuning.md gives the
// method.
#pragma once

#include <bplg/plan/plan.hpp>
#include <bplg/runtime/config.hpp>

#include <functional>
#include <limits>

namespace bplg {

class Workload;

namespace detail {

// A workload's plan, and how to run any other plan for the same call on its arguments.
struct BoundPlan {
  using Call = std::function<void(const Run&)>;

  Plan plan;
  std::function<Call(const Plan&)> bind;
};

// Calls the workload's function. Refuses a Workload that did not come from bplg::workload.
BoundPlan plan_of(const Workload& workload);

template <class Argument>
void append_views(const Argument& argument, std::vector<InputView>& views) {
  if constexpr (std::is_base_of_v<InputView, Argument>) views.push_back(argument);
}

template <class... T>
void append_views(const Zip<T...>& zipped, std::vector<InputView>& views) {
  std::apply([&](const auto&... each) { (views.push_back(each), ...); }, zipped.views);
}

}  // namespace detail

// A call to make faster. `workload` makes one, and fills in its name and its arrays.
class Workload {
 public:
  std::string name;
  std::vector<InputView> inputs, outputs;

  // The CPU threads to run it with; 0 means those of TuneOptions::run.
  int threads = 0;

  // A candidate's outputs must be this close to the default heuristic's, as a relative L2 error. By default
  // integers must be equal, and other types within 50 roundings, or 4 for 16-bit floats.
  std::optional<double> tolerance;
  // If it is set, it must accept them too. It gets copies on the host, with the strides of `outputs`.
  std::function<bool(const std::vector<InputView>&)> check;
  // Its networks are not searched for its sake, but no winner may slow it down.
  bool guards_only = false;

 private:
  template <class MakePlan, class... Arguments>
  friend Workload workload(std::string name, MakePlan plan, const Arguments&... arguments);
  friend detail::BoundPlan detail::plan_of(const Workload& workload);

  std::function<detail::BoundPlan()> plan_;
};

// `plan()` returns a plan with no policy in its options. The tuner calls it once, lowers the result under
// each candidate policy, and runs that as plan(arguments..., run), which overwrites the outputs. The arrays
// hold typical data and do not overlap. Host arrays are copied to a GPU as in any call, but outside the
// timing.
template <class MakePlan, class... Arguments>
Workload workload(std::string name, MakePlan plan, const Arguments&... arguments) {
  static_assert(sizeof...(Arguments) > 0, "bplg: give the arrays that the plan runs on");
  Workload made;
  made.name = std::move(name);
  made.plan_ = [plan, arguments...] {
    auto held = plan();
    const auto bind = [held, arguments...](const Plan& other) -> detail::BoundPlan::Call {
      auto replaced = held;
      plan_within(replaced) = other;
      return [replaced, arguments...](const Run& run) { replaced(arguments..., run); };
    };
    return detail::BoundPlan{plan_within(held), bind};
  };
  std::size_t after = sizeof...(Arguments);
  constexpr std::size_t written =
      detail::written_arguments<std::decay_t<decltype(plan())>, sizeof...(Arguments)>;
  (detail::append_views(arguments, --after < written ? made.outputs : made.inputs), ...);
  return made;
}

struct TuneOptions {
  // For all the search. It is exceeded by the last candidate and by confirming a winner.
  double seconds = 60;
  // The most new policies to run for each network, besides those that tuning files have for it.
  int candidates = std::numeric_limits<int>::max();
  // Entries are for every device of this architecture or instruction set, not just for this model.
  bool any_device = false;
  // An instruction set to write modelled entries for, in place of measuring the processor's own.
  std::string model_for;
  Run run;  // of each plan; only its stream and threads count

  // Gets a line of text for each step.
  std::function<void(const std::string&)> progress;
  // Asked between candidates. Once it says yes, the leader so far is confirmed and saved, and tune returns.
  std::function<bool()> stop;
};

// What was found for one network.
struct Tuned {
  std::string network;    // its operator, type and length: "fft complex64 1024"
  std::string workload;   // the name of the first that has it
  Policy policy;          // empty if nothing beat the default heuristic
  double speedup = 1;     // over the default heuristic, on that workload
  bool measured = false;  // else the speedup is a model's
  bool written = false;   // the file's entry for it is new or has changed
  bool complete = false;  // else time ran out, or `stop` said so
  int candidates = 0;     // run, besides the default
  int wrong = 0;          // of those, dropped for their results
};

// The file is created if need be, and saved after each network. A file that could not be read or replaced is
// refused before the search. Its other entries, its notes and its comments stay as they are.
std::vector<Tuned> tune(const std::string& file, const std::vector<Workload>& workloads,
                        const TuneOptions& options = {});

}  // namespace bplg
