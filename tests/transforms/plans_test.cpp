// Plans: sharing them between threads and streams, their workspace, their policies and their cache.
#include <thread>

#include "tests/support/process.hpp"
#include "tests/transforms/suite.hpp"

#if BPLG_HAS_CUDA
#include "tests/support/driver.hpp"
#endif

namespace bplg::test {
namespace {

// With null pointers, which will do for planning.
Plan plan_for(Device device, const Transform& transform, ElementType precision, const Dims& shape) {
  return transform.plan(
      InputView(nullptr, transform.input_type(precision), transform.input_shape(shape), device),
      OutputView(nullptr, transform.output_type(precision), transform.output_shape(shape), device));
}

Plan plan_for(Device device, const Case& c) { return plan_for(device, c.transform, c.precision, c.shape); }

TEST_P(Transforms, APlanGivesTheBitsOfADirectCallEachTime) {
  for_each_case([](const Case& c) {
    const Plan plan = plan_for(device(), c);
    EXPECT_EQ(plan.device(), device());
    const std::string direct = c.result(c.input(device())).bytes();
    for (int run = 0; run < 2; ++run) {
      const Array out = c.output(device());
      plan(c.input(device()), out);
      EXPECT_TRUE(out.bytes() == direct);
    }
  });
}

TEST(Threads, TheirNumberChangesNoBit) {
  const auto expect_same_bits = [](Transform transform, ElementType precision, const Dims& shape) {
    const Array in = random_array(transform.input_type(precision), transform.input_shape(shape), 1);
    transform.run.threads = 1;
    const std::string alone = transform.result(in, shape).bytes();
    for (const int threads : {2, 3, 8}) {
      transform.run.threads = threads;
      EXPECT_TRUE(transform.result(in, shape).bytes() == alone)
          << transform << ' ' << shape << ", " << threads << " threads";
    }
  };
  // Large enough to be worth dividing.
  for (const Transform& transform : distinct_transforms()) {
    expect_same_bits(transform, float32, {4099, 32});
    expect_same_bits(transform, float64, {67, 1009});
    expect_same_bits(transform.along({0, 1}), float32, {360, 400});
  }
  expect_same_bits(Function::fft, float32, {Size{1} << 20});
  expect_same_bits(Function::rfft, float64, {3, 108000});
  expect_same_bits(Function::fft, float64, {100003});
}

// Thread t transforms t times an impulse.
void expect_shared_by_threads(Device device, const Dims& shape, ElementType precision) {
  const Plan plan = plan_for(device, Function::fft, precision, shape);
  const auto work = [&](int t) {
    std::vector<std::complex<double>> values(shape[0] * shape[1]);
    for (Size row = 0; row < shape[0]; ++row) values[row * shape[1]] = t;
    const Array in = array_of(complex_type(precision), values, shape, device);
    std::fill(values.begin(), values.end(), t);
    const Array out(in.type(), shape, device);
    for (int run = 0; run < (device.is_cpu() ? 10 : 1); ++run) plan(in, out, {nullptr, {}, 1 + t % 2});
    EXPECT_TRUE(is_close(out, array_of(complex128, values, shape)));
  };
  std::vector<std::thread> threads;
  for (int t = 1; t <= 8; ++t)
    threads.emplace_back([&, t] { attempt(detail::text("thread ", t, ' ', shape), [&] { work(t); }); });
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Transforms, OnePlanServesManyThreads) {
  expect_shared_by_threads(device(), {1, 4}, float32);
  for_each_case([](const Case& c) {
    if (c.transform.function == Function::fft && !c.transform.real_input)
      expect_shared_by_threads(device(), c.shape, c.precision);
  });
}

// Returns whether the plan wrote to the workspace.
bool expect_within_workspace(const Transform& transform, const Array& in, const Dims& shape) {
  const Array out(transform.output_type(in.type()), transform.output_shape(shape), in.device());
  const Plan plan = transform.plan(in, out);
  const std::size_t bytes = plan.workspace_bytes();
  if (bytes == 0) return false;
  // Aligned to 16 bytes and no more, and full of NaNs.
  const Array workspace(float32, {(bytes + 3) / 4}, in.device(), {{}, 272});
  const std::string blank = workspace.bytes();
  const std::string unwritten = out.bytes();
  const auto with_too_little = [&] { plan(in, out, {nullptr, {workspace.data(), bytes - 1}}); };
  EXPECT_TRUE(fails_with<ArgumentError>(with_too_little, {"workspace", std::to_string(bytes)}));
  EXPECT_TRUE(out.bytes() == unwritten);

  plan(in, out, {nullptr, {workspace.data(), bytes}, 2});
  EXPECT_TRUE(out.bytes() == transform.result(in, shape).bytes());
  EXPECT_TRUE(workspace.halo_is_intact());
  return workspace.bytes() != blank;
}

TEST_P(Transforms, StayWithinTheCallersWorkspaceAndNeedNoMore) {
  int used = 0;
  for_each_case(
      [&](const Case& c) { used += expect_within_workspace(c.transform, c.input(device()), c.shape); });
  used += expect_within_workspace(Transform(Function::irfft).along({0, 1}).with(Norm::ortho),
                                  random_array(complex128, {6, 6}, 1, device()), {6, 10});
  if (device().is_cpu()) {
    // Shorter lines stay in a thread's own buffers.
    const Dims shape(2, Size{1} << 20);
    EXPECT_TRUE(expect_within_workspace(Function::fft, random_array(complex128, shape, 1), shape));
  }
  EXPECT_GT(used, 0) << "no plan used the workspace that it was lent";
}

TEST_P(Transforms, AWorkspaceThatOverlapsAnArrayIsRefused) {
  const Size n = device().is_cpu() ? 1 << 20 : 61440;
  const Array memory(complex64, {4 * n}, device());
  auto* const first = static_cast<std::complex<float>*>(memory.data());
  const auto x = view(first, {n}, device());
  const Plan plan = plan_fft(x, x);
  const std::size_t bytes = plan.workspace_bytes();
  ASSERT_GT(bytes, 0U);
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        plan(x, x, {nullptr, {first + n - 2, bytes}});
      },
      {"the workspace overlaps the input"}));
  plan(x, x, {nullptr, {first + n, bytes}});
}

