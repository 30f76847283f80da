// What the simulator counts for `auto` on dominant systems. docs/solvers.md quotes what these print.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/plan/gpu/block.hpp>
#include <bplg/plan/gpu/tree_shape.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <iostream>
#include <set>

#include "systems.hpp"
#include "tests/support/counts.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

constexpr ElementType f32 = ElementType::float32;
constexpr ElementType f64 = ElementType::float64;
constexpr ElementType c64 = ElementType::complex64;
constexpr ElementType c128 = ElementType::complex128;

struct Batch {
  Size rows, systems;
  bool interleaved;
  Types types;
  Size gap;  // after each system or, if they are interleaved, each row
  bool in_place = false, short_sides = false;
  Size offset = 0;  // of each array's first element in its sector

  Size bytes() const { return size_of(types.unknowns); }

  Batch starting_at(Size element) const {
    Batch changed = *this;
    changed.offset = element;
    return changed;
  }

  Batch overwritten(bool with_short_sides = false) const {
    Batch changed = *this;
    changed.in_place = true;
    changed.short_sides = with_short_sides;
    return changed;
  }
};

Batch contiguous(Size rows, Types type = f32, Size gap = 0) {
  return {rows, rows < 1000 ? 64 : 8, false, type, gap};
}
Batch interleaved(Size rows, Size systems, Types type = f32, Size gap = 0) {
  return {rows, systems, true, type, gap};
}

std::ostream& operator<<(std::ostream& stream, const Batch& batch) {
  const bool mixed = batch.types.coefficients != batch.types.unknowns;
  return stream << name_of(batch.types.unknowns) << (mixed ? " with a real matrix " : " ") << batch.systems
                << " x " << batch.rows << (batch.interleaved ? " interleaved" : "")
                << (batch.gap > 0 ? detail::text(" with gaps of ", batch.gap) : "")
                << (batch.offset > 0 ? detail::text(" from element ", batch.offset) : "")
                << (batch.in_place ? " in place" : "")
                << (batch.short_sides ? " with n - 1 off-diagonals" : "");
}

struct Figures : Counts {
  double instructions_a_row;
  Size first_warps;  // resident in the first launch
};

Figures figures_of(const Batch& batch) {
  const Device gpu = Device::cuda();
  const auto filled = [&](ElementType type, Size length, double low, double high) {
    Numbers values(batch.systems * length);
    std::mt19937_64 random(static_cast<std::uint64_t>(length + low));
    for (auto& value : values) value = std::uniform_real_distribution<double>(low, high)(random);
    return array_of(type, values, {batch.systems, length}, gpu,
                    {batch.interleaved ? Dims{1, batch.systems + batch.gap} : Dims{length + batch.gap, 1},
                     batch.offset * size_of(type)});
  };
  const Size n = batch.rows;
  const auto [coefficients, unknowns] = batch.types;
  const Array lower = filled(coefficients, batch.short_sides ? n - 1 : n, -1, 1);
  const Array diagonal = filled(coefficients, n, 3, 5);
  const Array upper = filled(coefficients, batch.short_sides ? n - 1 : n, -1, 0);
  const Array rhs = filled(unknowns, n, -2, 2);
  const Array x = batch.in_place ? rhs : filled(unknowns, n, 0, 1);
  const Array expected(unknowns, x.shape());
  solve_tridiagonal({lower.host(), diagonal.host(), upper.host()}, rhs.host(), expected);

  const Array status(ElementType::int32, {batch.systems}, gpu);
  const TridiagonalPlan plan = plan_solve_tridiagonal({lower, diagonal, upper}, rhs, x, status);
  const Counts counts = count_launches({lower, diagonal, upper, rhs, x}, [&] {
    plan({lower, diagonal, upper}, rhs, x, status);
  });
  EXPECT_EQ(largest(status.values()), 0);
  EXPECT_TRUE(is_close(x, expected));
  const PassInfo first = plan.passes().front();
  const Size blocks = detail::gpu::blocks_with(first.threads, first.registers,
                                               static_cast<Size>(first.shared_bytes), detail::gpu_info(0));
  const Figures figures{counts,
                        static_cast<double>(counts.thread_instructions) / static_cast<double>(x.size()),
                        blocks * ((first.threads + 31) / 32)};
  std::cout << "sm_" << detail::gpu_info(0).arch << ' ' << batch << ": " << counts << ", instructions a row "
            << figures.instructions_a_row << ", warps in the first launch " << figures.first_warps
            << std::endl;
  return figures;
}

