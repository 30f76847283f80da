// Checks the workloads and the file, finds the networks, shares out the time, and saves what each search
// finds.
#include <bplg/tune.hpp>

#include <bplg/plan/overlap.hpp>
#include <bplg/plan/policies.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/tune/search.hpp>
#include <bplg/tune/tuning_file.hpp>

#include <iomanip>
#include <set>

namespace bplg::detail::tuner {
namespace {

// Plans it once, to see that the trial reaches the plan that is returned and no other.
Device planned_device(const Workload& workload) {
  const Trial::Policies none;
  const Trial trial(none, true);
  const auto refuse_if = [&](bool misled) {
    if (!misled) return;
    clear_caches();  // a direct call may have left the trial's plan there
    fail("the function that plans ", workload.name,
         " must make one plan and return it, and neither run nor keep any; do other work before it");
  };
  std::optional<Device> device;
  try {
    const BoundPlan plan = plan_of(workload);
    if (const auto program = trial.program().lock()) device = program->device;
    for (const PassInfo& pass : plan.passes()) {
      if (pass.source == "the caller")
        fail(workload.name, " has a policy in its options; leave it to the tuner");
    }
  } catch (...) {
    refuse_if(!trial.program().expired());
    throw;
  }
  refuse_if(!device || !trial.program().expired());
  return device.value_or(Device());
}

Device check_workload(const Workload& workload) {
  if (workload.outputs.empty())
    fail("a workload must come from bplg::workload, with its output as the last argument");
  const Device device = planned_device(workload);
  for (const InputView& output : workload.outputs) {
    if (output.size() == 0 || output.rank() == 0 || output.data() == nullptr)
      fail("the output of ", workload.name,
           " is empty or a null pointer, but the tuner must run it; give it arrays");
    if (output.device().is_cpu() && device.is_cuda())
      fail(workload.name, " has host arrays, whose copies would hide the kernels' time; put them on the GPU");
    for (const InputView& input : workload.inputs) {
      if (input.data() != nullptr && may_overlap(input, output))
        fail(workload.name,
             " works in place, so each run would change its input; give it an output of its own");
    }
  }
  return device;
}

std::optional<cpu::Isa> isa_to_model(const std::string& name, Device device) {
  if (name.empty()) return std::nullopt;
  if (device.is_cuda())
    fail("only the CPU's plans can be modelled for ", name, "; to model a GPU, use the simulator");
  std::string known;
  for (const cpu::Isa isa : {cpu::Isa::baseline, cpu::Isa::avx2, cpu::Isa::avx512}) {
    if ((isa == cpu::Isa::avx2 && !cpu::has_wide_sets) || (isa == cpu::Isa::avx512 && !cpu::builds_avx512))
      continue;
    if (name == cpu::name_of(isa)) return isa;
    known += text(known.empty() ? "" : ", ", cpu::name_of(isa));
  }
  fail("there is no instruction set \"", name, "\" to model; use one of ", known);
}

Setting open_setting(const std::vector<Workload>& workloads, const TuneOptions& options) {
  if (workloads.empty()) fail("tune needs at least one workload");
  if (!(options.seconds > 0)) fail("the tuner's seconds must be more than 0, but are ", options.seconds);
  if (options.candidates < 0)
    fail("the tuner's candidates must not be negative, but are ", options.candidates);
  const Device device = check_workload(workloads.front());
  for (auto other = workloads.begin() + 1; other != workloads.end(); ++other) {
    if (check_workload(*other) != device)
      fail(other->name, " and ", workloads.front().name,
           " run on different devices; tune each device by itself");
  }
  const std::optional<cpu::Isa> isa = isa_to_model(options.model_for, device);
  const bool simulated = device.is_cuda() && gpu_info(device.index()).simulated;
  return {options,
          device,
          isa,
          isa         ? model_judge()
          : simulated ? simulator_judge(device, options.run)
                      : clock_judge(device, options.run),
          {}};
}

// A network with the workloads that have it, the one that decides first.
struct Job {
  Tunable network;
  std::vector<const Workload*> workloads;
};

class Tuner {
 public:
  Tuner(const std::string& file, const std::vector<Workload>& workloads, const TuneOptions& options)
      : deadline_(std::chrono::steady_clock::now() + std::chrono::duration<double>(options.seconds)),
        workloads_(workloads),
        setting_(open_setting(workloads, options)),
        names_(target_names(setting_.device)) {
    if (setting_.modelled_isa) names_ = {options.model_for, ""};
    if (!parse_target(names_.target))
      fail("a tuning file has no entries for ", names_.target, "; unset BPLG_ISA");
    if (options.any_device || !setting_.judge->measures() || names_.device == "unknown")
      names_.device.clear();
    find_jobs();
    file_.push_back({file, open_for_merging(file), true});
  }

