// What a GPU does to save passes, exchanges and workspace must not change what an operator sees.
#include <bplg/algorithms/reference.hpp>

#include "definition.hpp"
#include "operators/probes.hpp"

namespace bplg::test {
namespace {

using Word = std::uint32_t;
using Interleaving = user::Probe<Merge<Interleaved>>;
constexpr ElementType word = ElementType::uint32;

class GpuPasses : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_CUDA(); }

  static Options in_chunks_of(int lines) {
    Policy policy;
    policy.passes = {8, 32};
    policy.problems_per_chunk = lines;
    return with(policy);
  }

  // Checks the result, and returns how the plan ran.
  template <class Steps>
  static Plan expect_definition(const Steps& steps, const Array& x, const Array& y,
                                const Options& options = {}) {
    const Array expected(word, y.shape());
    reference::butterfly(steps, x.host().as<Word>(), expected.as<Word>(), options);
    Plan plan = plan_butterfly(steps, x.as<Word>(), y.as<Word>(), options);
    plan(x, y);
    EXPECT_TRUE(is_equal(y, expected)) << plan.explain();
    EXPECT_TRUE(y.halo_is_intact());
    return plan;
  }

  const Device gpu = Device::cuda();
};

TEST_F(GpuPasses, ChunksNumberTheirLinesThroughTheBatchAndShareOneWorkspace) {
  for (const int lines : {1, 5, 20, 21, 22}) {
    const Array x = random_array(word, {21, 256}, 1, gpu, {{260, 1}, 64});
    const Array y(word, x.shape(), gpu, {{-256, 1}, 64});
    EXPECT_EQ(expect_definition(Interleaving{}, x, y, in_chunks_of(lines)).workspace_bytes(),
              std::min(lines, 21) * 1024U);
  }
}

TEST_F(GpuPasses, ChunksRunInPlaceAndTakeWholeSlabsOfInterleavedLines) {
  const Array x = random_array(word, {7, 256, 3}, 1, gpu);
  Options options = in_chunks_of(5);
  options.axes = {1};
  EXPECT_EQ(expect_definition(Interleaving{}, x, x, options).workspace_bytes(), 6 * 1024U);
}

TEST_F(GpuPasses, ABatchWhoseLinesAreAllInterleavedIsOneChunk) {
  const Array x = random_array(word, {21, 256}, 1, gpu, column_major({21, 256}));
  EXPECT_EQ(expect_definition(Interleaving{}, x, x, in_chunks_of(5)).workspace_bytes(), 21 * 1024U);
}

TEST_F(GpuPasses, ChunksKeepAMapsFurtherInputAndTwoScratchArraysInStep) {
  const Dims shape{7, 256};
  const Array x = random_array(word, shape, 1, gpu);
  const Array divisors = array_of(word, {1, 2, 3, 4, 5, 6, 7}, {7, 1}, gpu);
  const Array y(word, shape, gpu);
  const Array expected(word, shape);
  const auto steps = [](const Array& by) {
    return pipeline().then(Interleaving{}).map(user::Quotient{}, by.as<Word>()).then(Interleaving{});
  };
  const Array on_host = divisors.host();
  reference::butterfly(steps(on_host), x.host().as<Word>(), expected.as<Word>());
  const Plan plan = plan_butterfly(steps(divisors), x.as<Word>(), y.as<Word>(), in_chunks_of(3));
  plan(x, divisors, y);
  EXPECT_TRUE(is_equal(y, expected));
  EXPECT_EQ(plan.workspace_bytes(), 2 * 3 * 1024U);
}

TEST_F(GpuPasses, ANegativeChunkIsRefused) {
  const Array x(word, {2, 256}, gpu);
  EXPECT_TRUE(fails_with<PolicyError>(
      [&] { butterfly(Interleaving{}, x.as<Word>(), x.as<Word>(), in_chunks_of(-1)); },
      {"problems_per_chunk", "negative"}));
}

TEST_F(GpuPasses, RoutesThatTakeTheLineInRunsNeedNoStageAtAnyAlignment) {
  const auto steps = pipeline().then(user::Gathering{}).then(Interleaving{}).then(user::Scattering{});
  const Dims shape{3, 1024};
  for (const Layout& layout : {Layout{{}, 64}, Layout{{}, 68}, Layout{{1025, 1}, 64}, column_major(shape)}) {
    const Plan plan =
        expect_definition(steps, random_array(word, shape, 1, gpu, layout), Array(word, shape, gpu, layout));
    EXPECT_EQ(plan.passes().at(0).schedule.find("route"), std::string::npos) << plan.explain();
  }
}

}  // namespace
}  // namespace bplg::test
