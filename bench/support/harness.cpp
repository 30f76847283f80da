#include "bench/support/harness.hpp"

#include <benchmark/benchmark.h>
#include <regex.h>

#include <chrono>
#include <deque>
#include <iostream>

#include "bench/support/report.hpp"

namespace bplg::bench {
namespace {

struct Case {
  std::function<Trial()> prepare;
  Result result;
};

struct Settings {
  std::string machine, json, markdown, filter = ".";
  double seconds = 0.1;
};

struct Registry {
  Settings settings;
  std::vector<void (*)()> adders;
  std::deque<Case> cases;
  bool checking = false;
  const Case* current = nullptr;
  Trial trial;  // of the current case
};

Registry& registry() {
  static Registry instance;
  return instance;
}

Report save_report() {
  const Settings& settings = registry().settings;
  Report report{settings.machine, {}};
  for (const Case& c : registry().cases) {
    if (c.result.ran) report.results.push_back(c.result);
  }
  if (!settings.json.empty()) write_json(settings.json, report);
  if (!settings.markdown.empty()) write_markdown(settings.markdown, report);
  return report;
}

// Google Benchmark enters a case several times, and only the first prepares and checks it.
void enter(Case& c) {
  if (registry().current == &c) return;
  registry().current = &c;
  save_report();  // so that a run which is cut short keeps what it has
  Trial& trial = registry().trial = {};
  c.result.ran = true;
  try {
    trial = c.prepare();
    trial.run();
    c.result.bytes = trial.bytes;
    c.result.error = trial.error();
    if (!(c.result.error <= trial.limit)) {
      c.result.failure =
          detail::text("wrong result: the error is ", c.result.error, ", and the limit ", trial.limit);
    }
  } catch (const std::exception& error) {
    c.result.failure = error.what();
  }
}

void measure(benchmark::State& state, Case& c, const Clock& clock) {
  enter(c);
  if (!c.result.failure.empty()) return state.SkipWithError(c.result.failure.c_str());
  try {
    for ([[maybe_unused]] auto iteration : state) {
      c.result.samples.push_back(clock(registry().trial.run));
      state.SetIterationTime(c.result.samples.back());
    }
    if (c.result.bytes > 0) state.SetBytesProcessed(state.iterations() * c.result.bytes);
  } catch (const std::exception& error) {
    c.result.failure = error.what();
    c.result.samples.clear();
    state.SkipWithError(error.what());
  }
}

void check_all(const std::string& filter) {
  regex_t chosen;  // <regex> would double the time to compile this file
  if (regcomp(&chosen, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    detail::fail("the filter ", filter, " is not a regular expression");
  for (Case& c : registry().cases) {
    if (regexec(&chosen, full_name(c.result.name).c_str(), 0, nullptr, 0) != 0) continue;
    enter(c);
    std::cout << full_name(c.result.name) << ": " << (c.result.failure.empty() ? "right" : c.result.failure)
              << std::endl;
  }
  regfree(&chosen);
}

void time_all(const Clock& clock, double seconds) {
  for (Case& c : registry().cases) {
    benchmark::RegisterBenchmark(full_name(c.result.name).c_str(),
                                 [&](benchmark::State& state) { measure(state, c, clock); })
        ->UseManualTime()
        ->MinTime(seconds)
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}

constexpr const char* usage =
    "  --check          run each case once at a small size and check it; time nothing\n"
    "  --seconds=S      time each case for at least this long (0.1)\n"
    "  --json=FILE      write each case's median time and its error\n"
    "  --markdown=FILE  the same as a table\n"
    "and those of Google Benchmark, such as --benchmark_filter=REGEX\n";

int run(int argc, char** argv, const Program& program) {
  Settings& settings = registry().settings;
  settings.machine = program.machine;
  registry().checking = !program.clock;
  std::vector<char*> rest = {argv[0]};
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    const std::string option = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(option.size() + 1, argument.size()));
    if (option == "--help") std::cout << usage;
    if (option == "--benchmark_filter") settings.filter = value;
    if (option == "--check") {
      registry().checking = true;
    } else if (option == "--json") {
      settings.json = value;
    } else if (option == "--markdown") {
      settings.markdown = value;
    } else if (option == "--seconds") {
      settings.seconds = std::atof(value.c_str());
      if (!(settings.seconds > 0)) detail::fail("--seconds needs a positive number, but got \"", value, "\"");
    } else {
      rest.push_back(argv[i]);
    }
  }
  int count = static_cast<int>(rest.size());
  benchmark::Initialize(&count, rest.data());
  if (benchmark::ReportUnrecognizedArguments(count, rest.data())) return 2;

  for (const auto add_all : registry().adders) add_all();
  std::cout << program.machine << std::endl;
  if (checking()) {
    check_all(settings.filter);
  } else {
    time_all(program.clock, settings.seconds);
  }
  registry().trial = {};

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
  for (const Case& c : registry().cases) {
    if (full_name(c.result.name) == full_name(name)) return;
  }
  registry().cases.push_back({std::move(prepare), {}});
  registry().cases.back().result.name = name;
}

Cases::Cases(void (*add_all)()) { registry().adders.push_back(add_all); }

bool checking() { return registry().checking; }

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