  std::vector<Tuned> run() {
    std::vector<Tuned> all;
    while (!jobs_.empty()) {
      const Job job = jobs_.front();
      const std::string label = label_of(job.network.key);
      const Moment now = std::chrono::steady_clock::now();
      Tuned tuned;
      if (now < deadline_ && !setting_.is_stopped()) {
        setting_.say(text('[', all.size() + 1, '/', all.size() + jobs_.size(), "] ", label, ", in ",
                          job.workloads.front()->name, " on ", names_.target));
        tuned = tune(job, now + (deadline_ - now) / static_cast<double>(jobs_.size()));
      }
      tuned.network = label;
      tuned.workload = job.workloads.front()->name;
      tuned.measured = setting_.judge->measures();
      all.push_back(tuned);
      setting_.settled[label] = tuned.policy;
      jobs_.erase(jobs_.begin());
    }
    return all;
  }

 private:
  void find_jobs() {
    for (const bool guards : {false, true}) {
      for (const Workload& workload : workloads_) {
        if (workload.guards_only != guards) continue;
        for (const Tunable& network : sketch_of(workload, setting_.settled, setting_.modelled_isa).networks)
          add_job(network, workload);
      }
    }
  }

  void add_job(const Tunable& network, const Workload& workload) {
    const std::string label = label_of(network.key);
    for (Job& job : jobs_) {
      if (label_of(job.network.key) == label) return job.workloads.push_back(&workload);
    }
    // A network on segments of a line has one key for lines of every length, and no policy suits them all.
    const bool partial =
        network.step && network.step->is_butterfly() && network.step->segment != network.step->input_length;
    if (!workload.guards_only && !partial) jobs_.push_back({network, {&workload}});
  }

  // What any file has for this network on any device of the family, the newest target first.
  std::vector<Policy> seeds_for(const PolicyKey& key) const {
    std::multimap<int, Policy, std::greater<>> by_age;
    for (const ConfigFiles* files : {&file_, &shipped_configs()}) {
      for (const ConfigFile& file : *files) {
        for (const ConfigEntry& entry : file.entries) {
          const TuningTarget target = parse_target(entry.target).value();
          if (entry.name == key.name && entry.type == key.type && entry.length == key.length &&
              entry.strided.value_or(key.strided) == key.strided &&
              target.family == parse_target(names_.target)->family) {
            by_age.emplace(target.generation, entry.policy);
          }
        }
      }
    }
    std::vector<Policy> seeds;
    for (const auto& [generation, policy] : by_age) seeds.push_back(policy);
    return seeds;
  }

  Tuned tune(const Job& job, Moment deadline) {
    const PolicyKey& key = job.network.key;
    std::optional<FoundPolicy> in_force = best_entry(file_, key, names_.target, names_.device);
    if (!in_force) in_force = best_entry(shipped_configs(), key, names_.target, names_.device);
    const Policy now = in_force ? in_force->policy : Policy{};
    Finding found = search(setting_, job.network, job.workloads, now, seeds_for(key), deadline);
    if (to_json(found.tuned.policy) == "{}" && !found.displaces_now) return found.tuned;

    ConfigEntry entry;
    entry.target = names_.target;
    entry.device = names_.device;
    entry.name = key.name;
    entry.type = key.type;
    entry.length = key.length;
    entry.strided = key.strided;
    entry.origin = setting_.judge->measures() ? "measured" : "modelled";
    entry.policy = found.tuned.policy;
    entry.note = found.displaces_now
                     ? text(note_mark, "keeps the rule against the policy that would apply: ", found.figures)
                     : text(note_mark, std::fixed, std::setprecision(2), found.tuned.speedup,
                            "x the rule on ", job.workloads.front()->name, ": ", found.figures);
    found.tuned.written = merge_entry(file_.front().name, entry);
    if (!found.tuned.written)
      setting_.say("  the file's measured entry stays, since this one is only modelled");
    return found.tuned;
  }

  Moment deadline_;
  const std::vector<Workload>& workloads_;
  Setting setting_;
  TargetNames names_;  // for the entries
  ConfigFiles file_;   // the one file, as it was at the start
  std::vector<Job> jobs_;
};

}  // namespace
}  // namespace bplg::detail::tuner

bplg::detail::BoundPlan bplg::detail::plan_of(const Workload& workload) {
  if (!workload.plan_) fail("a workload must come from bplg::workload");
  BoundPlan bound = workload.plan_();
  if (workload.threads == 0) return bound;
  bound.run = [inner = bound.run, threads = workload.threads](const Run& run) {
    inner({run.stream, run.workspace, threads});
  };
  return bound;
}

std::vector<bplg::Tuned> bplg::tune(const std::string& file, const std::vector<Workload>& workloads,
                                    const TuneOptions& options) {
  return detail::tuner::Tuner(file, workloads, options).run();
}
