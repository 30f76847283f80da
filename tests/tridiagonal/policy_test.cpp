// How a policy steers `auto`. stability_test.cpp checks the promises under each first method.
#include <bplg/algorithms/tridiagonal/tuning.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/runtime/config.hpp>

#include "systems.hpp"
#include "tests/support/errors.hpp"

namespace bplg::test {
namespace {

namespace tuning = detail::banded;

std::vector<PassInfo> passes_of(const TridiagonalOptions& options, const Dims& shape = {40, 48}) {
  const auto array = view(static_cast<float*>(nullptr), shape);
  return plan_solve_tridiagonal({array, array, array}, array, array, options).passes();
}

TridiagonalOptions trying_first(const char* method) {
  TridiagonalOptions options;
  options.policy.emplace().method = method;
  return options;
}

TEST(SolverPolicy, NamesTheMethodThatIsTriedFirst) {
  EXPECT_EQ(passes_of({}).at(0).steps, "checked hybrid");
  EXPECT_EQ(passes_of(trying_first("automatic")).at(0).steps, "checked hybrid");
  for (const std::string method : tuning::first_methods) {
    const std::vector<PassInfo> passes = passes_of(trying_first(method.c_str()));
    EXPECT_TRUE(mentions(passes.front().steps, {method}));
    EXPECT_TRUE(mentions(passes.back().steps, {"pivoting"}));
    EXPECT_EQ(passes.front().source, "the caller");
  }
}

TEST(SolverPolicy, OnTheCpuRotatesOnlyWhatIsPeriodic) {
  TridiagonalOptions options;
  EXPECT_EQ(passes_of(options).at(1).steps, "pivoting, on the lines left pending");
  options.periodic = true;
  EXPECT_EQ(passes_of(options).at(1).steps, "qr, on the lines left pending");
}

TEST(SolverPolicy, IsRefusedWithTheValidMethods) {
  const auto refused = [](const TridiagonalOptions& options, std::initializer_list<std::string_view> words) {
    return fails_with<PolicyError>([&] { passes_of(options); }, words);
  };
  EXPECT_TRUE(refused(trying_first("lu"),
                      {"the caller", "\"lu\" is not a method", "hybrid, thomas, pivoting or qr"}));
  EXPECT_TRUE(refused(trying_first("pcr"), {"\"pcr\" is not a method", "hybrid, thomas, pivoting or qr"}));
  TridiagonalOptions named = trying_first("thomas");
  named.method = TridiagonalMethod::qr;
  EXPECT_TRUE(refused(named, {"\"thomas\"", "only for auto"}));
}

TEST(SolverPolicy, ComesFromTheTuningFileByTypeLengthAndLayout) {
  const TemporaryFolder folder;
  const std::string entry = R"("operator": "solve_tridiagonal", "type": "float32", "length": 48,
                               "strided": false, "policy": {"lanes": "line"}})";
  write_file(folder / "mine.json", R"({"version": 1, "entries": [{"target": "sse2", )" + entry +
                                       R"(, {"target": "neon", )" + entry + "]}");
  TridiagonalOptions interleaved;
  interleaved.axes = {0};
  TridiagonalOptions periodic;
  periodic.periodic = true;
  use_config(folder / "mine.json");
  const std::vector<PassInfo> tuned = passes_of(periodic);
  const std::vector<PassInfo> other = passes_of(interleaved, {48, 40});
  use_config("");
  for (const PassInfo& pass : tuned) {
    EXPECT_TRUE(mentions(pass.source, {"mine.json"}));
    EXPECT_TRUE(mentions(pass.schedule, {"along the line"}));
  }
  EXPECT_FALSE(mentions(other.at(0).source, {"mine.json"}));
}

TEST(SolverPolicy, EveryCandidateSolvesWhatNeedsPivots) {
  constexpr Size n = 48;
  std::vector<System> systems(16, dominant_system(n, 1));
  systems[5].diagonal[0] = 0;
  systems[5].upper[0] = systems[5].lower[1] = 3;
  for (const Device device : devices()) {
    const auto all = tuning::candidate_policies(tuning::policy_key(ElementType::float32, n, true),
                                                detail::backend_for(device)->limits());
    ASSERT_GT(all.size(), 3U);
    // On a GPU each is two kernels to compile.
    const std::size_t step = device.is_cpu() ? 1 : full() ? 5 : all.size();
    for (std::size_t i = step - 1; i < all.size(); i += step) {
      Conditions given{device, ElementType::float32};
      given.interleaved = true;
      given.policy = all[i];
      for (const Outcome& outcome : solve_batch(systems, given)) {
        EXPECT_EQ(outcome.status, TridiagonalStatus::solved) << detail::to_json(all[i]);
        EXPECT_LE(outcome.backward_error, 16) << detail::to_json(all[i]);
      }
    }
  }
}

}  // namespace
}  // namespace bplg::test
