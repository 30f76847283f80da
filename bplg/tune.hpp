/// The tuner. It searches for the fastest policy of each network in some plans, and merges the winners into a
/// tuning file:
///
///   const auto plan = [&] { return bplg::plan_butterfly(op, in, out); };
///   bplg::tune("mine.json", {bplg::workload("rows", plan, in, out)});
///   bplg::use_config("mine.json");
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

/// A call to make faster. Make one with `workload`, and then set what you need.
class Workload {
 public:
  /// `workload` fills these in.
  std::string name;
  std::vector<InputView> inputs, outputs;

  /// The CPU threads to run it with; 0 means those of TuneOptions::run.
  int threads = 0;

  /// How far a candidate's outputs may be from those of the default policy, as a relative L2 error. By
  /// default it is 0 for integers, 3e-6 for float and 5.6e-15 for double, which is 50 times the unit
  /// roundoff. For 16-bit floats it is 4 times theirs.
  std::optional<double> tolerance;
  /// A further test that the outputs must pass. It gets copies on the host, with the strides of `outputs`.
  std::function<bool(const std::vector<InputView>&)> check;
  /// Do not tune this workload, but refuse any winner that slows it down.
  bool guards_only = false;

 private:
  template <class MakePlan, class... Arguments>
  friend Workload workload(std::string name, MakePlan plan, const Arguments&... arguments);
  friend detail::BoundPlan detail::plan_of(const Workload& workload);

  std::function<detail::BoundPlan()> plan_;
};

/// Describes a call. `plan` is a function that returns a plan with no policy in its options. The tuner calls
/// it once, and then remakes that plan under each candidate policy, so whatever an operator's `weight` reads
/// must last until `tune` returns.
///
/// Each candidate plan is run on `arguments`. The last argument is the output, or the last two for a
/// solve with a status array. Outputs are overwritten, and may not overlap the inputs, which should hold
/// typical data. Host arrays are copied to a GPU as in any call, but the copies are not timed.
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

/// The options of `tune`.
struct TuneOptions {
  /// The time for the whole search, shared evenly among the networks that are left. The last candidate and
  /// the confirmation of a winner run past it.
  double seconds = 60;
  /// The most new policies to run for each network, besides those that tuning files have for it.
  int candidates = std::numeric_limits<int>::max();
  /// Write entries for every device of this architecture or instruction set, not just for this product.
  bool any_device = false;
  /// An instruction set to write modelled entries for, instead of measuring the processor's own.
  std::string model_for;
  Run run;  ///< the stream or the threads to run with; its workspace is ignored

  /// Gets a line of text for each step.
  std::function<void(const std::string&)> progress;
  /// Called between candidates. If it returns true, the best policy so far is confirmed and saved, and `tune`
  /// returns.
  std::function<bool()> stop;
};

/// What the tuner found for one network.
struct Tuned {
  std::string network;    ///< its operator, type and length: "fft complex64 1024"
  std::string workload;   ///< the name of the first workload that uses it
  Policy policy;          ///< the winner; empty if nothing beat the default heuristic
  double speedup = 1;     ///< over the default heuristic, on that workload
  bool measured = false;  ///< false if the speedup is a model's
  bool written = false;   ///< the file's entry for it is new or has changed
  bool complete = false;  ///< false if time ran out, or `stop` ended the search
  int candidates = 0;     ///< the policies that ran, besides the default
  int wrong = 0;          ///< those of them that were dropped for wrong results
};

/// Runs the search. The file is created if need be, and saved after each network. Its other entries, notes
/// and comments stay as they are. A file that cannot be read or replaced is refused before the search.
std::vector<Tuned> tune(const std::string& file, const std::vector<Workload>& workloads,
                        const TuneOptions& options = {});

}  // namespace bplg
