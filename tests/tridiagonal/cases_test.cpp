// Cases that other libraries have got wrong, and the edges of the interface.
#include <bplg/algorithms/reference/tridiagonal.hpp>

#include "systems.hpp"
#include "tests/support/errors.hpp"
#if BPLG_HAS_CUDA
#include "tests/support/driver.hpp"
#endif

#include <sys/mman.h>

namespace bplg::test {
namespace {

constexpr ElementType f64 = ElementType::float64;

class SolverCases : public testing::TestWithParam<Device> {
 protected:
  static Array array(const Numbers& values, const Dims& shape = {}) {
    return array_of(f64, values, shape, GetParam());
  }

  static void expect_solution(const Numbers& lower, const Numbers& diagonal, const Numbers& upper,
                              const Numbers& rhs, const Numbers& expected, bool periodic = false) {
    TridiagonalOptions options;
    options.periodic = periodic;
    const Array x(f64, {rhs.size()}, GetParam());
    solve_tridiagonal({array(lower), array(diagonal), array(upper)}, array(rhs), x, options);
    EXPECT_LE(distance(x.values(), expected), 4e-15);
  }
};

TEST_P(SolverCases, SolvesTinySystems) {
  expect_solution({1}, {2, 3}, {1}, {4, 7}, {1, 2});
  expect_solution({}, {2}, {}, {6}, {3});
}

TEST_P(SolverCases, PivotsAloneAndInABatch) {
  expect_solution({1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1}, {2, 4, 6, 3}, {1, 2, 3, 4});
  const System needs_pivots{"", {0, 1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1, 0}, {2, 4, 6, 3}};
  const auto outcomes =
      solve_batch({dominant_system(4, 1), needs_pivots, dominant_system(4, 2)}, {GetParam()});
  EXPECT_EQ(outcomes[1].status, TridiagonalStatus::solved);
  EXPECT_LE(distance(outcomes[1].x, {1, 2, 3, 4}), 4e-15);
}

TEST_P(SolverCases, IgnoresTheUnusedEnds) {
  expect_solution({NAN, 1, 1}, {2, 2, 2}, {1, 1, NAN}, {4, 8, 8}, {1, 2, 3});
}

TEST_P(SolverCases, TakesThoseEndsForPeriodicCorners) {
  expect_solution({1, 1, 1}, {4, 4, 4}, {2, 2, 2}, {11, 15, 16}, {1, 2, 3}, true);
  expect_solution({1}, {4}, {2}, {21}, {3}, true);
  if (GetParam().is_cpu() || full()) expect_solution({1, 1}, {4, 4}, {2, 2}, {10, 11}, {1, 2}, true);
}

TEST_P(SolverCases, ReturnsTheWorstStatusWhereItDoesNotThrow) {
  const Array x = array({0, 0});
  const Array ones = array({1});
  const auto solve = [&](const Array& diagonal) {
    const Array rhs = array({2, 2});
    const int status = solve_tridiagonal({ones, diagonal, ones}, rhs, x);
    EXPECT_EQ(reference::solve_tridiagonal({1, diagonal.host(), 1}, rhs.host(), Array(f64, {2})), status);
    return status;
  };
  EXPECT_EQ(solve(array({2, 3})), TridiagonalStatus::solved);
  EXPECT_EQ(solve(array({1, 1})), TridiagonalStatus::ill_conditioned);
}

TEST_P(SolverCases, ThrowsForTheFirstFailedSystemAfterSolvingTheOthers) {
  const Array diagonal = array({2, 3, 1, 1, 2, 3, 2, NAN}, {2, 2, 2});
  const Array x = array({4, 7, 1, 2, 4, 7, 4, 7}, {2, 2, 2});
  try {
    solve_tridiagonal({1, diagonal, 1}, x, x);
    FAIL() << "nothing was thrown";
  } catch (const TridiagonalError& error) {
    EXPECT_TRUE(mentions(error.what(), {"system (0, 1) is singular", "2 of 4 failed"}));
    EXPECT_EQ(error.system(), 1);
    EXPECT_EQ(error.status(), TridiagonalStatus::singular);
  }
  const Numbers values = x.values();
  EXPECT_LE(distance({values.begin(), values.begin() + 6}, {1, 2, 0, 0, 1, 2}), 4e-15);
}

TEST_P(SolverCases, LaysOneDimensionalDiagonalsAlongTheAxis) {
  Numbers rhs;
  Numbers expected;
  for (int i = 0; i < 27; ++i) {
    const double multiples[] = {4, 10, 14};  // of x = (1, 2, 3)
    rhs.emplace_back(multiples[i / 9] * (i % 9));
    expected.emplace_back((1 + i / 9) * (i % 9));  // NOLINT(bugprone-integer-division)
  }
  TridiagonalOptions options;
  options.axes = {0};
  const Array x = array(rhs, {3, 3, 3});
  solve_tridiagonal({array({1, 1}), array({2, 3, 4}), array({1, 1})}, x, x, options);
  EXPECT_LE(distance(x.values(), expected), 2e-14);
}

TEST_P(SolverCases, SolvesTheLastOf70000Systems) {
  std::vector<System> systems(70'000, dominant_system(4, 1));
  systems.back() = {"", {0, 1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1, 0}, {2, 4, 6, 3}};
  const std::vector<Outcome> outcomes = solve_batch(systems, {GetParam()});
  EXPECT_LE(distance(outcomes.back().x, {1, 2, 3, 4}), 4e-15);
  EXPECT_TRUE(std::all_of(outcomes.begin(), outcomes.end(),
                          [](const Outcome& each) { return each.status == 0 && each.backward_error <= 16; }));
}

// The fallback's grid is smaller than the batch, so each of its blocks solves several groups of systems.
TEST_P(SolverCases, SolvesThousandsOfSystemsThatNeedPivots) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  std::vector<System> systems(4501, dominant_system(300, 1));
  for (std::size_t i = 0; i < systems.size(); i += 3) systems[i].diagonal[0] = 0;
  for (const bool interleaved : {false, true}) {
    Conditions given{GetParam(), ElementType::float32};
    given.interleaved = given.in_place = interleaved;
    const std::vector<Outcome> outcomes = solve_batch(systems, given);
    EXPECT_TRUE(std::all_of(outcomes.begin(), outcomes.end(), [](const Outcome& each) {
      return each.status == 0 && each.backward_error <= 16;
    }));
  }
}

// After a transform across the other axis, each mode is a system with its own shift, and mode 0 is singular.
TEST_P(SolverCases, GivesThePoissonZeroModeAnOrdinarySolution) {
  constexpr Size n = 96;
  const auto wave = [](Size i) { return std::cos(0.3 + 6 * M_PI * static_cast<double>(i) / n); };
  const Numbers shifts{0, 0.25, 3};
  Numbers rhs;
  for (Size i = 0; i < 3 * n; ++i) rhs.push_back((2.0 + shifts[i / n]) * wave(i) - wave(i - 1) - wave(i + 1));
  const Array x = array(rhs, {3, n});
  const Array status(ElementType::int32, {3, 1}, GetParam());
  TridiagonalOptions options;
  options.periodic = true;
  solve_tridiagonal({-1, 2, -1, array(shifts)}, x, x, status, options);
  EXPECT_EQ(status.values(), (Numbers{1, 0, 0}));
  const Numbers values = x.values();
  const double constant = values[0].real() - wave(0);
  EXPECT_LE(std::abs(constant), 100);
  for (Size i = 0; i < 3 * n; ++i) EXPECT_NEAR(values[i].real() - (i < n ? constant : 0), wave(i), 1e-11);
}

TEST_P(SolverCases, AcceptsAnEmptyBatch) {
  const Array nothing(f64, {0, 5}, GetParam());
  for (const char* name : {"auto", "thomas", "pcr"}) {
    TridiagonalOptions options;
    options.method = tridiagonal_method(name);
    const TridiagonalPlan plan = plan_solve_tridiagonal({1, nothing, 1}, nothing, nothing, options);
    EXPECT_TRUE(plan.passes().empty());
    plan({1, nothing, 1}, nothing, nothing);
  }
}

TEST_P(SolverCases, APlanTakesNewScalarsAndHostData) {
  TridiagonalOptions options;
  options.device = GetParam();
  const auto layout = view(static_cast<double*>(nullptr), {3});
  const TridiagonalPlan plan = plan_solve_tridiagonal({0, 0, 0}, layout, layout, options);
  std::vector<double> x{4, 8, 8};
  plan({1, 2, 1}, view(x), view(x));
  plan({0, 0.25, 0, 0.25}, view(x), view(x));
  EXPECT_LE(distance({x.begin(), x.end()}, {2, 4, 6}), 8e-15);
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, SolverCases, testing::ValuesIn(devices()), device_label);

TEST(SolverOnTheCpu, ReachesRowsMoreThanTwoToThe32Apart) {
  constexpr Size apart = (Size{1} << 32) + 5;
  constexpr std::size_t bytes = (2 * apart + 1) * sizeof(float);
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "the system maps no 32 GB of sparse memory";
  auto* const x = static_cast<float*>(memory);
  x[0] = 4, x[apart] = 8, x[2 * apart] = 8;
  solve_tridiagonal({1, 2, 1}, view(x, {3}, Dims(apart)), view(x, {3}, Dims(apart)));
  EXPECT_LE(distance({x[0], x[apart], x[2 * apart]}, {1, 2, 3}), 2e-6);
  munmap(memory, bytes);
}

TEST(SolverOnTheCpu, KeepsTheBoundOnEachInstructionSet) {
  for (const char* isa : {"sse2", "avx2", "avx512", "neon"}) {
    const ScopedVariable chosen("BPLG_ISA", isa);
    std::vector<float> one{1};
    try {
      plan_solve_tridiagonal({0, 1, 0}, view(one), view(one));
    } catch (const Error&) {
      continue;  // the processor lacks it
    }
    for (const ElementType type : {ElementType::float32, ElementType::complex128}) {
      for (const Outcome& outcome : solve_batch({random_system(77, 1), dominant_system(77, 2)}, {{}, type})) {
        EXPECT_LE(outcome.status, TridiagonalStatus::ill_conditioned) << isa;
        EXPECT_LE(outcome.backward_error, 16) << isa;
      }
    }
  }
}

TEST(SolverOnTheCpu, SolvesForASubnormalXAndRestoresTheCallersArithmetic) {
  std::vector<float> x{4e-41F, 8e-41F, 8e-41F};
  solve_tridiagonal({1, 2, 1}, view(x), view(x));
  EXPECT_NEAR(x[2] * 1e41, 3, 0.01);
  const volatile float small = 1e-30F;
  EXPECT_GT(small * 1e-10F, 0);
}

#if BPLG_HAS_CUDA
// A capture fails on any wait, and replays the fallback for whatever the data then needs.
TEST(SolverOnTheGpu, CanBeCapturedWithItsStatusAndItsFallback) {
  BPLG_SKIP_WITHOUT_CUDA();
  const Array rhs = array_of(f64, {2, 4, 6, 3}, {}, Device::cuda());
  const Array x(f64, {4}, Device::cuda());
  const Array status(ElementType::int32, {1}, Device::cuda());
  const TridiagonalPlan plan = plan_solve_tridiagonal({1, 0, 1}, rhs, x, status);
  const OwnStream stream;
  capture_and_replay(stream, 2, [&] { plan({1, 0, 1}, rhs, x, status, bplg::Run{stream}); });
  EXPECT_EQ(status.values(), Numbers{0});
  EXPECT_LE(distance(x.values(), {1, 2, 3, 4}), 4e-15);
}
#endif

TEST(SolverArguments, AreRefusedWithTheCauseBeforeAnythingIsWritten) {
  const Array b = random_array(f64, {4, 6}, 1);
  const Array x(f64, {4, 6});
  const std::string untouched = x.bytes();
  const auto refused = [&](const TridiagonalMatrix& matrix, std::initializer_list<std::string_view> words,
                           const TridiagonalOptions& options = {}) {
    return fails_with<ArgumentError>([&] { solve_tridiagonal(matrix, b, x, options); }, words);
  };
  TridiagonalOptions periodic;
  periodic.periodic = true;
  EXPECT_TRUE(refused({Array(f64, {4}), 4, 1}, {"lower has length 4", "6 or 5"}));
  EXPECT_TRUE(refused({1, Array(f64, {5}), 1}, {"diagonal has length 5", "needs 6"}));
  EXPECT_TRUE(refused({1, 4, Array(f64, {5})}, {"upper has length 5", "periodic"}, periodic));
  EXPECT_TRUE(refused({1, Array(f64, {3, 6}), 1}, {"diagonal", "does not broadcast"}));
  EXPECT_TRUE(refused({1, Array(f64, {1, 4, 6}), 1}, {"diagonal", "rank"}));
  EXPECT_TRUE(refused({1, 4, 1, b}, {"shift", "one value a system"}));
  EXPECT_TRUE(refused({1, Array(ElementType::float32, {6}), 1}, {"diagonal is float32", "must be float64"}));
  EXPECT_TRUE(refused({1, std::complex(4.0, 1.0), 1}, {"diagonal is a complex number"}));
  EXPECT_TRUE(refused({1, (1LL << 53) + 1, 1}, {"diagonal is an integer", "float64 would round"}));
  EXPECT_TRUE(refused({1, x.alias(f64, {6}, {1}), 1}, {"overlaps"}));

  const auto fails = [](const auto& action, std::string_view words) {
    return fails_with<ArgumentError>(action, {words});
  };
  const Array no_rows(f64, {4, 0});
  const Array integers(ElementType::int32, {4, 6});
  EXPECT_TRUE(fails([&] { solve_tridiagonal({1, 4, 1}, no_rows, no_rows); }, "at least 1 row"));
  EXPECT_TRUE(fails([&] { solve_tridiagonal({1, 4, 1}, integers, integers); }, "rhs is int32"));
  EXPECT_TRUE(fails([&] { solve_tridiagonal({1, 4, 1}, b, Array(f64, {6, 4})); }, "x has shape (6, 4)"));
  EXPECT_TRUE(fails([&] { solve_tridiagonal({1, 4, 1}, b, x, integers); }, "needs (4) or (4, 1)"));
  EXPECT_TRUE(fails([&] { solve_tridiagonal({1, 4, 1}, b, x, Array(f64, {4})); }, "must be int32"));
  EXPECT_TRUE(fails(
      [&] {
        plan_solve_tridiagonal({1, 4, 1}, b, x)({1, 4, 1}, b, x, integers);
      },
      "without a status"));
  EXPECT_TRUE(fails([&] { TridiagonalPlan()({1, 4, 1}, b, x); }, "the plan is empty"));
  EXPECT_TRUE(fails([] { tridiagonal_method("lu"); }, "use auto, qr"));
  EXPECT_EQ(x.bytes(), untouched);
}

}  // namespace
}  // namespace bplg::test
