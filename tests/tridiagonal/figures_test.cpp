// What the simulator counts for `auto` on dominant systems. docs/solvers.md quotes what these print.
#include <iostream>

#include "systems.hpp"
#include "tests/support/counts.hpp"

namespace bplg::test {
namespace {

struct Figures : Counts {
  double instructions_a_row;
};

Figures figures_of(Size n, Size batch, bool interleaved, bool in_place = false,
                   ElementType type = ElementType::float32, Size off_diagonal = 0) {
  const Device gpu = Device::cuda();
  const auto filled = [&](Size length, double low, double high) {
    Numbers values(batch * length);
    std::mt19937_64 random(static_cast<std::uint64_t>(length + low));
    for (auto& value : values) value = std::uniform_real_distribution<double>(low, high)(random);
    const Dims shape{batch, length};
    return array_of(type, values, shape, gpu, interleaved ? column_major(shape) : Layout{});
  };
  const Size sides = off_diagonal == 0 ? n : off_diagonal;
  const Array lower = filled(sides, -1, 1);
  const Array diagonal = filled(n, 3, 5);
  const Array upper = filled(sides, -1, 0);
  const Array rhs = filled(n, -2, 2);
  const Array x = in_place ? rhs : filled(n, 0, 1);
  const Array status(ElementType::int32, {batch}, gpu);
  const Counts counts = count_launches({lower, diagonal, upper, rhs, x}, [&] {
    solve_tridiagonal({lower, diagonal, upper}, rhs, x, status);
  });
  EXPECT_EQ(largest(status.values()), 0);
  const Figures figures{counts,
                        static_cast<double>(counts.thread_instructions) / static_cast<double>(n * batch)};
  std::cout << name_of(type) << ' ' << batch << " x " << n << (interleaved ? " interleaved" : "")
            << (in_place ? " in place" : "") << (sides < n ? " with n - 1 off-diagonals" : "") << ": "
            << counts << ", instructions a row " << figures.instructions_a_row << '\n';
  return figures;
}

void expect_one_pass(const Figures& figures) {
  EXPECT_LE(figures.launches, 2);
  EXPECT_LE(figures.traffic, 1.1);
  EXPECT_LE(figures.instructions_a_row, 130);
  EXPECT_EQ(figures.local_bytes, 0);
}

std::vector<Size> lengths(const std::vector<Size>& usual, const std::vector<Size>& more) {
  std::vector<Size> all = usual;
  if (full()) all.insert(all.end(), more.begin(), more.end());
  return all;
}

class SolverFigures : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    const char* const arch = std::getenv("BPLG_SIM_ARCH");
    if (arch != nullptr && std::string(arch) != "sm_90") GTEST_SKIP() << "the figures are those of sm_90";
  }
};

TEST_F(SolverFigures, ContiguousSystemsTakeOnePass) {
  for (const Size n :
       lengths({64, 65, 100, 512, 1000, 2049, 4096},
               {67, 69, 128, 129, 144, 200, 256, 513, 1024, 1025, 2048, 2056, 2177, 3000, 4095}))
    expect_one_pass(figures_of(n, n < 1024 ? 64 : 8, false));
}

TEST_F(SolverFigures, NeitherShortOffDiagonalsNorSolvingInPlaceCostsAnotherPass) {
  expect_one_pass(figures_of(512, 64, false, true));
  expect_one_pass(figures_of(512, 64, false, false, ElementType::float32, 511));
  for (const Size n : lengths({}, {64, 65, 145, 256}))
    expect_one_pass(figures_of(n, 64, false, true, ElementType::float32, n - 1));
}

TEST_F(SolverFigures, InterleavedSystemsOfUpTo512RowsTakeOnePass) {
  for (const Size n : lengths({64, 65, 100, 512}, {128, 129, 256, 257, 500}))
    expect_one_pass(figures_of(n, 64, true));
}

TEST_F(SolverFigures, DoublesTakeOnePassToo) {
  for (const Size n : lengths({512}, {64, 4096})) {
    for (const bool interleaved : {false, true}) {
      if (interleaved && n > 512) continue;
      const Figures figures = figures_of(n, 32, interleaved, false, ElementType::float64);
      EXPECT_LE(figures.launches, 2);
      EXPECT_LE(figures.traffic, 1.1);
    }
  }
}

TEST_F(SolverFigures, LongerInterleavedSystemsAreReadAtMostThreeTimes) {
  for (const Size n : lengths({1024, 4096}, {513, 2048, 3000})) {
    for (const bool in_place : {false, true}) {
      const Figures figures = figures_of(n, 16, true, in_place);
      EXPECT_LE(figures.launches, 4);
      EXPECT_LE(figures.traffic, 3);
    }
  }
}

TEST_F(SolverFigures, OneSystemOfTwoToThe20RowsTakesEightLaunches) {
  for (const bool in_place : {false, true}) {
    if (in_place && !full()) continue;
    const Figures figures = figures_of(1 << 20, 1, false, in_place);
    EXPECT_LE(figures.launches, 8);
    EXPECT_LE(figures.traffic, 3);
  }
}

TEST_F(SolverFigures, AnyBatchTakesTwoLaunches) {
  float* const null = nullptr;
  const auto array = view(null, {50'000'000, 64}, Device::cuda());
  EXPECT_EQ(plan_solve_tridiagonal({array, array, array}, array, array).passes().size(), 2U);
}

}  // namespace
}  // namespace bplg::test
