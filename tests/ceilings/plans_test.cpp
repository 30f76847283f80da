// What holds of GPU plans for any batch: their grids fill the GPU, and their kernels do not depend on it.
// Most of these are dry runs, which compile nothing.
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/runtime/gpu_info.hpp>

#include <random>
#include <set>
#include <sstream>

#include "tests/support/dry_run.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

using detail::text;

struct Batch {
  Size lines, length;
  bool interleaved;
  Size gap;  // after each line or, if they are interleaved, each row

  OutputView array(ElementType type, Size own_length) const {
    const Dims strides = interleaved ? Dims{1, lines + gap} : Dims{own_length + gap, 1};
    return {nullptr, type, {lines, own_length}, strides, Device::cuda()};
  }
  std::string name() const {
    return text(lines, " x ", length, interleaved ? " interleaved" : "", ", gap ", gap);
  }
};

struct Outcome {
  std::string kernels;
  std::vector<PassInfo> passes;
};

struct Call {
  std::string name;
  std::function<std::vector<PassInfo>(const Batch&, DryRun&)> passes;

  Outcome dry_run(const Batch& batch) const {
    DryRun dry;
    const std::vector<PassInfo> all = passes(batch, dry);
    return {dry.kernels, all};
  }
};

Call transform_call(const Transform& transform, ElementType precision) {
  return {text(transform, ' ', name_of(precision)), [=](const Batch& batch, DryRun& dry) {
            const Dims shape{batch.lines, batch.length};
            return dry(transform)
                .plan(batch.array(transform.input_type(precision), transform.input_shape(shape)[1]),
                      batch.array(transform.output_type(precision), transform.output_shape(shape)[1]))
                .passes();
          }};
}

Call solve_call(ElementType type, TridiagonalMethod method = TridiagonalMethod::automatic) {
  return {text(name_of(method), ' ', name_of(type)), [=](const Batch& batch, DryRun& dry) {
            const OutputView x = batch.array(type, batch.length);
            const OutputView side = batch.array(type, batch.length - 1);
            return plan_solve_tridiagonal({side, x, side}, x, x, dry(TridiagonalOptions(method))).passes();
          }};
}

std::vector<Call> all_calls() {
  const auto scan = [](const Batch& batch, DryRun& dry) {
    const OutputView x = batch.array(float32, batch.length);
    return plan_scan(x, x, dry()).passes();
  };
  const auto half_scan = [](const Batch& batch, DryRun& dry) {
    const OutputView x = batch.array(ElementType::float16, batch.length);
    return plan_scan(x, x, dry()).passes();
  };
  return {transform_call(Function::fft, float32),
          transform_call(Function::fft, float64),
          transform_call(Function::rfft, float32),
          transform_call(Function::dct, float32),
          transform_call(Function::dht, float64),
          {"scan", scan},
          {"scan of halves", half_scan},
          solve_call(float32),
          solve_call(float64),
          solve_call(float32, TridiagonalMethod::qr),
          solve_call(float32, TridiagonalMethod::thomas),
          solve_call(float32, TridiagonalMethod::cr),
          solve_call(float32, TridiagonalMethod::pcr),
          solve_call(float32, TridiagonalMethod::wang_mou),
          solve_call(float32, TridiagonalMethod::ladner_fischer)};
}

class GpuPlans : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }

  Size uniform(Size low, Size high) { return low + static_cast<Size>(random_() % (high - low + 1)); }

 private:
  std::mt19937_64 random_{14};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

TEST_F(GpuPlans, AMillionPointsInTwoThousandLinesOrMoreGiveEachMultiprocessorABlock) {
  std::vector<Size> lengths{2, 16, 64, 128, 129, 256, 257, 500, 512, 513, 524};
  for (int i = 0; i < (full() ? 100 : 5); ++i) lengths.push_back(uniform(2, 524));
  const int wanted = std::min(detail::gpu_info(0).multiprocessors, 132);
  for (const Call& call : all_calls()) {
    for (const Size length : lengths) {
      for (const bool interleaved : {false, true}) {
        const Batch batch{detail::divide_up(Size{1} << 20, length) + uniform(0, 1), length, interleaved,
                          uniform(0, 2)};
        for (const PassInfo& pass : call.dry_run(batch).passes) {
          EXPECT_GE(pass.blocks, wanted) << call.name << ' ' << batch.name() << ": " << pass.steps;
        }
      }
    }
  }
}

