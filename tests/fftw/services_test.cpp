// What goes wrong, and the entries that neither plan nor execute.
#include <climits>
#include <cstring>
#include <thread>

#include "tests/fftw/definitions.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

// Newer than Debian's header, and in that of FFTW's library for MPI.
extern "C" fftw_plan fftw_copy_plan(fftw_plan);
extern "C" void fftw_mpi_init();

namespace bplg::test {
namespace {

template <class Action>
std::string complaint_of(Action action) {
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}

template <class Plan>
std::string text_of(Plan plan, char* (*print)(Plan)) {
  char* const text = print(plan);
  std::string copy = text;
  std::free(text);
  return copy;
}

#define EXPECT_NO_PLAN(call, cause) \
  EXPECT_TRUE(mentions(complaint_of([&] { EXPECT_EQ(call, nullptr); }), {"bplg_fftw: no plan", cause}))

TYPED_TEST(Fftw, ABadArgumentGivesANullPlanAndItsCause) {
  using T = TypeParam;
  Buffer<T> buffer(64);
  const AnyArray x = buffer.at(0);
  const int n[] = {4, INT_MAX, INT_MAX, INT_MAX, INT_MAX};
  const fftw_iodim onto_one{4, 1, 0};
  const fftw_iodim64 vast{PTRDIFF_MAX, PTRDIFF_MAX, 1};
  EXPECT_NO_PLAN(FFTW(plan_dft_1d)(0, x, x, FFTW_FORWARD, 0), "a length of at least 1, but got 0");
  EXPECT_NO_PLAN(FFTW(plan_dft_r2c_2d)(4, -3, x, x, 0), "a length of at least 1, but got -3");
  EXPECT_NO_PLAN(FFTW(plan_dft_1d)(4, x, x, 0, 0), "the sign");
  EXPECT_NO_PLAN(FFTW(plan_dft)(-1, n, x, x, FFTW_FORWARD, 0), "a rank must be from 0 to 32");
  EXPECT_NO_PLAN(FFTW(plan_dft)(1, nullptr, x, x, FFTW_FORWARD, 0), "lengths is a null pointer");
  EXPECT_NO_PLAN(FFTW(plan_dft)(5, n, x, x, FFTW_FORWARD, 0), "too many elements");
  EXPECT_NO_PLAN(FFTW(plan_many_dft)(1, n, -2, x, nullptr, 1, 4, x, nullptr, 1, 4, 1, 0), "negative");
  EXPECT_NO_PLAN(FFTW(plan_r2r_1d)(4, x, x, static_cast<fftw_r2r_kind>(11), 0), "11 is no kind");
  EXPECT_NO_PLAN(FFTW(plan_r2r)(1, n, x, x, nullptr, 0), "kinds is a null pointer");
  EXPECT_NO_PLAN(FFTW(plan_r2r_1d)(1, x, x, FFTW_REDFT00, 0), "a length of at least 2");
  EXPECT_NO_PLAN(FFTW(plan_guru_dft)(1, nullptr, 0, nullptr, x, x, 1, 0), "dimensions is a null pointer");
  EXPECT_NO_PLAN(FFTW(plan_guru_dft)(1, &onto_one, 0, nullptr, x, x, 1, 0), "share memory");
  EXPECT_NO_PLAN(FFTW(plan_guru64_dft_r2c)(1, &vast, 0, nullptr, x, x, 0), "2^57");
  EXPECT_TRUE(buffer.is_unchanged());
}

TYPED_TEST(Fftw, ABadPlanOrArrayIsReportedAndChangesNothing) {
  using T = TypeParam;
  Buffer<T> buffer(64);
  const AnyArray x = buffer.at(0);
  const auto destroyed = FFTW(plan_dft_1d)(8, x, x, FFTW_FORWARD, 0);
  FFTW(destroy_plan)(destroyed);
  const auto good = FFTW(plan_dft_1d)(8, x, x, FFTW_FORWARD, 0);
  using Handle = decltype(good);
  for (const Handle bad : {destroyed, Handle(x), Handle()}) {
    const char* const cause = bad == nullptr ? "the plan is null" : "destroyed, or is not one of";
    double count = 1;
    EXPECT_TRUE(mentions(complaint_of([&] { FFTW(execute)(bad); }), {"nothing was executed", cause}));
    EXPECT_TRUE(mentions(complaint_of([&] { FFTW(execute_dft)(bad, x, x); }), {cause}));
    EXPECT_TRUE(mentions(complaint_of([&] { FFTW(print_plan)(bad); }), {cause}));
    EXPECT_TRUE(mentions(complaint_of([&] { FFTW(flops)(bad, &count, nullptr, nullptr); }), {cause}));
    EXPECT_EQ(count, 0);
    EXPECT_EQ(complaint_of([&] { FFTW(destroy_plan)(bad); }).empty(), bad == nullptr);
  }
  EXPECT_TRUE(mentions(complaint_of([&] {
                         FFTW(execute_dft)
                         (good, x, nullptr);
                       }),
                       {"output is a null pointer"}));
  EXPECT_TRUE(mentions(complaint_of([&] {
                         FFTW(execute_r2r)
                         (good, x, x);
                       }),
                       {"execute_r2r", "a plan of dft"}));
  const auto of_other_precision = by_precision<T>(fftwf_execute_dft, fftw_execute_dft);
  EXPECT_TRUE(
      mentions(complaint_of([&] { of_other_precision(AnyArray{good}, x, x); }), {"float32", "float64"}));
  EXPECT_TRUE(buffer.is_unchanged());
  FFTW(destroy_plan)(good);
}

TYPED_TEST(Fftw, WisdomCallsSucceedAndLoseNothing) {
  using T = TypeParam;
  const auto exported = [] {
    std::string text;
    FFTW(export_wisdom)([](char c, void* to) { *static_cast<std::string*>(to) += c; }, &text);
    return text;
  };
  const TemporaryFolder folder;
  const std::string file = folder / "wisdom";
  write_file(file, "(build 1\r\n (b 2)\r\n (a 1)\r\n)(of another precision (c))");
  EXPECT_EQ(FFTW(export_wisdom_to_filename)(file.c_str()), 1);
  EXPECT_EQ(FFTW(import_wisdom_from_filename)(file.c_str()), 1);
  EXPECT_EQ(FFTW(import_wisdom_from_filename)("no such file"), 1);
  EXPECT_EQ(FFTW(import_system_wisdom)(), 1);
  for (const char* text :
       {"(build 1 (a 1) (d 4))", "", "hours of planning", ")(", "(build 2)", "(cut (short)"})
    EXPECT_EQ(FFTW(import_wisdom_from_string)(text), 1);
  EXPECT_EQ(exported(), "(build 1\n  (a 1)\n  (b 2)\n  (d 4)\n)\n");
  FFTW(forget_wisdom)();
  EXPECT_EQ(exported(), "");
}

TYPED_TEST(Fftw, AnArrayMayLieAtAnyAddress) {
  using T = TypeParam;
  const FftwProblem problem{FftwFamily::r2c, {{3, -10, 5}, {8, 1, 1}}};
  for (const long out : {20, 31}) {
    Buffer<T> buffer(64);
    std::vector<char> packed(64 * sizeof(T) + 2);
    const auto at = [&](long index) { return AnyArray{&packed[2 + index * sizeof(T)]}; };
    std::memcpy(at(0), buffer.at(0), 64 * sizeof(T));
    const auto plan =
        FFTW(plan_guru_dft_r2c)(2, problem.dims.data(), 0, nullptr, at(20), at(out), FFTW_UNALIGNED);
    FFTW(execute)(plan);
    FFTW(destroy_plan)(plan);
    std::memcpy(buffer.at(0), at(0), 64 * sizeof(T));
    EXPECT_TRUE(buffer.holds(problem, {20}, Place::interleaved(out)));
  }
}

TYPED_TEST(Fftw, ItsMemoryIsAligned) {
  using T = TypeParam;
  T* const reals = FFTW(alloc_real)(5);
  auto* const pairs = FFTW(alloc_complex)(5);
  for (void* const data : std::initializer_list<void*>{reals, pairs, FFTW(malloc)(0)}) {
    ASSERT_NE(data, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data) % 64, 0U);
    if (data == reals) {
      EXPECT_NE(FFTW(alignment_of)(reals), FFTW(alignment_of)(reals + 1));
      reals[4] = pairs[4][1] = 1;
    }
    FFTW(free)(data);
  }
  EXPECT_EQ(FFTW(alloc_complex)(SIZE_MAX / 8 + 2), nullptr);
}

TYPED_TEST(Fftw, APlanKeepsTheThreadsThatItWasMadeWith) {
  using T = TypeParam;
  const FftwProblem problem{FftwFamily::dft, {{4, 1, 1}}, {{40000, 4, 4}}};
  Buffer<T> buffer(320000);
  ASSERT_EQ(FFTW(init_threads)(), 1);
  FFTW(plan_with_nthreads)(2);
  EXPECT_EQ(FFTW(planner_nthreads)(), 2);
  EXPECT_EQ(by_precision<T>(fftwf_planner_nthreads, fftw_planner_nthreads)(), 1);
  const auto plan =
      FFTW(plan_guru_dft)(1, problem.dims.data(), 1, problem.loops.data(), buffer.at(0), buffer.at(0), -1, 0);
  FFTW(cleanup_threads)();
  EXPECT_EQ(FFTW(planner_nthreads)(), 1);
  EXPECT_TRUE(
      mentions(text_of(plan, FFTW(sprint_plan)), {"lengths (4), loops (40000), on 2 threads", "pass 1"}));
  FFTW(execute)(plan);
  EXPECT_TRUE(buffer.holds(problem, Place::interleaved(0), Place::interleaved(0)));
  EXPECT_EQ(FFTW(estimate_cost)(plan), 5 * 4 * 2 * 40000);
  FFTW(destroy_plan)(plan);
}

TEST(FftwPlans, AreMadeAndRunByManyThreadsAtOnce) {
  // A transposition in place, so that they also race to make its staged plan.
  const FftwProblem shared{FftwFamily::dft, {{6, 1, 5}}, {{5, 6, 1}}};
  fftw_plan one = fftw_plan_guru_dft(1, shared.dims.data(), 1, shared.loops.data(), nullptr, nullptr, -1, 0);
  std::vector<std::thread> threads;
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([&] {
      for (int n = 1; n < 30; ++n) {
        Buffer<double> first(60);
        Buffer<double> second(60);
        fftw_execute_dft(one, first.at(0), first.at(0));
        fftw_plan own = fftw_plan_r2r_1d(n, second.at(0), second.at(30), FFTW_R2HC, FFTW_ESTIMATE);
        fftw_plan copy = fftw_copy_plan(own);
        fftw_destroy_plan(own);
        fftw_execute(copy);
        fftw_destroy_plan(copy);
        EXPECT_TRUE(first.holds(shared, Place::interleaved(0), Place::interleaved(0)));
        EXPECT_TRUE(second.holds({FftwFamily::r2r, {{n, 1, 1}}, {}, 0, {FFTW_R2HC}}, {0}, {30}));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  fftw_destroy_plan(one);
}

TEST(FftwDeathTest, AProgramForMpiIsStoppedWithItsReason) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fftw_mpi_init(), testing::ExitedWithCode(1), "MPI interface needs FFTW itself");
}

}  // namespace
}  // namespace bplg::test
