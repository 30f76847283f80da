// docs/reference/limits.md: past a limit, a call is refused before it allocates; below them, memory and work
// grow as the algorithm should. Plans are made for null pointers, so no array exists.
#include <bplg/runtime/config/config_file.hpp>
#include <bplg/runtime/headers.hpp>

#include "tests/limits/allocations.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/dry_run.hpp"
#include "tests/support/modelled.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

// Enough for a message and a few records, and far less than any limit.
constexpr std::size_t little = 64 << 10;

template <class Kind = ArgumentError>
testing::AssertionResult refused_at_once(const std::function<void()>& call, std::string_view words) {
  testing::AssertionResult refused = testing::AssertionFailure();
  const std::size_t bytes = bytes_requested_by([&] { refused = fails_with<Kind>(call, {words}); });
  return bytes < little ? refused : testing::AssertionFailure() << "it asked for " << bytes << " bytes";
}

struct Cost {
  template <class AnyPlan>
  Cost(const AnyPlan& plan) : workspace(plan.workspace_bytes()) {}  // NOLINT(google-explicit-constructor)

  std::size_t workspace;
};

struct Family {
  std::string name;
  ElementType type;
  std::function<Cost(const OutputView&)> plan;  // in place
};

std::vector<Family> families(const Options& common = {}) {
  using X = const OutputView&;
  NttOptions modular((Size{29} << 57) + 1);
  ConvolveOptions circular(ConvolveMode::circular);
  modular.context = circular.context = common.context;
  std::vector<Family> all = {{"fft", complex64, [=](X x) { return plan_fft(x, x, common); }},
                             {"dht", float32, [=](X x) { return plan_dht(x, x, common); }},
                             {"dct", float32, [=](X x) { return plan_dct(x, x, common); }},
                             {"wht", float32, [=](X x) { return plan_wht(x, x, common); }},
                             {"scan", float32, [=](X x) { return plan_scan(x, x, common); }},
                             {"sort", float32, [=](X x) { return plan_sort(x, x, common); }},
                             {"ntt", ElementType::uint64, [=](X x) { return plan_ntt(x, x, modular); }},
                             {"convolve", float32, [=](X x) { return plan_convolve(x, x, x, circular); }}};
  for (const char* name : {"auto", "qr", "thomas", "cr", "pcr", "wang_mou", "ladner_fischer"}) {
    TridiagonalOptions options(common);
    options.method = tridiagonal_method(name);
    all.push_back({name, float32, [=](X x) { return plan_solve_tridiagonal({1, 4, 1}, x, x, options); }});
  }
  all.push_back({"pentadiagonal", float32, [=](X x) {
                   return plan_solve_pentadiagonal({1, 1, 8, 1, 1}, x, x, common);
                 }});
  return all;
}

BPLG_ON_EACH_DEVICE(Limits);

TEST_P(Limits, EveryFamilyRefusesALengthOrAProblemPastTheLimit) {
  for (const Family& family : families()) {
    const auto planning = [&](const Dims& shape) {
      return [&, shape] { family.plan({nullptr, family.type, shape, GetParam()}); };
    };
    EXPECT_TRUE(refused_at_once(planning({Size{1} << 41}), "2^40")) << family.name;
    EXPECT_TRUE(refused_at_once(planning({0, Size{1} << 57}), "2^40")) << family.name;
    EXPECT_TRUE(refused_at_once(planning({(1 << 24) + 1, 1 << 24}), "2^48")) << family.name;
    EXPECT_TRUE(refused_at_once(planning({Size{1} << 32, Size{1} << 32}), "2^57")) << family.name;
  }
}

TEST_P(Limits, APipelineMayNotPassThemBetweenItsSteps) {
  const View<float> x(nullptr, {8}, GetParam());
  const auto planning = [&](const auto& steps) { return [=] { plan_butterfly(steps.resize(8), x, x); }; };
  for (const Size length : {(Size{1} << 40) + 1, std::numeric_limits<Size>::max()}) {
    EXPECT_TRUE(refused_at_once(planning(pipeline().slice(0, length)), "2^40"));
    EXPECT_TRUE(refused_at_once(planning(pipeline().resize(length).dct()), "2^40"));
    EXPECT_TRUE(refused_at_once(planning(pipeline().resize(length).scan()), "2^40"));
    EXPECT_TRUE(refused_at_once(planning(pipeline().reverse().resize(length)), "2^40"));
  }
}

TEST_P(Limits, APrimeLengthWhoseTablesExceedTheMachineIsRefused) {
  const OutputView x(nullptr, complex64, {1099511627689}, GetParam());  // the last prime within the limit
  EXPECT_TRUE(refused_at_once<MemoryError>([&] { plan_fft(x, x); }, "pad to 1099511627776"));
}