// Only how they lie in sectors matters. Past gaps of a sector, that repeats every 16 elements.
TEST_F(GpuPlans, NoKernelIsCompiledForTheNumberOfLinesOrTheirStride) {
  for (const Call& call : all_calls()) {
    for (int trial = 0; trial < (full() ? 60 : 8); ++trial) {
      const Batch batch{uniform(40000, 50000), uniform(16, 3000), trial % 2 == 0, uniform(16, 31)};
      Batch other = batch;
      other.lines += 16 * uniform(1, 1000);
      other.gap += 16 * uniform(1, 1000);
      EXPECT_EQ(call.dry_run(batch).kernels, call.dry_run(other).kernels) << call.name << ' ' << batch.name();
    }
  }
}

TEST_F(GpuPlans, FewInterleavedLinesShareAFewKernels) {
  for (const Call& call : {solve_call(float32), transform_call(Function::dct, float32)}) {
    std::set<int> block_sizes;
    std::set<std::string> kernels;
    for (Size lines = 2; lines <= 130; ++lines) {
      const Outcome run = call.dry_run({lines, 256, true, lines % 3});
      block_sizes.insert(run.passes.front().problems_per_block);
      kernels.insert(run.kernels);
    }
    // For each size of block, rows may be aligned to 4, 8 or 16 bytes.
    EXPECT_LE(block_sizes.size(), 4U) << call.name;
    EXPECT_LE(kernels.size(), 3 * block_sizes.size() + 2) << call.name;
  }
}

TEST_F(GpuPlans, TheSmallerBlocksOfABatchThatWouldNotFillTheGpuAreRight) {
  const Transform transform = Transform(Function::fft).along({0});
  const Dims shape{512, 523};
  const Array in = random_array(complex64, shape, 1, Device::cuda());
  const Call call = transform_call(Function::fft, float32);
  EXPECT_LT(call.dry_run({523, 512, true, 0}).passes.at(0).problems_per_block,
            call.dry_run({52300, 512, true, 0}).passes.at(0).problems_per_block);
  EXPECT_TRUE(is_close(transform.result(in, shape), transform.expected(in, shape)));
}

TEST_F(GpuPlans, APolicysItemsFitABlockHoweverManyChannelsAreInterleaved) {
  Transform transform(Function::fft);
  transform.policy.emplace().items_per_thread = 8;
  for (Size channels = 1; channels <= 17; ++channels) {
    const Outcome run = transform_call(transform, float32).dry_run({channels, 1000, true, 0});
    EXPECT_LE(run.passes.at(0).items_per_thread, 8) << channels;
  }
}

TEST_F(GpuPlans, LongLinesTakeFewPasses) {
  const Call fft = transform_call(Function::fft, float32);
  EXPECT_EQ(fft.dry_run({1, Size{1} << 22, false, 0}).passes.size(), 2U);
  EXPECT_EQ(fft.dry_run({1, Size{1} << 30, false, 0}).passes.size(), 3U);
  EXPECT_EQ(solve_call(float32).dry_run({1, Size{1} << 20, false, 0}).passes.size(), 5U);
  EXPECT_EQ(solve_call(float32).dry_run({50'000'000, 64, false, 0}).passes.size(), 2U);
}

// Smaller chunks are slower: on an H200 those that fit L2 take 1.4 to 1.7 times as long as none.
TEST_F(GpuPlans, ABatchOfLongLinesIsCutOnlyToKeepItsWorkspaceWithinAGibibyte) {
  constexpr Size most = Size{1} << 30;
  for (const ElementType type : {complex64, complex128}) {
    for (Size length = 1 << 15; length <= 1 << 20; length *= 2) {
      for (const Size lines : {Size{1}, Size{3}, uniform(4, 70), uniform(100, 5000)}) {
        const OutputView x = Batch{lines, length, false, uniform(0, 2)}.array(type, length);
        DryRun dry;
        const auto bytes = static_cast<Size>(plan_fft(x, x, dry()).workspace_bytes());
        const Size whole = lines * length * size_of(type);
        EXPECT_TRUE(whole <= most ? bytes == whole : bytes > most / 2 && bytes <= most)
            << lines << " x " << length << " takes " << bytes;
      }
    }
  }
}

// On an H200, rows of 64 bytes solve 256 floats 1.7 times as fast as rows of 32.
TEST_F(GpuPlans, ALargeBatchOfInterleavedSystemsIsReadInWideRows) {
  if (detail::gpu_info(0).arch != 90) GTEST_SKIP() << "the figures are for sm_90";
  for (const ElementType type : {float32, float64}) {
    for (const auto& [length, bytes] : {std::pair{64, 128}, {129, 128}, {256, 64}, {513, 64}, {4096, 64}}) {
      const PassInfo pass = solve_call(type).dry_run({65537, length, true, 0}).passes.at(0);
      EXPECT_GE(pass.problems_per_block * size_of(type), bytes) << name_of(type) << ' ' << length;
    }
  }
}