void expect_sound_kernels(const Batch& batch, const Figures& figures) {
  EXPECT_GE(figures.resident_warps, 16);
  EXPECT_EQ(figures.local_bytes, 0);
  // Nearly all accesses move 16 bytes, if the rows or the systems are aligned to that, or have no gaps.
  const auto is_words = [&](Size count) { return count * batch.bytes() % 16 == 0; };
  if (batch.interleaved ? is_words(batch.systems) && is_words(batch.gap) && is_words(batch.offset)
                        : batch.gap == 0) {
    EXPECT_GE(figures.global_width, 13);
  }
}

void expect_one_pass(const Batch& batch, double traffic = 1.1) {
  SCOPED_TRACE(detail::text(batch));
  const Figures figures = figures_of(batch);
  EXPECT_LE(figures.launches, 2);
  EXPECT_LE(figures.traffic, traffic);
  EXPECT_LE(figures.instructions_a_row, batch.types.unknowns == f32 ? 130 : 260);
  expect_sound_kernels(batch, figures);
}

void expect_few_passes(const Batch& batch, int launches) {
  SCOPED_TRACE(detail::text(batch));
  const Figures figures = figures_of(batch);
  EXPECT_LE(figures.launches, launches);
  EXPECT_LE(figures.traffic, 3);
  expect_sound_kernels(batch, figures);
}

// No kernel can request less than the sectors that hold the elements.
double least_traffic(const Batch& batch) {
  const Size stretch = batch.interleaved ? batch.systems : batch.rows;
  std::set<Size> sectors;
  for (Size i = 0; i < batch.rows * batch.systems; ++i)
    sectors.insert((batch.offset + i + i / stretch * batch.gap) * batch.bytes() / 32);
  return 32.0 * static_cast<double>(sectors.size()) /
         static_cast<double>(batch.rows * batch.systems * batch.bytes());
}

std::vector<Size> sizes(const std::vector<Size>& usual, const std::vector<Size>& more) {
  std::vector<Size> all = usual;
  if (full()) all.insert(all.end(), more.begin(), more.end());
  return all;
}

class SolverFigures : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_SIMULATOR();
    if (detail::gpu_info(0).arch != 90) GTEST_SKIP() << "the figures are those of sm_90";
  }
};

TEST_F(SolverFigures, ContiguousSystemsTakeOnePass) {
  for (const Size n :
       sizes({64, 65, 512, 1000, 2049, 4096}, {69, 100, 129, 144, 256, 513, 1080, 2177, 3000, 4095}))
    expect_one_pass(contiguous(n));
}

TEST_F(SolverFigures, NeitherShortOffDiagonalsNorSolvingInPlaceCostsAnotherPass) {
  expect_one_pass(contiguous(512).overwritten());
  for (const Size n : sizes({512}, {64, 65, 145})) expect_one_pass(contiguous(n).overwritten(true));
}

TEST_F(SolverFigures, InterleavedSystemsOfUpTo512RowsTakeOnePass) {
  for (const Size n : sizes({64, 100, 512}, {65, 129, 257, 500})) expect_one_pass(interleaved(n, 64));
}

TEST_F(SolverFigures, SoDoThoseWhoseRowsStartWithinSectors) {
  for (const Size systems : sizes({65}, {3, 68})) expect_one_pass(interleaved(100, systems));
  expect_one_pass(interleaved(128, 89));
  if (!full()) return;
  for (const Size systems : {65, 68, 89}) expect_one_pass(interleaved(512, systems));
  expect_one_pass(interleaved(64, 177).overwritten());
  expect_one_pass(interleaved(257, 257));
  expect_one_pass(interleaved(129, 129, f64));
}

// The inside of a grid with a halo: its rows are whole sectors apart, and all start within one.
TEST_F(SolverFigures, SoDoThoseWhosePointersLieWithinSectors) {
  expect_one_pass(interleaved(100, 126, f32, 2).starting_at(1));
  if (!full()) return;
  expect_one_pass(interleaved(512, 120, f32, 8).starting_at(4));
  expect_one_pass(interleaved(512, 62, f64, 2).starting_at(1).overwritten());
  const Batch narrow = interleaved(64, 64, f32, 8).starting_at(5);
  expect_one_pass(narrow, least_traffic(narrow) + 0.02);
  expect_few_passes(interleaved(4096, 62, f32, 2).starting_at(1), 4);
}