// Between families, options would lose members without a word.
static_assert(std::is_convertible_v<Options, WhtOptions> && std::is_convertible_v<FftOptions, DctOptions>);
static_assert(!std::is_convertible_v<FftOptions, WhtOptions> &&
              !std::is_convertible_v<RfftOptions, DctOptions>);

TEST_P(Transforms, WorkspaceIsAtMostTheLargerOfInputAndOutput) {
  const auto expect_bounded = [](const Transform& transform, ElementType precision, const Dims& shape) {
    const Size in =
        detail::checked_count(transform.input_shape(shape)) * size_of(transform.input_type(precision));
    const Size out =
        detail::checked_count(transform.output_shape(shape)) * size_of(transform.output_type(precision));
    const bool odd_real = transform.function > Function::ifft && shape[shape.size() - 1] % 2 == 1;
    const int allowed = odd_real || (transform.has_types() && transform.type == 1) ? 2 : 1;
    // The sine of type 1 is an FFT of N + 1 complex points, one more than twice a line holds.
    const bool sine = transform.function == Function::dst || transform.function == Function::idst;
    const Size odd_points = sine && transform.type == 1 ? 2 * in / shape[shape.size() - 1] : 0;
    EXPECT_LE(plan_for(device(), transform, precision, shape).workspace_bytes(),
              allowed * std::max(in, out) + odd_points)
        << transform << ' ' << shape;
  };
  for_each_case([&](const Case& c) {
    if (c.path != Path::prime && c.path != Path::long_prime)
      expect_bounded(c.transform, c.precision, c.shape);
  });
  if (!device().is_cpu()) return;
  for (const Transform& transform : distinct_transforms()) {
    if (transform.has_types() && transform.type == 1) continue;
    expect_bounded(transform, float32, {Size{1} << 20});
    expect_bounded(transform, float64, {59049});
    expect_bounded(transform.along({0, 1}), float32, {1024, 1024});
  }
}

