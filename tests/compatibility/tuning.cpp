// Frozen at release 0.1: the tuner, and a tuning file of format 1.
#include <unistd.h>

#include <bplg/algorithms/all.hpp>
#include <bplg/tune.hpp>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "checks.hpp"

namespace frozen {
namespace {

using ::bplg::view;
using Radices = std::vector<int>;

template <class T>
bplg::View<T> layout(const bplg::Dims& shape) {
  return view(static_cast<T*>(nullptr), shape);
}

// The first pass must have its policy from the file.
template <class Plan>
bool follows(const Plan& plan, const std::string& file, const Radices& radices = {}) {
  const bplg::PassInfo pass = plan.passes().at(0);
  return pass.source.find(file) != std::string::npos && (radices.empty() || pass.radices == radices);
}

void check_entries(const std::string& file) {
  bplg::use_config(file);
  const auto square = layout<std::complex<float>>({64, 64});
  bplg::Options columns;
  columns.axes = {0};
  CHECK(follows(bplg::plan_fft(square, square), file, {2, 4, 8}));
  CHECK(follows(bplg::plan_fft(square, square, columns), file, {8, 2, 4}));
  CHECK(follows(bplg::plan_dct(layout<float>({64, 128}), layout<float>({64, 128})), file, {2, 4, 8}));
  CHECK(follows(bplg::plan_fft(layout<Z>({1024}), layout<Z>({1024})), file));
  CHECK(follows(bplg::plan_wht(layout<float>({64, 16}), layout<float>({64, 16})), file, {2, 8}));
  CHECK(follows(bplg::plan_scan(layout<int>({64, 16}), layout<int>({64, 16})), file, {2, 2, 2, 2}));
  CHECK(follows(bplg::plan_solve_tridiagonal({1, 4, 1}, layout<double>({100}), layout<double>({100})), file));
  bplg::use_config("");
  CHECK(!follows(bplg::plan_fft(square, square), file));
}

std::string text_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void merge_into(const std::string& file) {
  std::vector<std::complex<float>> x(48), y(48);
  x[1] = 1;
  const auto plan = [&] { return bplg::plan_fft(view(x), view(y)); };
  bplg::Workload work = bplg::workload("impulse", plan, view(x), view(y));
  CHECK(work.name == "impulse" && work.inputs.at(0).data() == x.data() &&
        work.outputs.at(0).data() == y.data());
  CHECK(work.threads == 0 && !work.tolerance.has_value() && !work.check && !work.guards_only);
  int checks = 0, lines = 0;
  work.threads = 1, work.tolerance = 1e-5;
  work.check = [&](const std::vector<bplg::InputView>& outputs) { return ++checks, outputs.size() == 1; };

  bplg::TuneOptions options;
  CHECK(options.seconds == 60 && options.candidates > 1000000 && !options.any_device &&
        options.model_for.empty());
  CHECK(options.run.threads == 0 && !options.progress && !options.stop);
  options.seconds = 600, options.candidates = 1, options.any_device = true;
  options.progress = [&](const std::string& /*line*/) { ++lines; };
  options.stop = [] { return false; };
  const bplg::Tuned tuned = bplg::tune(file, {work}, options).at(0);
  CHECK(checks > 0 && lines > 0 && tuned.network == "fft complex64 48" && tuned.workload == "impulse");
  CHECK(tuned.written && tuned.measured && tuned.complete && tuned.speedup >= 1 && tuned.wrong == 0);
  CHECK(tuned.candidates < 100 && tuned.policy.radices != Radices{3});
  CHECK(throws<bplg::ArgumentError>([&] { bplg::tune(file, {}); }));
  bplg::use_config(file);
  CHECK(follows(plan(), file));
}

}  // namespace

void tuning(const char* stored_file) {
  check_entries(stored_file);
  const std::string stored = text_of(stored_file);
  const std::string copy = "merged_" + std::to_string(getpid()) + ".json";
  std::ofstream(copy) << stored;
  merge_into(copy);
  check_entries(copy);

  // All that the file had is still there, in order.
  const std::string merged = text_of(copy);
  std::istringstream lines(stored);
  std::size_t at = 0;
  for (std::string line; std::getline(lines, line);) at = merged.find(line, at);
  CHECK(at != std::string::npos && merged.size() > stored.size());
  std::remove(copy.c_str());
}

}  // namespace frozen