TEST_F(GpuPlans, SystemsThatAreReadInWideRowsAreSolved) {
  const Dims shape{145, Size{16} * detail::gpu_info(0).multiprocessors + 1};
  TridiagonalOptions options;
  options.axes = {0};
  const Array b = random_array(float32, shape, 1, Device::cuda());
  const Array x(float32, shape, Device::cuda());
  const Array expected(float32, shape);
  EXPECT_EQ(plan_solve_tridiagonal({1, 4, -2}, b, x, options).passes().at(0).problems_per_block, 16);
  solve_tridiagonal({1, 4, -2}, b, x, options);
  reference::solve_tridiagonal({1, 4, -2}, b.host(), expected, options);
  EXPECT_TRUE(is_close(x, expected));
}

// Between their passes these use the output, one scratch array in two orders, or two of them.
TEST_F(GpuPlans, TransformsInChunksAreRight) {
  for (const auto& [function, length] : {std::pair{Function::fft, 128},
                                         {Function::fft, 61},
                                         {Function::rfft, 256},
                                         {Function::irfft, 256},
                                         {Function::dct, 256}}) {
    Transform transform(function);
    transform.policy.emplace().passes = {8, 16};
    transform.policy->problems_per_chunk = 3;
    const Dims shape{8, length};
    const Array in =
        random_array(transform.input_type(float32), transform.input_shape(shape), 1, Device::cuda());
    const Outcome run = transform_call(transform, float32).dry_run({8, length, false, 0});
    EXPECT_NE(run.passes.at(0).schedule.find("3 chunks"), std::string::npos) << transform;
    EXPECT_TRUE(is_close(transform.result(in, shape), transform.expected(in, shape))) << transform;
  }
}

TEST_F(GpuPlans, ChunksChangeNoKernel) {
  Transform transform(Function::fft);
  std::set<std::string> kernels;
  for (const int lines : {0, 7, 1000}) {
    transform.policy.emplace().problems_per_chunk = lines;
    kernels.insert(transform_call(transform, float32).dry_run({1000, 65536, false, 0}).kernels);
  }
  EXPECT_EQ(kernels.size(), 1U);
}

TEST_F(GpuPlans, NearbyLengthsOfAConvolutionShareTheirKernels) {
  // The filter's transform and the convolution; for overlap-save, one more for the blocks that meet an end.
  for (const auto& [length, most] : {std::pair{2900, 2U}, {100'000, 3U}}) {
    std::set<std::string> kernels;
    for (int trial = 0; trial < 24; ++trial) {
      const Size signal = length + uniform(0, 20);
      const Size taps = uniform(100, 120);
      const auto rows = [](Size lines, Size each) {
        return Batch{lines, each, false, 0}.array(float32, each);
      };
      DryRun dry;
      ConvolveOptions options =
          dry(ConvolveOptions(trial % 3 == 0 ? ConvolveMode::same : ConvolveMode::full));
      options.axes = {1};
      plan_convolve(rows(64, signal), rows(1, taps), rows(64, trial % 3 == 0 ? signal : signal + taps - 1),
                    options);
      std::istringstream lines(dry.kernels);
      for (std::string kernel; std::getline(lines, kernel);) kernels.insert(kernel);
    }
    EXPECT_EQ(kernels.size(), most) << length;
  }
}

TEST_F(GpuPlans, TheShortLevelsOfALongSortShareOnePass) {
  const OutputView x = Batch{2, 65536, false, 0}.array(float32, 65536);
  DryRun dry;
  // One for the levels up to 4096, and two for each of the other four.
  EXPECT_EQ(plan_sort(x, x, dry()).passes().size(), 9U);
}

TEST_F(GpuPlans, AnInverseRealFftThatStaysOnChipNeedsNoWorkspace) {
  const Transform transform = Transform(Function::irfft).along({1, 2});
  const Dims shape{4, 16, 16};
  const Array in = random_array(complex64, transform.input_shape(shape), 1, Device::cuda());
  const Array out(float32, shape, Device::cuda());
  const Plan plan = transform.plan(in, out);
  EXPECT_EQ(plan.passes().size(), 1U);
  EXPECT_EQ(plan.workspace_bytes(), 0U);
  plan(in, out);
  EXPECT_TRUE(is_close(out, transform.expected(in, shape)));
}

}  // namespace
}  // namespace bplg::test
