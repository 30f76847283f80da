// What may win a search, and what may not. No verdict here rests on the library's speed: a rigged plan sleeps
// for many times its own run, or the judge is one that needs no clock.
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/tridiagonal.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/runtime/config/config_file.hpp>
#include <bplg/tune/search.hpp>
#include <bplg/tune/space.hpp>

#include <cstring>
#include <set>
#include <thread>

#include "tests/engine/operators/probes.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace bplg::test {
namespace {

using detail::text;
using detail::to_json;
using Word = std::uint32_t;

std::string schedule_of(const Plan& plan) {
  std::string all;
  for (const PassInfo& pass : plan.passes()) all += text(Dims(pass.radices), pass.schedule);
  return all;
}

// Runs a plan as `rig` says, which is told whether its schedule is the default heuristic's.
struct Rigged : Plan {
  using Rig = std::function<void(bool is_default, const std::function<void()>& run)>;

  void operator()(const InputView& in, const OutputView& out, const Run& run) const {
    rig(schedule_of(*this) == usual, [&] { Plan::operator()(in, out, run); });
  }

  std::string usual;
  Rig rig;
};

Rigged::Rig slow(bool the_default) {
  return [=](bool is_default, const std::function<void()>& run) {
    run();
    if (is_default == the_default) std::this_thread::sleep_for(std::chrono::milliseconds(3));
  };
}

class Tuner : public testing::Test {
 protected:
  Tuner() { options.candidates = 3; }
  void TearDown() override { use_config(""); }

  // A user's pipeline, whose one network is "probe uint32 256".
  Plan plan_probe(const Options& given = {}) const {
    return plan_butterfly(pipeline().then(user::Probe<Merge<Halves>>{}), in.as<Word>(), out.as<Word>(),
                          given);
  }

  Workload rigged(const Rigged::Rig& rig) const {
    const auto plan = [this, rig] { return Rigged{plan_probe(), schedule_of(plan_probe()), rig}; };
    return workload("rigged", plan, in, out);
  }

  static Workload fft_of(const Array& x, const Array& y) {
    return workload(
        "fft", [=] { return plan_fft(x, y); }, x, y);
  }

  static Workload fft_of(const Dims& shape, Device device = {}) {
    return fft_of(random_array(ElementType::complex64, shape, 1, device),
                  Array(ElementType::complex64, shape, device));
  }

  void write_entry(const std::string& target, const std::string& network, const std::string& policy) const {
    write_file(path, text(R"({"version": 1, "entries": [{"target": ")", target, "\", ", network,
                          R"(, "policy": )", policy, "}]}"));
  }

  std::vector<detail::ConfigEntry> entries() const { return detail::parse_config(read_file(path), path); }

  const Array in = random_array(ElementType::uint32, {16, 256}, 1);
  const Array out{ElementType::uint32, {16, 256}};
  TemporaryFolder folder;
  const std::string path = folder / "mine.json";
  TuneOptions options;
};

TEST_F(Tuner, AFasterPolicyForAUsersOperatorIsSavedAsMeasuredAndThenUsed) {
  const std::string usual = schedule_of(plan_probe());
  std::string progress;
  options.progress = [&](const std::string& line) { progress += line; };
  const std::vector<Tuned> all = tune(path, {rigged(slow(true))}, options);
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(all[0].network, "probe uint32 256");
  EXPECT_TRUE(all[0].measured && all[0].written && all[0].complete);
  EXPECT_EQ(all[0].candidates, 3);
  EXPECT_EQ(all[0].wrong, 0);
  EXPECT_TRUE(mentions(progress, {"[1/1] probe uint32 256", "leads", "is confirmed"}));

  ASSERT_EQ(entries().size(), 1U);
  EXPECT_EQ(to_json(entries()[0].policy), to_json(all[0].policy));
  use_config(path);
  EXPECT_NE(schedule_of(plan_probe()), usual);
  EXPECT_TRUE(mentions(plan_probe().explain(), {"mine.json, entry 1 (measured for "}));
}

