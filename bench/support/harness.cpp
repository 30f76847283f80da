#include "bench/support/harness.hpp"

#include <benchmark/benchmark.h>
#include <regex.h>

#include <chrono>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

#include "bench/support/report.hpp"

namespace bplg::bench {
namespace {

struct Case {
  std::function<Trial()> prepare;
  Result result;
  Trial trial = {};  // while its contest lasts
  int calls = 1;     // in one sample
  bool finished = false;
};

// Cases that take turns.
struct Contest {
  std::string name;
  std::vector<Case*> cases;
};

struct Settings {
  std::string machine, json;
  std::vector<std::string> filters;
  double seconds = 0.1;
  bool only_plan = false;
  bool only_model = false;
  std::size_t samples = 15;
  std::size_t shard = 0, shards = 1, skipped = 0;
};

struct Registry {
  Settings settings;
  std::multimap<Rank, void (*)()> adders;
  std::deque<Case> cases;
  std::set<std::string> names;
  std::vector<Contest> contests;  // those chosen
  bool checking = false;
  const Contest* current = nullptr;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

Report save_report() {
  const Settings& settings = registry().settings;
  Report report{settings.machine, {}, {}};
  for (const Contest& contest : registry().contests) {
    for (const Case* c : contest.cases) {
      if (c->finished) report.results.push_back(c->result);
      if (!c->finished) report.unfinished.push_back(c->result.name);
    }
  }
  if (!settings.json.empty()) write_json(settings.json, report);
  return report;
}

bool matches(const std::string& filter, const std::string& name) {
  regex_t pattern;  // <regex> would double the time to compile this file
  if (regcomp(&pattern, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    detail::fail("the filter ", filter, " is not a regular expression");
  const bool found = regexec(&pattern, name.c_str(), 0, nullptr, 0) == 0;
  regfree(&pattern);
  return found;
}

std::vector<Contest> chosen_contests(bool interleaved) {
  const std::vector<std::string>& filters = registry().settings.filters;
  std::vector<Contest> contests;
  for (Case& c : registry().cases) {
    std::string name = full_name(c.result.name);
    if (!std::all_of(filters.begin(), filters.end(), [&](const auto& each) { return matches(each, name); }))
      continue;
    if (interleaved) name.erase(name.rfind('/'));
    auto found =
        std::find_if(contests.begin(), contests.end(), [&](auto& each) { return each.name == name; });
    if (found == contests.end()) found = contests.insert(found, {name, {}});
    found->cases.push_back(&c);
  }
  if (contests.empty()) std::cerr << "no case matches the filter; names are family/type/shape/library\n";
  const Settings& settings = registry().settings;
  std::vector<Contest> own;
  for (std::size_t i = settings.shard + settings.skipped * settings.shards; i < contests.size();
       i += settings.shards)
    own.push_back(std::move(contests[i]));
  return own;
}

// What a case throws is its failure, and takes it out of the contest.
template <class Work>
void attempt(Case& c, const Work& work) {
  if (!c.result.failure.empty()) return;
  try {
    work();
  } catch (const std::exception& error) {
    c.result.failure = error.what();
    c.result.timing.samples.clear();
  }
}

void check(Case& c) {
  c.trial.run();
  const double error = c.trial.error();
  if (!(error <= c.trial.limit))
    detail::fail<Error>("wrong result: the error is ", error, ", and the limit ", c.trial.limit);
  c.result.error = error;
}

void leave() {
  if (registry().current == nullptr) return;
  for (Case* c : registry().current->cases) {
    c->trial = {};
    c->finished = true;
  }
  registry().current = nullptr;
}

// Google Benchmark enters a contest several times, and only the first prepares and checks its cases.
void enter(const Contest& contest) {
  if (registry().current == &contest) return;
  leave();
  registry().current = &contest;
  save_report();  // so that a run which is cut short keeps what it has
  for (Case* c : contest.cases) {
    attempt(*c, [c] {
      c->trial = c->prepare();
      c->result.bytes = c->trial.bytes;
      if (!registry().settings.only_plan && !modelling()) check(*c);
    });
  }
}

// One sample, after the other libraries have had the caches. Returns the seconds that it took.
double take_turn(Case& c, const Clock& clock) {
  constexpr double shortest_sample = 1e-3;  // far longer than reading the clock or waking a thread
  constexpr double cold_matters_below = 5e-3;
  const auto calls = [&c] {
    for (int i = 0; i < c.calls; ++i) c.trial.run();
  };
  const bool warms = !c.result.timing.samples.empty() && c.result.timing.samples.back() < cold_matters_below;
  const double warming = warms ? clock(c.trial.run) : 0;
  double seconds = clock(calls);
  while (c.result.timing.samples.empty() && seconds < shortest_sample) {
    c.calls *= 2;
    seconds = clock(calls);
  }
  c.result.timing.samples.push_back(seconds / c.calls);
  return warming + seconds;
}

// An iteration is a round, in which each case takes one sample.
void measure(benchmark::State& state, const Contest& contest, const Program& program) {
  enter(contest);
  const auto round = [&] {
    double seconds = 0;
    for (Case* c : contest.cases) {
      attempt(*c, [&] {
        seconds += program.interleaved ? take_turn(*c, program.clock)
                                       : c->result.timing.samples.emplace_back(program.clock(c->trial.run));
      });
    }
    return seconds;
  };
  const auto sound = [&] {
    return std::find_if(contest.cases.begin(), contest.cases.end(),
                        [](const Case* c) { return c->result.failure.empty(); });
  };
  const auto any_sound = [&] { return sound() != contest.cases.end(); };
  double last = 0;
  for ([[maybe_unused]] auto iteration : state) {
    last = round();
    state.SetIterationTime(last);
    if (!any_sound()) return state.SkipWithError(contest.cases.front()->result.failure.c_str());
  }
  // A median of five survives two disturbances, and a long sample averages them out.
  const std::size_t fewest_turns = last < 0.15 ? 5 : 3;
  while (program.interleaved && any_sound() && (*sound())->result.timing.samples.size() < fewest_turns)
    round();

  std::string label;
  for (const Case* c : contest.cases) label += "  " + c->result.name.library + ' ' + summary(c->result);
  state.SetLabel(label);
}

// All but the timing of work on the host, which is Google Benchmark's.
void run_each(const std::vector<Contest>& contests, const Program& program) {
  const Settings& settings = registry().settings;
  for (const Contest& contest : contests) {
    enter(contest);
    for (Case* c : contest.cases) {
      attempt(*c, [&] {
        if (settings.only_plan || checking()) return;
        if (modelling()) c->result.model = program.model(c->trial);
        if (!modelling()) c->result.timing = program.sample(c->trial, settings.samples);
      });
      std::cout << full_name(c->result.name) << ": " << summary(c->result) << std::endl;
      // After a fault every later case would fail too. This ends the run, and --skip can take it up again.
      if (program.wait) program.wait();
    }
  }
}

void time_all(const std::vector<Contest>& contests, const Program& program) {
  for (const Contest& contest : contests) {
    benchmark::RegisterBenchmark(contest.name.c_str(),
                                 [&](benchmark::State& state) { measure(state, contest, program); })
        ->UseManualTime()
        ->MinTime(registry().settings.seconds * static_cast<double>(contest.cases.size()))
        ->Unit(benchmark::kMicrosecond);
  }
  if (!contests.empty()) benchmark::RunSpecifiedBenchmarks();
}

constexpr const char* usage =
    "  --benchmark_filter=REGEX  take the cases whose family/type/shape/library matches; may be repeated\n"
    "  --check                   run each case once at a small size and check it; time nothing\n"
    "  --plan                    only plan each case, to gather FFTW's wisdom and compile kernels\n"
    "  --model                   on the simulator, model the time of bplg's cases at their real sizes\n"
    "  --shard=I/N               take every Nth case, from number I < N on\n"
    "  --skip=N                  leave out the first N of those\n"
    "  --samples=N               on a GPU, time N runs of each case (15)\n"
    "  --seconds=S               on the host, time each case for about this long (0.1; in bench_cpu 0.015)\n"
    "  --json=FILE               write each case's median time and its error\n"
    "and those of Google Benchmark\n";

std::size_t whole_number(const std::string& option, const std::string& value) {
  if (value.empty() || value.size() > 6 || value.find_first_not_of("0123456789") != std::string::npos)
    detail::fail(option, " needs a whole number, but got \"", value, "\"");
  return std::stoul(value);
}

// Returns the arguments that are left for Google Benchmark.
std::vector<char*> read_options(int argc, char** argv) {
  Settings& settings = registry().settings;
  std::vector<char*> rest = {argv[0]};
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::string option = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(option.size() + 1, argument.size()));
    if (option == "--help") std::cout << usage;
    if (option == "--benchmark_filter") {
      settings.filters.push_back(value);
    } else if (option == "--check") {
      registry().checking = true;
    } else if (option == "--plan") {
      settings.only_plan = true;
    } else if (option == "--model") {
      settings.only_model = true;
    } else if (option == "--shard") {
      std::istringstream numbers(value);
      char slash = 0;
      if (!(numbers >> settings.shard >> slash >> settings.shards) || settings.shard >= settings.shards)
        detail::fail("--shard needs a form such as 0/4, but got \"", value, "\"");
    } else if (option == "--skip") {
      settings.skipped = whole_number(option, value);
    } else if (option == "--samples") {
      settings.samples = whole_number(option, value);
    } else if (option == "--json") {
      settings.json = value;
    } else if (option == "--seconds") {
      settings.seconds = std::atof(value.c_str());
      if (!(settings.seconds > 0)) detail::fail("--seconds needs a positive number, but got \"", value, "\"");
    } else {
      rest.push_back(argv[i]);
    }
  }
  return rest;
}

int run(int argc, char** argv, const Program& program) {
  Settings& settings = registry().settings;
  settings.machine = program.machine;
  if (program.interleaved) settings.seconds = 0.015;  // there are over a thousand cases
  std::vector<char*> rest = read_options(argc, argv);
  int count = static_cast<int>(rest.size());
  benchmark::Initialize(&count, rest.data());
  if (benchmark::ReportUnrecognizedArguments(count, rest.data())) return 2;

  if (modelling()) {
    if (!program.model || checking())
      detail::fail("--model is for bench_gpu on the simulator, without --check");
    setenv("BPLG_SIM_SAMPLE", "1", 1);
    settings.filters.emplace_back("/bplg[^/]*$");
  } else if (!program.clock && !program.sample) {
    registry().checking = true;
  }

  for (const auto& [rank, add_all] : registry().adders) add_all();
  std::cout << program.machine << std::endl;
  const std::vector<Contest>& contests = registry().contests = chosen_contests(program.interleaved);
  if (checking() || settings.only_plan || !program.clock) {
    run_each(contests, program);
  } else {
    time_all(contests, program);
  }
  leave();

  const Report report = save_report();
  const auto is_sound = [](const Result& result) { return result.failure.empty(); };
  return !report.results.empty() && std::all_of(report.results.begin(), report.results.end(), is_sound) ? 0
                                                                                                        : 1;
}

}  // namespace

std::string shape_name(const Dims& shape) {
  std::string name;
  for (const Size length : shape) name += (name.empty() ? "" : "x") + std::to_string(length);
  return name;
}

void add(const Name& name, std::function<Trial()> prepare) {
  if (!registry().names.insert(full_name(name)).second) return;
  registry().cases.push_back({std::move(prepare), {}});
  registry().cases.back().result.name = name;
}

Cases::Cases(void (*add_all)(), Rank rank) { registry().adders.emplace(rank, add_all); }

bool checking() { return registry().checking; }

bool modelling() { return registry().settings.only_model; }

double host_clock(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int run_program(int argc, char** argv, const Program& program) {
  try {
    return run(argc, argv, program);
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace bplg::bench
