// Checks the workloads and the file, finds the networks, shares out the time, and saves what each search
// finds.
#include <bplg/tune.hpp>

#include <bplg/plan/devices.hpp>
#include <bplg/plan/overlap.hpp>
#include <bplg/tune/search.hpp>
#include <bplg/tune/tuning_file.hpp>

#include <iomanip>

namespace bplg::detail::tuner {
namespace {

void check_arrays(const Workload& workload) {
  if (workload.outputs.empty())
    fail("a workload must come from bplg::workload, with its output as the last argument");
  for (const InputView& output : workload.outputs) {
    if (output.rank() == 0)
      fail("the output of ", workload.name, " has no axes; to tune it, give it one of length 1");
    if (output.size() == 0 || output.data() == nullptr)
      fail("the output of ", workload.name,
           " is empty or a null pointer, but the tuner must run it; give it arrays");
    for (const InputView& input : workload.inputs) {
      if (input.data() != nullptr && may_overlap(input, output))
        fail(workload.name,
             " works in place, so each run would change its input; give it an output of its own");
    }
  }
}

std::vector<Planned> plan_all(const std::vector<Workload>& workloads, const TuneOptions& options) {
  if (workloads.empty()) fail("tune needs at least one workload");
  if (!(options.seconds > 0)) fail("the tuner's seconds must be more than 0, but are ", options.seconds);
  if (options.candidates < 0)
    fail("the tuner's candidates must not be negative, but are ", options.candidates);
  std::vector<Planned> all;
  for (const Workload& workload : workloads) {
    check_arrays(workload);
    all.push_back({workload, plan_of(workload)});
    if (all.back().bound.plan.device() != all.front().bound.plan.device())
      fail(workload.name, " and ", workloads.front().name,
           " run on different devices; tune each device by itself");
  }
  return all;
}

Setting setting_for(Device device, const TuneOptions& options) {
  const std::shared_ptr<const Backend> backend = backend_for(device, options.model_for);
  backend->synchronize(options.run.stream);  // so that no earlier work is timed
  const Judge::By by = !options.model_for.empty()    ? Judge::By::estimate
                       : backend->modelled_seconds() ? Judge::By::simulator
                                                     : Judge::By::clock;
  return {options, backend, {by, *backend}, {}};
}

// A network with the workloads that have it, the one that decides first.
struct Job {
  Tunable network;
  std::vector<const Planned*> workloads;
};

class Tuner {
 public:
  Tuner(const std::string& file, const std::vector<Workload>& workloads, const TuneOptions& options)
      : deadline_(std::chrono::steady_clock::now() + std::chrono::duration<double>(options.seconds)),
        workloads_(plan_all(workloads, options)),
        setting_(setting_for(workloads_.front().bound.plan.device(), options)),
        names_(setting_.backend->names()) {
    if (!parse_target(names_.target))
      fail("a tuning file has no entries for ", names_.target, "; unset BPLG_ISA");
    if (options.any_device || !setting_.judge.measures() || names_.device == "unknown") names_.device.clear();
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
                          job.workloads.front()->workload.name, " on ", names_.target));
        tuned = tune(job, now + (deadline_ - now) / static_cast<double>(jobs_.size()));
      }
      tuned.network = label;
      tuned.workload = job.workloads.front()->workload.name;
      tuned.measured = setting_.judge.measures();
      all.push_back(tuned);
      setting_.settled[label] = tuned.policy;
      jobs_.erase(jobs_.begin());
    }
    return all;
  }

 private:
  void find_jobs() {
    for (const bool guards : {false, true}) {
      for (const Planned& planned : workloads_) {
        if (planned.workload.guards_only != guards) continue;
        for (const Tunable& network : dry_run(planned.bound.plan, {}, setting_.options.model_for).networks)
          add_job(network, planned);
      }
    }
  }

  void add_job(const Tunable& network, const Planned& planned) {
    for (Job& job : jobs_) {
      if (job.network.key == network.key) return job.workloads.push_back(&planned);
    }
    // A network on segments of a line has one key for lines of every length, and no policy suits them all.
    const bool partial = network.step != nullptr && network.step->is_butterfly() &&
                         network.step->segment != network.step->input_length;
    if (!planned.workload.guards_only && !partial) jobs_.push_back({network, {&planned}});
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
    entry.origin = setting_.judge.measures() ? "measured" : "modelled";
    entry.policy = found.tuned.policy;
    entry.note =
        found.displaces_now
            ? text(note_mark,
                   "keeps the default heuristic against the policy that would apply: ", found.figures)
            : text(note_mark, std::fixed, std::setprecision(2), found.tuned.speedup,
                   "x the default heuristic on ", job.workloads.front()->workload.name, ": ", found.figures);
    found.tuned.written = merge_entry(file_.front().name, entry);
    if (!found.tuned.written)
      setting_.say("  the file's measured entry stays, since this one is only modelled");
    return found.tuned;
  }

  Moment deadline_;
  const std::vector<Planned> workloads_;
  Setting setting_;
  TargetNames names_;  // for the entries
  ConfigFiles file_;   // the one file, as it was at the start
  std::vector<Job> jobs_;
};

}  // namespace
}  // namespace bplg::detail::tuner

bplg::detail::BoundPlan bplg::detail::plan_of(const Workload& workload) {
  if (!workload.plan_) fail("a workload must come from bplg::workload");
  return workload.plan_();
}

std::vector<bplg::Tuned> bplg::tune(const std::string& file, const std::vector<Workload>& workloads,
                                    const TuneOptions& options) {
  return detail::tuner::Tuner(file, workloads, options).run();
}