TEST_P(Transforms, TheCacheOfPlansStaysUnderItsLimit) {
  const std::size_t usual = cache_limit();
  // A GPU varies the batch, which makes new plans but no new kernels.
  const auto run_fifty = [](std::size_t limit) {
    clear_caches();
    set_cache_limit(limit);
    std::size_t most = 0;
    for (Size i = 1; i <= 50; ++i) {
      const Dims shape = device().is_cpu() ? Dims(1, 100 * i) : Dims(36 + i, 16);
      expect_reference_result(Function::fft, random_array(complex64, shape, i, device()), shape);
      most = std::max(most, cache_bytes());
    }
    return most;
  };
  const std::size_t limit = run_fifty(usual) / 3;
  EXPECT_GT(limit, 0U);
  EXPECT_LE(run_fifty(limit), limit);
  set_cache_limit(usual);
}

TEST_P(Transforms, APlanOutlivesTheCaches) {
  const Case c(Function::fft, Path::prime, float32);
  const Plan plan = plan_for(device(), c);
  clear_caches();
  EXPECT_EQ(cache_bytes(), 0U);
  const Array out = c.output(device());
  plan(c.input(device()), out);
  EXPECT_TRUE(is_close(out, c.expected()));
}

TEST(Fork, AChildCanUseTheCpuAfterItsParentHasUsedThreads) {
  Transform transform(Function::fft);
  transform.run.threads = 4;
  const Array in = random_array(complex64, {512, 1024}, 1);
  const std::string parents = transform.result(in, in.shape()).bytes();
  EXPECT_TRUE(child_succeeded(start_child([&] {
    const Array fresh = random_array(complex64, {512, 360}, 2);
    return transform.result(in, in.shape()).bytes() == parents &&
           is_close(transform.result(fresh, fresh.shape()), transform.expected(fresh, fresh.shape()));
  })));
}

Transform fft_with(const Policy& policy) {
  Transform transform(Function::fft);
  transform.policy = policy;
  return transform;
}

TEST_P(Transforms, APolicyChangesThePlanAndNotTheResult) {
  const Array in = random_array(complex64, {19, 256}, 1, device());
  std::vector<std::string> results;
  for (const std::vector<int>& radices : {std::vector{8, 8, 4}, std::vector{4, 8, 8}}) {
    Policy policy;
    policy.radices = radices;
    policy.lanes = Policy::Lanes::batch;  // along a line, a CPU makes its lanes a radix
    const std::vector<PassInfo> passes = plan_for(device(), fft_with(policy), float32, in.shape()).passes();
    ASSERT_EQ(passes.size(), 1U);
    EXPECT_EQ(passes[0].radices, radices);
    EXPECT_EQ(passes[0].source, "the caller");
    expect_reference_result(fft_with(policy), in, in.shape());
    results.push_back(fft_with(policy).result(in, in.shape()).bytes());
  }
  EXPECT_TRUE(results[0] != results[1]) << "other radices would round differently";
}

TEST_P(Transforms, EveryFieldOfAPolicyKeepsTheResult) {
  std::vector<Policy> policies(4);
  policies[0].passes = {16, 16};
  policies[1].weights = Policy::Weights::factored;
  policies[1].lanes = Policy::Lanes::batch;
  policies[1].shared_layout = Policy::SharedLayout::dense;
  policies[2].weights = Policy::Weights::table;
  policies[2].lanes = Policy::Lanes::line;
  policies[2].items_per_thread = 8;
  policies[2].problems_per_block = 3;
  policies[3].radices = {16, 16};
  if (!device().is_opencl()) policies[3].exchange = Policy::Exchange::shuffle;
  const Array in = random_array(complex64, {19, 256}, 1, device());
  for (const Policy& policy : policies) {
    SCOPED_TRACE(detail::to_json(policy));
    expect_reference_result(fft_with(policy), in, in.shape());
  }
  if (device().is_cpu()) return;
  EXPECT_EQ(plan_for(device(), fft_with(policies[0]), float32, in.shape()).passes().size(), 2U);
  const PassInfo pass = plan_for(device(), fft_with(policies[2]), float32, in.shape()).passes().at(0);
  EXPECT_EQ(pass.items_per_thread, 8);
  EXPECT_EQ(pass.problems_per_block, 3);
  EXPECT_EQ(pass.threads, 3 * 256 / 8);
}

