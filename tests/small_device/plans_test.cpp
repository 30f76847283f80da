// Plans stay within the device's limits at any shape. These are dry runs, which compile nothing.
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/config/config_file.hpp>

#include <random>

#include "tests/engine/operators/classic.hpp"
#include "tests/engine/operators/probes.hpp"
#include "tests/small_device/device.hpp"
#include "tests/support/dry_run.hpp"

namespace bplg::test {
namespace {

using Passes = std::vector<PassInfo>;

OutputView unallocated(ElementType type, const Dims& shape) {
  return {nullptr, type, shape, detail::row_major_strides(shape), gpu};
}

Passes passes_of(const Transform& transform, ElementType precision, const Dims& shape) {
  const OutputView in = unallocated(transform.input_type(precision), transform.input_shape(shape));
  const OutputView out = unallocated(transform.output_type(precision), transform.output_shape(shape));
  return DryRun()(transform).plan(in, out).passes();
}

void expect_within_limits(const Passes& passes) {
  for (const PassInfo& pass : passes) {
    EXPECT_LE(pass.threads, 256) << pass.schedule;
    EXPECT_LE(pass.shared_bytes, 32768U) << pass.schedule;
  }
}

// Lengths are spread evenly in their logarithm, and half of them have small factors only.
template <class Check>
void for_random_shapes(int count, const Check& check) {
  std::mt19937_64 random(16);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto up_to_bits = [&](int bits) {
    return static_cast<Size>(2 + random() % (Size{2} << random() % bits));
  };
  for (int i = 0; i < count; ++i) {
    Size length = up_to_bits(16);
    if (i % 2 == 0) length = (1 + static_cast<Size>(random() % 15)) << (1 + random() % 14);
    const Dims shape{up_to_bits(10), length, i % 3 == 0 ? up_to_bits(7) : 1};
    SCOPED_TRACE(detail::text(shape));
    check(shape, random() % 2 == 0 ? float32 : float64);
  }
}

void check_transforms(int count) {
  for_random_shapes(count, [](const Dims& shape, ElementType precision) {
    for (const Function function :
         {Function::fft, Function::rfft, Function::irfft, Function::dht, Function::dct}) {
      Transform transform = Transform(function).along({1});
      if (shape[0] % 4 == 0 && shape[1] < 1000) transform.axes = {0, 1};
      SCOPED_TRACE(detail::text(transform, ' ', name_of(precision)));
      const Passes passes = passes_of(transform, precision, shape);
      expect_within_limits(passes);
      for (const PassInfo& pass : passes) EXPECT_EQ(pass.threads % detail::gpu_info(0).warp_size, 0);
    }
    const OutputView x = unallocated(precision, shape);
    expect_within_limits(plan_sort(x, x, DryRun()(along({1}))).passes());
  });
}

void check_scans_and_solvers(int count) {
  using Method = TridiagonalMethod;
  for_random_shapes(count, [](const Dims& shape, ElementType type) {
    const OutputView x = unallocated(type, shape);
    expect_within_limits(plan_scan(x, x, DryRun()(along({1}))).passes());
    expect_within_limits(plan_recurrence(x, x, x, DryRun()(along({1}))).passes());
    expect_within_limits(
        plan_reduce(x, unallocated(type, {shape[0], shape[2]}), DryRun()(along({1}))).passes());
    for (const ElementType each :
         {type, type == float32 ? ElementType::complex64 : ElementType::complex128}) {
      const OutputView z = unallocated(each, shape);
      PentadiagonalOptions options;
      options.axes = {1};
      options.periodic = shape[0] % 2 == 0 && shape[1] > 4;
      EXPECT_NO_THROW(
          expect_within_limits(plan_solve_pentadiagonal({z, z, z, z, z}, z, z, DryRun()(options)).passes()))
          << name_of(each);
    }
    for (const Method method : {Method::automatic, Method::qr, Method::thomas, Method::cr, Method::pcr,
                                Method::wang_mou, Method::ladner_fischer}) {
      SCOPED_TRACE(detail::text(name_of(method), ' ', name_of(type)));
      TridiagonalOptions options = method;
      options.axes = {1};
      EXPECT_NO_THROW(
          expect_within_limits(plan_solve_tridiagonal({x, x, x}, x, x, DryRun()(options)).passes()));
    }
  });
}

TEST_F(SmallDevice, TransformsAndSortsOfAnyShapeFit) { check_transforms(full() ? 1000 : 40); }

TEST_F(SmallDevice, ScansAndSolvesOfAnyShapeFit) { check_scans_and_solvers(full() ? 500 : 20); }

// Each stage is a kernel of its own, which alternates between two arrays of states or works in place.
TEST_F(SmallDevice, AStencilOnOneLongLineNeedsAtMostTwiceItsDataAsWorkspace) {
  constexpr Size length = 1 << 20;
  const auto workspace = [](const auto& op, const auto& in, const auto& out) {
    return static_cast<Size>(plan_butterfly(op, in, out, DryRun()()).workspace_bytes());
  };
  const auto words = view(static_cast<std::uint32_t*>(nullptr), {length}, gpu);
  EXPECT_LE(workspace(user::StencilProbe<Everywhere>{{}, 5}, words, words), length * 4);
  EXPECT_EQ(workspace(user::StencilProbe<Thinning>{{}, 6}, words, words), 0);
  EXPECT_EQ(workspace(user::StencilProbe<Filling>{{}, 7}, words, words), 0);
  // Four inputs make a state of three values, which the one output cannot hold.
  const auto x = view(static_cast<double*>(nullptr), {length}, gpu);
  EXPECT_LE(workspace(user::Reduction{}, zip(x, x, x, x), x), 2 * (3 * length * 8));
}

TEST_F(SmallDevice, BlocksAreWholeWarpsOf64) {
  with_warps_of(64, [] { check_transforms(full() ? 200 : 10); });
}

TEST_F(SmallDevice, ScansAndSolvesFitWithWarpsOf64) {
  with_warps_of(64, [] { check_scans_and_solvers(full() ? 200 : 10); });
}

// 10 nodes of radix 10 in each of 8 lines.
TEST_F(SmallDevice, ABlockIsRoundedUpToTheDevicesWarpsOnly) {
  with_warps_of(16, [] {
    Transform fft(Function::fft);
    fft.policy.emplace().radices = {10, 10};
    fft.policy->items_per_thread = 10;
    fft.policy->problems_per_block = 8;
    EXPECT_EQ(passes_of(fft, float32, {800, 100}).at(0).threads, 80);
  });
}

TEST_F(SmallDevice, ShufflesAreRefusedWhereAWarpIsNot32Threads) {
  Transform fft(Function::fft);
  fft.policy.emplace().exchange = Policy::Exchange::shuffle;
  const auto plan = [&] { return passes_of(fft, float32, {100, 256}); };
  with_warps_of(64, [&] {
    EXPECT_TRUE(fails_with<PolicyError>(plan, {"warps of 32", "have 64", "shared memory"}));
  });
  EXPECT_TRUE(mentions(plan().at(0).schedule, {"by shuffles"}));
}

TEST_F(SmallDevice, ACallersPolicyThatDoesNotFitNamesTheLimitAndTheFix) {
  const auto planning = [](Size length, const auto& set) {
    Transform fft(Function::fft);
    set(fft.policy.emplace());
    return [=] { passes_of(fft, float32, {100, length}); };
  };
  EXPECT_TRUE(fails_with<PolicyError>(planning(2048, [](Policy& policy) { policy.items_per_thread = 4; }),
                                      {"512 threads", "allows 256", "raise items_per_thread"}));
  EXPECT_TRUE(fails_with<PolicyError>(planning(1024, [](Policy& policy) { policy.problems_per_block = 4; }),
                                      {"32768 bytes", "holds 3", "lower problems_per_block"}));
  EXPECT_TRUE(fails_with<PolicyError>(planning(4096, [](Policy& policy) { policy.passes = {4096}; }),
                                      {"32768 bytes", "give more passes"}));
  EXPECT_TRUE(fails_with<PolicyError>(planning(1 << 18,
                                               [](Policy& policy) {
                                                 policy.passes = {65536, 4};
                                               }),
                                      {"524288 bytes", "has 32768", "give more passes"}));
}

TEST_F(SmallDevice, AShippedEntryThatDoesNotFitGivesWay) {
  auto& shipped = const_cast<detail::ConfigFiles&>(detail::shipped_configs());
  shipped.push_back({"configs/large.json", detail::parse_config(R"({"version": 1, "entries": [
      {"target": "sm_75", "operator": "fft", "type": "complex64", "length": 2048, "policy": {"items_per_thread": 4}},
      {"target": "sm_75", "operator": "fft", "type": "complex64", "length": 1024, "policy": {"items_per_thread": 4}}]})",
                                                                "")});
  const Passes too_large = passes_of(Function::fft, float32, {100, 2048});
  const Passes fitting = passes_of(Function::fft, float32, {100, 1024});
  shipped.pop_back();
  expect_within_limits(too_large);
  EXPECT_TRUE(mentions(too_large.at(0).source, {"configs/large.json, entry 1", "cannot run this"}));
  EXPECT_EQ(fitting.at(0).threads, 256);
}

}  // namespace
}  // namespace bplg::test