TEST_F(Tuner, AWrongResultNeverWinsHoweverFast) {
  const auto unless_default = [](const Rigged::Rig& mistake) -> Rigged::Rig {
    return [=](bool is_default, const auto& run) { (is_default ? slow(true) : mistake)(is_default, run); };
  };
  const Workload one_bit = rigged(unless_default([&](bool, const auto& run) {
    run();
    out.as<Word>().data()[out.size() - 1] ^= 1;
  }));
  // What the default heuristic wrote before must not pass for its work.
  const Workload idle = rigged(unless_default([](bool, const auto&) {}));
  Workload vetoed = rigged(slow(true));
  vetoed.check = [calls = 0](const std::vector<InputView>&) mutable { return calls++ == 0; };

  for (const Workload& wrong : {one_bit, idle, vetoed}) {
    const Tuned tuned = tune(path, {wrong}, options).at(0);
    EXPECT_EQ(tuned.wrong, 3);
    EXPECT_EQ(to_json(tuned.policy), "{}");
    EXPECT_TRUE(entries().empty());
  }
}

TEST_F(Tuner, FloatsMayDifferByRoundingOrByTheGivenTolerance) {
  const Array x = random_array(ElementType::complex64, {16, 256}, 1);
  const Array y(ElementType::complex64, x.shape(), {}, {{-600, 2}, 64});
  for (const float change : {0.0F, 0.1F, NAN}) {
    int runs = 0;
    const Rigged::Rig rig = [&](bool, const auto& run) {
      run();
      if (runs++ > 0) static_cast<float*>(y.data())[1] += change;
    };
    Workload work = workload(
        "fft",
        [&] {
          return Rigged{plan_fft(x, y), "", rig};
        },
        x, y);
    Tuned tuned = tune(folder / text(change, ".json"), {work}, options).at(0);
    EXPECT_GE(tuned.candidates, 3);
    EXPECT_EQ(tuned.wrong > 0, change != 0) << change;
    runs = 0;
    work.tolerance = 1e-3;
    tuned = tune(folder / text(change, ".json"), {work}, options).at(0);
    EXPECT_EQ(tuned.wrong > 0, std::isnan(change)) << change;
  }
  EXPECT_TRUE(y.halo_is_intact());
}

TEST_F(Tuner, AWinnerMustNotSlowAnotherWorkloadWithItsNetwork) {
  Workload guard = rigged(slow(false));
  guard.guards_only = true;
  Workload unrelated = fft_of({4, 64});
  unrelated.guards_only = true;
  const std::vector<Tuned> all = tune(path, {guard, unrelated, rigged(slow(true))}, options);
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(all[0].candidates, 3);
  EXPECT_TRUE(entries().empty());
}

TEST_F(Tuner, ALeadThatDoesNotLastIsNotSaved) {
  bool led = false;
  options.progress = [&](const std::string& line) { led = led || mentions(line, {"leads"}); };
  const Workload fickle = rigged([&](bool is_default, const auto& run) { slow(!led)(is_default, run); });
  EXPECT_EQ(tune(path, {fickle}, options).at(0).speedup, 1);
  EXPECT_TRUE(led);
  EXPECT_TRUE(entries().empty());
}

TEST(Verdicts, AWinIsLargeAndSteady) {
  const auto wins = [](std::size_t faster, double by) {
    std::vector<double> ratios(21, 1.1);
    std::fill_n(ratios.begin(), faster, by);
    return detail::tuner::verdict_of(ratios, true).wins;
  };
  EXPECT_TRUE(wins(17, 0.96));
  EXPECT_FALSE(wins(16, 0.5));
  EXPECT_FALSE(wins(21, 0.98));
}