TEST(Limit, ItselfIsAllowed) {
  const OutputView x(nullptr, float32, {256, Size{1} << 40});
  EXPECT_EQ(plan_solve_tridiagonal({1, 4, 1}, x, x).device(), Device::cpu());

  const Array line = random_array(complex64, {8}, 1);
  std::vector<Size> shape(max_rank - 1, 1);
  shape.push_back(8);
  const Array out(complex64, shape);
  fft(line.alias(complex64, shape, out.strides()), out);
  EXPECT_TRUE(is_close(out.alias(complex64, {8}, {1}), Transform(Function::fft).expected(line, {8})));
  shape.push_back(1);
  EXPECT_TRUE(refused_at_once([&] { InputView(nullptr, complex64, shape); }, "at most 32 axes"));
}

// Sixteen times the length, since some families take only powers of two. A table of the root of the length
// grows 4 times, or 8 as it is rounded; anything of the length itself would grow 16 times.
TEST_P(Limits, PlanningGrowsWithTheRootOfTheLengthAndWorkspaceWithTheLength) {
  DryRun dry;
  constexpr Size usual = 1 << 24;
  for (const Family& family : families(dry())) {
    std::size_t planning[2];
    std::size_t workspace[2];
    for (const int i : {0, 0, 1}) {  // the first of all also reads the tuning files
      const OutputView x(nullptr, family.type, {usual << 4 * i}, GetParam());
      planning[i] = bytes_requested_by([&] { workspace[i] = family.plan(x).workspace; });
    }
    EXPECT_LE(planning[1], 8 * planning[0]) << family.name;
    EXPECT_LE(workspace[1], 17 * workspace[0]) << family.name;
  }
}

TEST(Growth, APrimeLengthTakesMemoryInProportion) {
  const auto planning = [](Size prime) {
    const OutputView x(nullptr, complex64, {prime});
    return bytes_requested_by([&] { plan_fft(x, x); });
  };
  EXPECT_LE(planning(100003), 13 * planning(10007));  // convolutions of 262,144 and 20,480 points
}

TEST(Growth, AGpusInstructionsFollowTheAlgorithm) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full()) GTEST_SKIP() << "it runs with BPLG_TEST_FULL=1";
  const auto growth = [](ElementType type, void (*call)(const Array&)) {
    const auto instructions = [&](Size length) {
      const Array x = random_array(type, {length}, 1, Device::cuda());
      return static_cast<double>(model(
                                     {x, x}, [&] { call(x); }, 0)
                                     .issue_slots);
    };
    return instructions(1000000) / instructions(100000);
  };
  // N log N grows 12 times, and N 10 times. The radices of one length may suit it a quarter better.
  EXPECT_LE(growth(complex64, [](const Array& x) { fft(x, x); }), 1.25 * 12);
  EXPECT_LE(growth(float32, [](const Array& x) { solve_tridiagonal({1, 4, 1}, x, x); }), 1.25 * 10);
}

TEST(Limit, AnOperatorsHeaderThatIsTooLargeIsRefused) {
  const TemporaryFolder folder;
  write_file(folder / "large.hpp", "");
  std::filesystem::resize_file(folder / "large.hpp", (16 << 20) + 1);
  EXPECT_TRUE(refused_at_once([&] { add_operator_file(folder / "large.hpp"); }, "too large"));
}

class ConfigLimits : public testing::Test {
 protected:
  void TearDown() override { use_config(""); }

  TemporaryFolder folder;
  const std::string path = folder / "tuned.json";
};

TEST_F(ConfigLimits, AFileTooLargeOrTooDeepIsRefusedBeforeItIsParsed) {
  write_file(path, std::string(17, '[') + std::string(17, ']'));
  EXPECT_TRUE(refused_at_once<PolicyError>([&] { use_config(path); }, "more than 16 deep"));
  std::filesystem::resize_file(path, detail::largest_config + 1);
  EXPECT_TRUE(refused_at_once<PolicyError>([&] { use_config(path); }, "16 MiB"));
  EXPECT_TRUE(fails_with<PolicyError>([] { use_config("/dev/zero"); }, {"16 MiB"}));
}

TEST_F(ConfigLimits, LoadingTakesMemoryInProportionToTheEntries) {
  const auto loading = [&](int entries) {
    std::string json = R"({"version": 1, "entries": [)";
    for (int i = 1; i <= entries; ++i) {
      json += detail::text(R"({"target": "sm_90", "operator": "fft", "type": "complex64", "length": )", i,
                           R"(, "policy": {"items_per_thread": 8}})", i < entries ? "," : "]}");
    }
    write_file(path, json);
    return bytes_requested_by([&] { use_config(path); });
  };
  EXPECT_LE(loading(10000), 12 * loading(1000));  // vectors grow by doubling
}

}  // namespace
}  // namespace bplg::test
