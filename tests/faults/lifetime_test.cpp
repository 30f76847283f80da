// Plans under many threads, and after the end of their thread or of main.
#include <bplg/algorithms/fft.hpp>

#include <thread>

#include "tests/faults/jobs.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

BPLG_ON_EACH_DEVICE(Lifetime);

TEST_P(Lifetime, SixteenThreadsPlanRunAndClearCachesAtOnce) {
  const std::vector<Job> jobs = all_jobs();
  for (const Job& job : jobs) ASSERT_TRUE(job.is_right(GetParam()));  // or each thread would compile them
  const std::size_t limit = cache_limit();
  std::vector<std::thread> threads;
  for (std::size_t t = 0; t < 16; ++t) {
    threads.emplace_back([&, t] {
      Options options = by_way_of(GetParam());
      options.run.threads = 2;
      for (std::size_t i = t; i < t + 6; ++i) {
        const Planned planned = jobs[i % 3].plan(i % 2 == 0 ? GetParam() : Device::cpu(), options);
        if (i % 4 == 0) clear_caches();
        if (i % 5 == 0) set_cache_limit(i % 2 == 0 ? 0 : limit);
        EXPECT_TRUE(planned.is_right(options.run)) << jobs[i % 3].name;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  set_cache_limit(limit);
  clear_caches();
  EXPECT_EQ(cache_bytes(), 0U);
}

TEST_P(Lifetime, PlansThatOutliveMainExitCleanly) {
  in_fresh_process([] {
    // Statics die in the reverse of their order: these after the driver has shut down, and those before.
    static std::vector<Planned> older;
    for (const Job& job : all_jobs()) older.push_back(job.plan(GetParam(), {}));
    static std::vector<Planned> younger;
    for (const Job& job : all_jobs()) younger.push_back(job.plan(GetParam(), {}));
    for (const Planned& planned : older) EXPECT_TRUE(planned.is_right());
    for (const Planned& planned : younger) planned.plan(planned.in, planned.in, {});  // and nothing waits
  });
}

// Runs an FFT that needs a workspace when it is destroyed, by which time its thread's own objects may be
// gone.
class LastWords {
 public:
  ~LastWords() {
    if (!transforms()) std::abort();
  }

  bool transforms() const {
    std::vector<std::complex<float>> x(length, 1);
    plan_(view(x), view(x));
    return plan_.workspace_bytes() > 0 && x[0] == static_cast<float>(length) && x[1] == 0.0F;
  }

 private:
  static constexpr Size length = Size{1} << 20;
  OutputView layout_{nullptr, ElementType::complex64, {length}};
  Plan plan_ = plan_fft(layout_, layout_);
};

TEST(Destructors, MayRunACpuPlanAfterTheirThreadOrMainHasEnded) {
  in_fresh_process([] {
    std::thread([] {
      thread_local const LastWords of_a_thread;
      EXPECT_TRUE(of_a_thread.transforms());
    }).join();
    static const LastWords of_the_process;
    EXPECT_TRUE(of_the_process.transforms());
  });
}

}  // namespace
}  // namespace bplg::test