TEST_F(Tuner, StoppingKeepsTheLeaderAndSearchesNoFurther) {
  bool led = false;
  options.progress = [&](const std::string& line) { led = led || mentions(line, {"leads"}); };
  options.stop = [&] { return led; };
  const std::vector<Tuned> all = tune(path, {rigged(slow(true)), fft_of({4, 64})}, options);
  ASSERT_EQ(all.size(), 2U);
  EXPECT_TRUE(all[0].written);
  EXPECT_EQ(all[0].candidates, 1);
  EXPECT_EQ(all[1].candidates, 0);
  EXPECT_FALSE(all[0].complete || all[1].complete);
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(Tuner, NoCandidateStartsOnceTheTimeIsSpent) {
  options.seconds = 0.002;  // less than the default heuristic's one sleep
  const Tuned tuned = tune(path, {rigged(slow(true))}, options).at(0);
  EXPECT_LE(tuned.candidates, 1);
  EXPECT_FALSE(tuned.complete);
}

TEST_F(Tuner, APolicyInForceThatIsSlowerOrImpossibleIsDisplacedByTheDefault) {
  for (const char* policy : {R"({"radices": [2, 2, 2, 2, 2, 2, 2, 2]})", R"({"radices": [3]})"}) {
    write_entry(detail::cpu::isa_name(), R"("operator": "probe", "type": "uint32", "length": 256)", policy);
    EXPECT_TRUE(tune(path, {rigged(slow(false))}, options).at(0).written);
    ASSERT_EQ(entries().size(), 2U);
    EXPECT_EQ(to_json(entries()[0].policy), policy);
    use_config(path);
    EXPECT_TRUE(mentions(plan_probe().explain(), {"entry 2"}));
    EXPECT_EQ(to_json(entries()[1].policy), "{}");
    use_config("");
  }
}

TEST_F(Tuner, ItFindsThePlansOwnNetworksAndNotThoseThatMakeItsTables) {
  options.candidates = 0;
  const Array x = random_array(ElementType::complex64, {24, 127}, 1);
  const Array y(ElementType::complex64, x.shape());
  FftOptions both;
  both.axes = {0, 1};
  std::set<std::string> found;
  for (const Tuned& tuned : tune(path,
                                 {workload(
                                     "2-D", [&] { return plan_fft(x, y, both); }, x, y)},
                                 options))
    found.insert(tuned.network);
  EXPECT_EQ(found, (std::set<std::string>{"fft complex64 24, strided", "fft complex64 256"}));
}

TEST_F(Tuner, ItTakesAPlanThatWasMadeBeforeAndLeavesThatAsItWas) {
  const Rigged kept{plan_probe(), schedule_of(plan_probe()), slow(true)};
  const auto plan = [&] { return kept; };
  EXPECT_TRUE(tune(path, {workload("kept", plan, in, out)}, options).at(0).written);
  EXPECT_EQ(schedule_of(kept), kept.usual);
}

TEST_F(Tuner, ASolveTriesItsMethods) {
  const Array b = random_array(ElementType::float32, {32, 200}, 1);
  const Array x(ElementType::float32, b.shape());
  const TridiagonalMatrix matrix{-1, 4, -1};
  std::string progress;
  options.progress = [&](const std::string& line) { progress += line; };
  options.candidates = 20;
  const auto plan = [&] { return plan_solve_tridiagonal(matrix, b, x); };
  EXPECT_EQ(tune(path, {workload("solve", plan, matrix, b, x)}, options).at(0).wrong, 0);
  EXPECT_TRUE(mentions(progress, {"solve_tridiagonal float32 200", R"("method": "thomas")"}));
}

TEST_F(Tuner, ASolveWithAStatusArrayIsCheckedByItsSolutionToo) {
  const Array b = random_array(ElementType::float32, {32, 200}, 1);
  const Array x(ElementType::float32, b.shape());
  const Array status(ElementType::int32, {32});
  const TridiagonalMatrix matrix{-1, 4, -1};
  const auto plan = [&] { return plan_solve_tridiagonal(matrix, b, x, status); };
  const Workload solve = workload("solve", plan, matrix, b, x, status);
  ASSERT_EQ(solve.outputs.size(), 2U);
  EXPECT_EQ(solve.outputs[0].data(), x.data());
  options.candidates = 2;
  EXPECT_EQ(tune(path, {solve}, options).at(0).wrong, 0);
}

TEST_F(Tuner, WhatCannotBeTunedIsRefusedBeforeTheFileIsMade) {
  const Array x = random_array(ElementType::complex64, {4, 64}, 1);
  const Array y(ElementType::complex64, x.shape());
  const auto refused = [&](const std::vector<Workload>& workloads, std::string_view words) {
    const auto result = fails_with<Error>([&] { tune(path, workloads, options); }, {words});
    return std::filesystem::remove(path) ? testing::AssertionFailure() << "the file was made" : result;
  };
  FftOptions fixed;
  fixed.policy.emplace();
  EXPECT_TRUE(refused({}, "at least one"));
  EXPECT_TRUE(refused({Workload{}}, "bplg::workload"));
  EXPECT_TRUE(refused({fft_of(x, x)}, "in place"));
  EXPECT_TRUE(refused({fft_of({0, 64})}, "empty"));
  EXPECT_TRUE(refused({workload(
                          "fixed", [&] { return plan_fft(x, y, fixed); }, x, y)},
                      "has a policy"));
  if (has_cuda()) {
    EXPECT_TRUE(refused({fft_of(x, y), fft_of({4, 64}, Device::cuda())}, "different devices"));
  }
  options.model_for = "avx1024";
  EXPECT_TRUE(refused({fft_of(x, y)}, "no instruction set"));
  options.seconds = NAN;
  EXPECT_TRUE(refused({fft_of(x, y)}, "seconds"));
}

TEST_F(Tuner, ACheckThatCouldNotFailOrThatTheDefaultFailsIsAnError) {
  Workload never = rigged(slow(true));
  never.check = [](const std::vector<InputView>&) { return false; };
  EXPECT_TRUE(fails_with<Error>([&] { tune(path, {never}); }, {"heuristic's own result"}));
  const Array x(ElementType::complex64, {4, 64});
  std::memset(x.data(), 0, x.bytes().size());
  EXPECT_TRUE(
      fails_with<Error>([&] { tune(path, {fft_of(x, Array(x.type(), x.shape()))}); }, {"typical data"}));
}

TEST_F(Tuner, StagesGetTheirTurnWhereTheDefaultIsAStraightLineKernel) {
  const Array x = random_array(ElementType::float32, {1, 16}, 1);
  const Array y(x.type(), x.shape());
  const auto plan = [&] { return plan_dct(x, y); };
  ASSERT_TRUE(mentions(schedule_of(plan()), {"a straight-line kernel"}));
  const Tuned tuned = tune(path, {workload("dct", plan, x, y)}, options).at(0);
  EXPECT_EQ(tuned.candidates, options.candidates);
  EXPECT_EQ(tuned.wrong, 0);
}

TEST_F(Tuner, AnInstructionSetThatIsNotRunGetsModelledEntries) {
  if (!detail::cpu::builds_avx512) GTEST_SKIP() << "this build has no loops for AVX-512";
  write_entry("avx2", R"("operator": "fft", "type": "complex64", "length": 1024)",
              R"({"radices": [2, 2, 2, 2, 2, 2, 2, 2, 2, 2]})");
  options.model_for = "avx512";
  EXPECT_FALSE(tune(path, {fft_of({32, 1024})}, options).at(0).measured);
  ASSERT_EQ(entries().size(), 2U);
  EXPECT_EQ(text(entries()[1].target, ' ', entries()[1].origin, entries()[1].device), "avx512 modelled");
  EXPECT_LT(entries()[1].policy.radices.size(), 10U);
}

// Two stages more cost instructions, but no time while the kernel waits for memory.
TEST_F(Tuner, TheSimulatorLeavesAPolicyThatOnlyCountsWorse) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  write_entry("sm_75", R"("operator": "fft", "type": "complex64", "length": 64)",
              R"({"radices": [2, 2, 4, 4]})");
  options.candidates = 0;
  const Tuned tuned = tune(path, {fft_of({512, 64}, Device::cuda())}, options).at(0);
  EXPECT_EQ(tuned.candidates, 1);
  EXPECT_FALSE(tuned.written);
}

