// What the CPU back end promises whatever the algorithm, shown on the FFT.
#include <bplg/algorithms/fft.hpp>
#include "tests/cpu/sets.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"

#include <malloc.h>

#include <cmath>
#include <cstring>
#include <thread>

namespace bplg {
namespace {

using Signal = std::vector<std::complex<float>>;

Signal noise(Size count) {
  Signal x(count);
  for (Size i = 0; i < count; ++i) x[i] = {static_cast<float>(i * i % 97), static_cast<float>(i * 31 % 89)};
  return x;
}

Plan plan_for(const Dims& shape, const std::optional<Policy>& policy = std::nullopt) {
  FftOptions options;
  options.policy = policy;
  const auto array = view(static_cast<std::complex<float>*>(nullptr), shape);
  return plan_fft(array, array, options);
}

// The data starts `offset` floats into its memory.
Signal transformed(const Plan& plan, const Dims& shape, int threads, int offset = 0) {
  Signal x = noise(shape[0] * shape[1]);
  std::vector<float> memory(2 * x.size() + offset);
  auto* const first = reinterpret_cast<std::complex<float>*>(&memory[offset]);
  std::copy(x.begin(), x.end(), first);
  Run run;
  run.threads = threads;
  plan(view(first, shape), view(first, shape), run);
  std::copy_n(first, x.size(), x.begin());
  return x;
}

// A shifted impulse gives every root of unity, so it tests every twiddle that lies on its way.
template <class T>
void expect_roots(Size lines, Size n, const FftOptions& options = {}) {
  std::vector<std::complex<T>> x(lines * n);
  const auto shift = [&](Size line) { return (n - 1) * (line + 1) % n; };
  for (Size line = 0; line < lines; ++line) x[line * n + shift(line)] = 1;
  const auto array = view(x, {lines, n});
  const Plan plan = plan_fft(array, array, options);
  plan(array, array);
  double worst = 0;
  for (Size i = 0; i < lines * n; ++i) {
    const double turns = static_cast<double>(shift(i / n) * (i % n) % n) / static_cast<double>(n);
    const double error = std::abs(std::complex<double>(x[i]) - std::polar(1.0, -2 * M_PI * turns));
    worst = error <= worst ? worst : std::isnan(error) ? 1 : error;
  }
  EXPECT_LT(worst, 16 * std::numeric_limits<T>::epsilon()) << lines << " × " << n << '\n' << plan.explain();
}

TEST(CpuSchedules, EachInstructionSetTransformsShortOddAndLongLines) {
  test::for_each_set(false, [](auto /*isa*/) {
    for (const Size n : {1, 2, 15, 16, 77, 256, 1000, 1009, 2187, 30030}) {
      for (const Size lines : {1, 21}) {
        expect_roots<float>(lines, n);
        expect_roots<double>(lines, n);
      }
    }
    expect_roots<float>(1, 531441);
  });
}

// Such lines run a pack at a time, and the rest on scalars.
TEST(CpuSchedules, LinesOfOneNodeAreTransformedInAnyNumber) {
  test::for_each_set(false, [](auto /*isa*/) {
    for (Size n = 2; n <= 16; ++n) {
      for (const Size lines : {1, 3, 8, 13, 1031}) {
        expect_roots<float>(lines, n);
        expect_roots<double>(lines, n);
      }
    }
  });
}

// The loops then prefetch the next block, which for the last lies past the array.
TEST(CpuSchedules, BatchesThatOutgrowTheCachesAreTransformed) {
  expect_roots<float>(70001, 8);
  expect_roots<float>(601, 1000);
  expect_roots<double>(67, 4096);
}

TEST(CpuSchedules, ATransposedLastStageRunsALongLineInAWorkspaceOfItsOwnSizeAtAnyAlignment) {
  const Dims shape{1, 3 << 17};
  const Plan plan = plan_for(shape);
  ASSERT_EQ(plan.passes().size(), 1U);
  ASSERT_EQ(plan.workspace_bytes(), shape[1] * 8U);
  const Signal expected = transformed(plan, shape, 1);
  Signal workspace(shape[1] + 2);
  for (const int offset : {0, 2}) {
    Signal x = noise(shape[1]);
    plan(view(x, shape), view(x, shape), {nullptr, {&workspace[offset], plan.workspace_bytes()}, 3});
    EXPECT_TRUE(x == expected) << offset;
  }
  expect_roots<float>(1, shape[1]);
}

TEST(CpuSchedules, ThePolicyChoosesRadicesLanesAndPasses) {
  FftOptions options;
  Policy& policy = options.policy.emplace();
  policy.radices = {4, 4, 2, 8, 4};
  for (const auto& [lanes, words] :
       {std::pair{Policy::Lanes::batch, "across"}, {Policy::Lanes::line, "along"}}) {
    policy.lanes = lanes;
    std::vector<int> radices;
    for (const PassInfo& pass : plan_for({20, 1024}, policy).passes()) {
      EXPECT_TRUE(test::mentions(pass.schedule, {words}));
      radices.insert(radices.end(), pass.radices.begin(), pass.radices.end());
    }
    EXPECT_EQ(radices, policy.radices);
    expect_roots<float>(20, 1024, options);
  }
  policy.passes = {16, 64};
  policy.weights = Policy::Weights::factored;
  const std::vector<PassInfo> passes = plan_for({1, 1024}, policy).passes();
  ASSERT_EQ(passes.size(), 2U);
  EXPECT_EQ(passes[0].radices, (std::vector<int>{4, 4}));
  EXPECT_TRUE(test::mentions(passes[1].schedule, {"factored"}));
  expect_roots<double>(3, 1024, options);
}

TEST(CpuSchedules, TheCheapestCandidateIsTaken) {
  using detail::cpu::Isa;
  if (!is_supported(Isa::avx2)) GTEST_SKIP() << "the cases are for AVX2";
  const test::ScopedVariable variable("BPLG_ISA", "avx2");
  const auto schedule = [](Size lines, Size n, bool columns) {
    const auto x =
        view(static_cast<std::complex<float>*>(nullptr), {lines, n}, columns ? Dims{1, lines} : Dims{n, 1});
    return plan_fft(x, x).passes().front().schedule;
  };
  EXPECT_TRUE(test::mentions(schedule(100, 1024, false), {"avx2, 8 lanes along", "transposed last stage"}));
  EXPECT_TRUE(test::mentions(schedule(100, 12, false), {"avx2, 8 lanes across", "one butterfly per line"}));
  EXPECT_TRUE(test::mentions(schedule(1, 12, false), {"avx2, scalars"}));

  // A unit batch stride needs no transposition, unless the buffers would then outgrow the data.
  EXPECT_TRUE(test::mentions(schedule(100, 1024, true), {"avx2, 8 lanes across"}));
  EXPECT_TRUE(test::mentions(schedule(8, 65536, true), {"avx2, 8 lanes along"}));

  // 3 · 250 has no factor of 8.
  EXPECT_TRUE(
      test::mentions(schedule(100, 750, false), {"avx2, 8 lanes along", "125 × 6 with a transposed"}));

  // Four-step gives way to a batch that fills the lanes, while that stays in cache.
  EXPECT_TRUE(test::mentions(schedule(100, 729, false), {"avx2, 8 lanes across"}));
  EXPECT_TRUE(test::mentions(schedule(1, 729, false), {"avx2, 8 lanes along", "four-step 27 × 27"}));
  EXPECT_TRUE(test::mentions(schedule(100, 59049, false), {"avx2, 8 lanes along", "four-step"}));

  // 25 has no two factors of 8, and three lines fill only the narrower packs.
  EXPECT_TRUE(test::mentions(schedule(3, 25, false), {"sse2, 4 lanes across"}));
  EXPECT_TRUE(test::mentions(schedule(1, 25, false), {"sse2, 4 lanes along"}));
}

// SSE2 has no loop of radix 9, and AVX2 has one only for a first stage.
TEST(CpuSchedules, ExplainShowsARadixAsTheFactorsThatItRunsAs) {
  Policy policy;
  policy.lanes = Policy::Lanes::batch;
  policy.radices = {9, 9, 9};
  test::for_each_set(false, [&](detail::cpu::Isa isa) {
    const std::string name = name_of(isa);
    const char* const radices = name == "sse2" ? "3 3 3 3 3 3" : name == "avx512" ? "9 9 9" : "9 3 3 3 3";
    EXPECT_TRUE(
        test::mentions(plan_for({64, 729}, policy).explain(), {detail::text("radices: ", radices, '\n')}));
  });
}

TEST(CpuSchedules, ExplainShowsAStageThatOnlyStores) {
  if (!is_supported(detail::cpu::Isa::avx2)) GTEST_SKIP() << "the cases are for AVX2's loops";
  const test::ScopedVariable variable("BPLG_ISA", "avx2");
  Policy policy;
  policy.lanes = Policy::Lanes::batch;
  policy.radices = {4, 7};
  EXPECT_TRUE(
      test::mentions(plan_for({64, 28}, policy).explain(), {"radices: 4 7\n", "a separate store loop"}));
  policy.radices = {7, 4};
  EXPECT_FALSE(test::mentions(plan_for({64, 28}, policy).explain(), {"a separate store loop"}));
}

TEST(CpuSchedules, APolicyThatCannotRunIsRejected) {
  Policy three_passes;
  three_passes.passes = {16, 16, 16};
  EXPECT_TRUE(test::fails_with<PolicyError>([&] { plan_for({1, 4096}, three_passes); }, {"one pass or two"}));
  Policy along;
  along.lanes = Policy::Lanes::line;
  EXPECT_TRUE(test::fails_with<PolicyError>([&] { plan_for({1, 7}, along); }, {"length 7", "leave out"}));
}

TEST(CpuSchedules, AnUnknownInstructionSetIsAnErrorThatListsTheKnownOnes) {
  const test::ScopedVariable variable("BPLG_ISA", "mmx");
  EXPECT_TRUE(test::fails_with<ArgumentError>(
      [] {
        plan_for({1, 8});
      },
      {"mmx", name_of(detail::cpu::Isa::baseline)}));
}

TEST(CpuSchedules, BitsDependOnNeitherThreadsNorAlignment) {
  for (const Dims& shape : {Dims{1001, 30}, Dims{37, 1024}, Dims{1, 177147}, Dims{1, 100003}, Dims{1, 108000},
                            Dims{3, 1 << 19}}) {
    const Plan plan = plan_for(shape);
    const Signal expected = transformed(plan, shape, 1);
    for (const int threads : {2, 5}) {
      const Signal got = transformed(plan, shape, threads, threads);
      EXPECT_EQ(std::memcmp(got.data(), expected.data(), got.size() * sizeof(got[0])), 0) << shape;
    }
  }
}

TEST(CpuSchedules, ALongLineNeedsSmallTablesAndNoMoreWorkspaceThanItsData) {
  for (const Size n : {Size{1} << 22, Size{1594323}}) {
    const Plan plan = plan_for({1, n});
    EXPECT_LE(plan.workspace_bytes(), n * 8U);
    const std::string text = plan.explain();
    EXPECT_LT(std::stod(text.substr(text.find("tables: ") + 8)), 400 * std::sqrt(n)) << text;
  }
}

TEST(CpuThreads, CallersShareThePoolAndAForkedChildStartsItsOwn) {
  const Dims shape{64, 1024};
  const Plan plan = plan_for(shape);
  const Signal expected = transformed(plan, shape, 1);
  const auto agrees = [&] { return transformed(plan, shape, 3) == expected; };
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(agrees());
    });
  }
  if (test::may_fork_while_threads_allocate()) {
    EXPECT_TRUE(test::child_succeeded(test::start_child(agrees)));
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_TRUE(test::child_succeeded(test::start_child(agrees)));
}

// A thread's first allocation leaves an arena or a cache behind, so even one that was freed would show.
TEST(CpuThreads, ASmallPlanAllocatesNothingEvenOnAFreshThread) {
  const Plan plan = plan_for({1, 64});
  Signal x(64, 1);
  plan(view(x, {1, 64}), view(x, {1, 64}));
  std::thread([&] {
    const std::size_t heap = mallinfo2().uordblks;

    plan(view(x, {1, 64}), view(x, {1, 64}));

    EXPECT_EQ(mallinfo2().uordblks, heap);
  }).join();
  EXPECT_EQ(x[1].real(), 64);
}

}  // namespace
}  // namespace bplg