// A system has a power of two of threads, so a few rows more halve the runs.
TEST_F(SolverFigures, SoDoStripsWithTheShortestRunsAndTheLongest) {
  expect_one_pass(interleaved(300, 89));
  if (!full()) return;
  expect_one_pass(interleaved(300, 65));
  for (const Size n : {80, 150, 244}) expect_one_pass(interleaved(n, 177));
  for (const Size n : {129, 257, 481}) expect_one_pass(interleaved(n, 81));
}

TEST_F(SolverFigures, SoDoFewSystemsInOneBlock) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  for (const Batch& batch :
       {interleaved(400, 3), interleaved(1531, 3), interleaved(545, 9), interleaved(129, 9, f64)})
    expect_one_pass(batch);
}

// Of the strips, these have the fewest rounds to make up for their set-up.
TEST_F(SolverFigures, SoDoSlightlyMoreThanFitOne) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  for (const Batch& batch : {interleaved(257, 33), interleaved(257, 49), interleaved(385, 25)})
    expect_one_pass(batch);
}

TEST_F(SolverFigures, GapsCostLittleMoreThanTheSectorsThatTheyShare) {
  expect_one_pass(contiguous(64, f32, 1));
  if (!full()) return;
  for (const Size n : {65, 100, 1000}) expect_one_pass(contiguous(n, f32, 2));
  expect_one_pass(interleaved(64, 65, f32, 1));
  expect_one_pass(interleaved(128, 128, f32, 2));
  // The statuses add up to 0.02.
  for (const Batch& batch : {contiguous(64, f32, 9), interleaved(100, 32, f32, 9), interleaved(64, 9, f32, 1),
                             interleaved(128, 32, f32, 12), interleaved(64, 4, f32, 8),
                             interleaved(105, 3, f32, 4), interleaved(65, 2, f32, 1)}) {
    EXPECT_GT(least_traffic(batch), 1.1);
    expect_one_pass(batch, least_traffic(batch) + 0.02);
  }
}

TEST_F(SolverFigures, DoublesTakeOnePassToo) {
  for (const Size n : sizes({512}, {64, 1000, 1080, 3000, 4096})) expect_one_pass(contiguous(n, f64));
  for (const Size n : sizes({512}, {64})) expect_one_pass(interleaved(n, 32, f64));
}

TEST_F(SolverFigures, LongerInterleavedSystemsAreReadAtMostThreeTimes) {
  const auto both_ways = [](const Batch& batch) {
    expect_few_passes(batch, 4);
    expect_few_passes(batch.overwritten(), 4);
  };
  for (const Size n : sizes({1024, 4096}, {1080, 3000})) both_ways(interleaved(n, 16));
  for (const Size systems : sizes({}, {3, 12, 33, 65})) both_ways(interleaved(4096, systems));
  if (full()) both_ways(interleaved(1025, 65));
}

TEST_F(SolverFigures, OneSystemOfTwoToThe20RowsTakesEightLaunches) {
  const Batch batch{1 << 20, 1, false, f32, 0};
  expect_few_passes(batch, 8);
  if (full()) expect_few_passes(batch.overwritten(), 8);
}

TEST_F(SolverFigures, AnyBatchTakesTwoLaunches) {
  float* const null = nullptr;
  const auto array = view(null, {50'000'000, 64}, Device::cuda());
  EXPECT_EQ(plan_solve_tridiagonal({array, array, array}, array, array).passes().size(), 2U);
}

class SolverFiguresOn : public testing::TestWithParam<const char*> {};