// The model gives this policy about 1.3 times the default's speed.
TEST_F(Tuner, TheSimulatorLetsNoPolicyWinThatSpills) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  write_entry("sm_75", R"("operator": "ladner_fischer", "type": "float32", "length": 496)",
              R"({"items_per_thread": 16, "problems_per_block": 16})");
  const Array b = random_array(ElementType::float32, {496, 32}, 1, Device::cuda());
  const Array diagonal = random_array(ElementType::float32, b.shape(), 2, Device::cuda());
  const Array x(ElementType::float32, b.shape(), Device::cuda());
  TridiagonalOptions solver;
  solver.axes = {0};
  solver.method = TridiagonalMethod::ladner_fischer;
  const TridiagonalMatrix matrix{diagonal, diagonal, diagonal, 8};
  const auto plan = [&] { return plan_solve_tridiagonal(matrix, b, x, solver); };
  use_config(path);
  if (plan().passes().front().local_bytes == 0) GTEST_SKIP() << "this NVRTC does not spill there";
  options.candidates = 0;
  const Tuned tuned = tune(path, {workload("solve", plan, matrix, b, x)}, options).at(0);
  EXPECT_EQ(tuned.candidates, 1);
  EXPECT_FALSE(tuned.written);
}

TEST_F(Tuner, TheSimulatorRanksByModelledTimeAndNeverSaysMeasured) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  write_entry("sm_75", R"("operator": "fft", "type": "complex64", "length": 1024)",
              R"({"radices": [2, 2, 2, 2, 2, 2, 2, 2, 2, 2]})");
  options.candidates = full() ? 4 : 0;
  const Tuned tuned = tune(path, {fft_of({32, 1024}, Device::cuda())}, options).at(0);
  EXPECT_TRUE(tuned.written && !tuned.measured);
  EXPECT_EQ(tuned.wrong, 0);
  EXPECT_EQ(text(entries().back().origin, entries().back().device), "modelled");
  EXPECT_LT(entries().back().policy.radices.size(), 4U);
  EXPECT_TRUE(mentions(entries().back().note, {"a modelled", "us against"}));
}