TEST_P(Transforms, APolicyThatCannotRunIsRefusedWithItsReason) {
  const auto refused = [](const Policy& policy, Size length, std::initializer_list<std::string_view> parts) {
    return fails_with<PolicyError>(
        [&] {
          plan_for(device(), fft_with(policy), float32, {4096, length});
        },
        parts);
  };
  Policy policy;
  policy.radices = {8, 8};
  EXPECT_TRUE(refused(policy, 256, {"the caller", "256", "multiply to 64"}));
  policy.radices = {16, 16};
  policy.items_per_thread = 4;
  EXPECT_TRUE(refused(policy, 256, {"items_per_thread", "16"}));
  if (device().is_cpu()) return;
  policy.items_per_thread = 16;
  policy.problems_per_block = 128;
  EXPECT_TRUE(refused(policy, 256, {"the caller", "128 problems"}));
  policy = {};
  policy.passes = {Size{1} << 20};
  EXPECT_TRUE(refused(policy, Size{1} << 20, {"the caller", "1048576"}));
}

#if BPLG_HAS_CUDA

TEST_P(Transforms, OnePlanServesSeveralStreamsAtOnce) {
  if (!device().is_cuda()) GTEST_SKIP() << "only CUDA has streams";
  for_each_case([](const Case& c) {
    const Plan plan = plan_for(device(), c);
    const Array in = c.input(device());
    const Array outputs[] = {c.output(device()), c.output(device())};
    const OwnStream streams[2];
    for (int i = 0; i < 2; ++i) plan(in, outputs[i], {streams[i]});
    for (int i = 1; i >= 0; --i) {
      detail::synchronize(0, streams[i]);
      EXPECT_TRUE(is_close(outputs[i], c.expected()));
    }
  });
}

TEST_P(Transforms, APlanCanBeCapturedInAGraph) {
  if (!device().is_cuda()) GTEST_SKIP() << "only CUDA has graphs";
  for_each_case([](const Case& c) {
    const Plan plan = plan_for(device(), c);
    // The shifted arrays need the kernel for unaligned data, which must not be compiled on first use.
    const Array in = c.input(device(), {{}, c.is_long() ? 0 : size_of(c.precision)});
    const Array out = c.output(device());
    const OwnStream stream;
    capture_and_replay(stream, 2, [&] { plan(in, out, {stream}); });
    EXPECT_TRUE(is_close(out, c.expected()));
  });
}

TEST_P(Transforms, RunningAPlanLoadsNothingAndWaitsForNothing) {
  if (!device().is_cuda() || !simulated()) GTEST_SKIP() << "only the simulator can show this";
  for_each_case([](const Case& c) {
    const Plan plan = plan_for(device(), c);
    const Array in = c.input(device());
    const Array out = c.output(device());
    const long modules = BPLG_DRIVER(bplg_sim_live_modules)();
    const long launches = BPLG_DRIVER(bplg_sim_launch_count)();
    plan(in, out);
    // The simulator runs a kernel only once something waits for it.
    EXPECT_EQ(BPLG_DRIVER(bplg_sim_launch_count)(), launches);
    EXPECT_LE(BPLG_DRIVER(bplg_sim_live_modules)(), modules);
    detail::synchronize(0, nullptr);
    EXPECT_EQ(BPLG_DRIVER(bplg_sim_launch_count)() - launches, static_cast<long>(plan.passes().size()));
  });
}

#endif

}  // namespace
}  // namespace bplg::test
