// What may happen while a stream captures a graph. The driver's manual leaves it open, so a real GPU runs
// these too.
#if BPLG_HAS_CUDA

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/runtime/buffer.hpp>

#include <thread>

#include "tests/faults/jobs.hpp"
#include "tests/faults/operators/gain.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/driver.hpp"

namespace bplg::test {
namespace {

constexpr Device gpu = Device::cuda();

class Capture : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_CUDA(); }
};

TEST_F(Capture, PlansMayBeDroppedAndEvictedWhileAnyThreadCaptures) {
  const std::size_t limit = cache_limit();
  const OwnStream stream;
  for (const bool in_another_thread : {false, true}) {
    std::vector<Planned> plans;
    for (const Job& job : all_jobs()) EXPECT_TRUE(plans.emplace_back(job.plan(gpu, {})).is_right());
    const auto drop = [&] {
      plans.clear();
      set_cache_limit(0);
    };
    capture_and_replay(stream, 1, [&] { in_another_thread ? std::thread(drop).join() : drop(); });
    set_cache_limit(limit);
  }
}

TEST_F(Capture, ACapturedRunTakesMemoryThatItsGraphAllocates) {
  const Array array = array_of(ElementType::float32, {1, 2, 3}, {}, gpu);
  const std::vector<float> gains{2, -3, 5};
  const auto data = array.as<float>();
  const Plan plan = plan_butterfly(faults::Gain{gains}, data, data);
  const OwnStream stream;
  capture_and_replay(stream, 1, [&] {
    const detail::StreamBuffer memory(0, 3 * sizeof(float), stream);
    const auto middle = view(static_cast<float*>(memory.data()), {3}, gpu);
    plan(data, middle, {stream});
    plan(middle, data, {stream});
    const auto host = view(gains.data(), {3}, gpu);
    EXPECT_TRUE(fails_with<ArgumentError>([&] { plan(host, middle, {stream}); }, {"GPU memory, but is not"}));
  });
  EXPECT_TRUE(is_close(array, array_of(ElementType::float64, {4, 18, 75})));
}

}  // namespace
}  // namespace bplg::test

#endif