TEST_F(Tuner, HostArraysForAGpuGetTheVerdictOfDeviceArrays) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const Array x = random_array(ElementType::complex64, {32, 1024}, 1);
  const Array y(x.type(), x.shape());
  FftOptions copying;
  copying.device = Device::cuda();
  const auto plan = [&] { return plan_fft(x, y, copying); };
  options.candidates = 0;
  std::vector<std::string> notes;
  for (const Workload& work : {workload("fft", plan, x, y), fft_of(x.shape(), Device::cuda())}) {
    write_entry("sm_75", R"("operator": "fft", "type": "complex64", "length": 1024)",
                R"({"radices": [2, 2, 2, 2, 2, 2, 2, 2, 2, 2]})");
    const Tuned tuned = tune(path, {work}, options).at(0);
    EXPECT_TRUE(tuned.written && tuned.wrong == 0);
    notes.push_back(entries().back().note);
  }
  EXPECT_TRUE(mentions(notes[0], {"a modelled"}));
  EXPECT_EQ(notes[0], notes[1]);
}

TEST_F(Tuner, AClockSeesOnlyTheLaunchesOfACallThatCopies) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const Array x = random_array(ElementType::complex64, {2, 64}, 1);
  const Array y(x.type(), x.shape());
  FftOptions copying;
  copying.device = Device::cuda();
  constexpr std::chrono::duration<double> copies(0.05);
  const Rigged::Rig slow_copies = [&](bool, const auto& run) {
    std::this_thread::sleep_for(copies);
    run();
  };
  const auto plan = [&] { return Rigged{plan_fft(x, y, copying), "", slow_copies}; };
  const detail::tuner::Candidate candidate(detail::plan_of(workload("fft", plan, x, y)), {}, {});
  const auto modelled = [&](long repeats) {
    const auto backend = detail::backend_for(Device::cuda());
    const double before = backend->modelled_seconds().value();
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::duration<double> timed(candidate.seconds(repeats));
    EXPECT_GT(timed.count(), 0);
    EXPECT_LE(timed + copies, std::chrono::steady_clock::now() - start);
    return backend->modelled_seconds().value() - before;
  };
  EXPECT_NEAR(modelled(4) / modelled(1), 4, 0.5);
}

TEST_F(Tuner, EveryFieldOfAPolicyGetsCandidatesThatCanRun) {
  namespace tuner = detail::tuner;
  for (const Device device : devices()) {
    std::string runnable;
    for (const Size length : {64, 65536}) {
      const OutputView data(nullptr, ElementType::complex64, {2, length}, device);
      detail::PlanningContext context;
      context.dry_run = true;
      Options dry;
      dry.context = &context;
      const Plan plan = plan_fft(data, data, dry);
      const tuner::DryRun usual = tuner::dry_run(plan, {});
      const detail::Tunable& network = usual.networks.at(0);
      for (const tuner::Knob knob : tuner::knobs) {
        for (const Policy& policy :
             tuner::neighbours(network, {}, usual.passes, knob, *detail::backend_for(device))) {
          try {
            tuner::dry_run(plan, {{label_of(network.key), policy}});
            runnable += to_json(policy);
            break;
          } catch (const PolicyError&) {
            continue;
          }
        }
      }
    }
    EXPECT_TRUE(mentions(runnable, {"radices", "passes", "weights"}));
    EXPECT_TRUE(device.is_cpu() ? mentions(runnable, {"lanes"})
                                : mentions(runnable, {"items_per", "per_block", "layout", "exchange"}));
  }
}

}  // namespace
}  // namespace bplg::test