// A system takes one pass if its four arrays fit a block's shared memory.
TEST_P(SolverFiguresOn, HoldAsFarAsSharedMemoryAllows) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const ScopedVariable chip("BPLG_SIM_ARCH", GetParam());
  in_fresh_process([] {
    const detail::GpuInfo& gpu = detail::gpu_info(0);
    std::vector<Batch> all{contiguous(64),        contiguous(1080),     contiguous(3000),
                           contiguous(1000, f64), interleaved(128, 89), interleaved(500, 16),
                           interleaved(300, 89),  interleaved(257, 65)};
    if (gpu.arch == 100) all.push_back(interleaved(113, 68));  // its first kernel spills, with NVRTC 13.0
    // The chips that are shortest of shared memory and of registers.
    if (gpu.arch == 75 || gpu.arch == 120) {
      all.insert(all.end(),
                 {contiguous(4096), contiguous(3000, f64), interleaved(512, 65), interleaved(512, 33, f64),
                  interleaved(100, 65), interleaved(129, 129, f64), interleaved(257, 25, f32, 1)});
      expect_few_passes(interleaved(3000, 16), 2);
      expect_few_passes(interleaved(3000, 16, f64), 2);
    }
    for (const Batch& batch : all) {
      if (4 * batch.rows * batch.bytes() <= static_cast<Size>(gpu.shared_per_block)) {
        expect_one_pass(batch);
      } else {
        expect_few_passes(batch, 2);
      }
    }
  });
}

// A complex double matrix needs more than a small chip's shared memory for 16 warps, and its `qr` more
// registers than any chip's. See docs/solvers.md.
TEST_P(SolverFiguresOn, ComplexSystemsKeepSixteenWarpsWhereTheirMergesFit) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const ScopedVariable chip("BPLG_SIM_ARCH", GetParam());
  in_fresh_process([] {
    const int arch = detail::gpu_info(0).arch;
    const bool roomy = arch == 80 || arch == 90 || arch == 100;
    for (const Types types : {Types(c64), Types(f64, c128), Types(c128)}) {
      const bool in_float = types.unknowns == c64;
      const bool largest = types.coefficients == c128;
      for (const Batch& batch : {contiguous(1000, types), interleaved(256, 32, types)}) {
        SCOPED_TRACE(detail::text(batch));
        const Figures figures = figures_of(batch);
        EXPECT_LE(figures.launches, 2);
        EXPECT_LE(figures.traffic, 1.1);
        EXPECT_EQ(figures.local_bytes, 0);
        EXPECT_GE(figures.first_warps, largest && !roomy ? 8 : 16);
        if (in_float || (!largest && arch != 75)) {
          EXPECT_GE(figures.resident_warps, 16);
        }
      }
    }
  });
}

// The block that a plan would compile first. The cases above hold such blocks to the simulator's counts.
detail::gpu::TreeBlock first_block(const Batch& batch) {
  const Size bytes = batch.bytes();
  const Dims strides =
      batch.interleaved ? Dims{bytes, batch.systems * bytes} : Dims{batch.rows * bytes, bytes};
  const detail::Operand array{1, 0, batch.types.unknowns, {batch.systems, batch.rows}, strides};
  detail::TreeSweep sweep{1, {{array}, {array}, {array}, {array}, {array}}, array, std::nullopt};
  detail::TreeInput& shift = sweep.inputs[detail::tridiagonal::shift_at];
  shift.array.strides = {0, 0};
  shift.by_value = true;
  return detail::gpu::choose_block(detail::tridiagonal::checked_elimination_step(sweep), sweep,
                                   detail::batch_of(sweep), detail::gpu_info(0));
}

void expect_room_for_sixteen_warps(const Batch& batch) {
  const detail::gpu::TreeBlock block = first_block(batch);
  EXPECT_GE(block.resident * ((block.all_threads() + 31) / 32), 16) << batch;
  if (batch.interleaved && batch.rows <= 512 && batch.systems * batch.bytes() % 32 != 0) {
    EXPECT_TRUE(block.is_strip() || block.has_all_columns()) << batch;
  }
}

TEST_P(SolverFiguresOn, TheRuleLeavesRoomForSixteenWarpsAtEveryLength) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const ScopedVariable chip("BPLG_SIM_ARCH", GetParam());
  in_fresh_process([] {
    for (const ElementType type : {f32, f64}) {
      for (Size n = 64; n <= 4096 && !HasFailure(); n += full() ? 1 : 61) {
        expect_room_for_sixteen_warps(contiguous(n, type));
        for (const Size systems : {2, 3, 9, 17, 33, 64, 65, 68, 89, 1001})
          expect_room_for_sixteen_warps(interleaved(n, systems, type));
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Chips, SolverFiguresOn,
                         testing::Values("sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"),
                         [](const testing::TestParamInfo<const char*>& chip) {
                           return std::string(chip.param);
                         });

}  // namespace
}  // namespace bplg::test
