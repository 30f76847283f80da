// Running plans from C on each device, and what every mistake gives.
#include <bplg/image.h>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/runtime/gpus.hpp>
#include <c/guard.hpp>
#include <c/handles.hpp>

#include <thread>

#include "tests/c/twins.hpp"
#include "tests/support/process.hpp"
#if BPLG_HAS_CUDA
#include "tests/support/driver.hpp"
#endif

namespace bplg::test {
namespace {

constexpr ElementType c64 = ElementType::complex64;
const Dims lines{4, 16};

testing::AssertionResult gives(bplg_code code, bplg_code expected, std::string_view words) {
  if (code != expected)
    return testing::AssertionFailure() << "the code is " << code << ": " << bplg_last_error();
  return mentions(bplg_last_error(), {words});
}

testing::AssertionResult refuses(bplg_code code, std::string_view words) {
  return gives(code, BPLG_ERROR_ARGUMENT, words);
}

testing::AssertionResult succeeds(bplg_code code) { return gives(code, BPLG_OK, ""); }

bplg_plan fft_plan(const InputView& in, const InputView& out, const bplg_fft_options& options = {}) {
  bplg_plan plan = nullptr;
  EXPECT_TRUE(succeeds(bplg_plan_fft(&plan, Described(in), Described(out), &options)));
  return plan;
}

Array spectrum_of(const Array& x) {
  Array y(ElementType::complex128, x.shape());
  reference::fft(x.host(), y);
  return y;
}

BPLG_ON_EACH_DEVICE(CRuns);

TEST_P(CRuns, APlanRunsWhereItsArraysAreOrWhereItsOptionsSay) {
  const Array x = random_array(c64, lines, 1, GetParam()), host = x.host();
  for (const Array& in : {x, host}) {
    const Array y(c64, lines, in.device());
    bplg_plan plan = fft_plan(in, y, {{}, in.device().is_cpu() ? c_device(GetParam()) : bplg_device{}, 0});
    EXPECT_TRUE(mentions(explanation(plan), {"device: " + GetParam().name()}));
    EXPECT_TRUE(succeeds(bplg_execute(plan, in.data(), y.data(), nullptr)));
    EXPECT_TRUE(is_close(y, spectrum_of(x)));
    EXPECT_TRUE(in.device().is_cpu() ||
                refuses(bplg_execute(plan, host.data(), y.data(), nullptr), "is not"));
    EXPECT_TRUE(succeeds(bplg_destroy(plan)));
  }
}

TEST_P(CRuns, ASingularSystemGivesACodeOrAStatusAndTheOthersAreSolved) {
  const Array shift = array_of(f32, {0, -2, 2}, {3}, GetParam()), status(ElementType::int32, {3}, GetParam());
  const Array rhs = array_of(f32, {2, 4, 1, 1, 4, 12}, {3, 2}, GetParam());
  float two = 2;
  const Described shifts(shift), codes(status);
  const bplg_matrix matrix{{}, {}, {nullptr, BPLG_FLOAT32, 0, nullptr, nullptr, {}}, {}, {}, *shifts};
  for (const bool has_status : {false, true}) {
    const Array x(f32, {3, 2}, GetParam());
    bplg_plan plan = nullptr;
    ASSERT_TRUE(succeeds(bplg_plan_solve_tridiagonal(&plan, &matrix, Described(rhs), Described(x),
                                                     has_status ? &*codes : nullptr, nullptr)));
    void* addresses[] = {&two, shift.data(), rhs.data(), x.data(), status.data()};
    const bplg_code code = bplg_execute_many(plan, addresses, 4 + has_status, nullptr);
    EXPECT_TRUE(has_status ? succeeds(code) : gives(code, BPLG_ERROR_SINGULAR, "system 1 is singular"));
    EXPECT_TRUE(is_close(x, array_of(f32, {1, 2, 0, 0, 1, 3}, {3, 2})));
    EXPECT_TRUE(refuses(bplg_execute_many(plan, addresses, 5 - has_status, nullptr), "the plan takes"));
    addresses[2] = nullptr;
    EXPECT_TRUE(
        refuses(bplg_execute_many(plan, addresses, 4 + has_status, nullptr), "rhs is a null pointer"));
    addresses[0] = nullptr;
    EXPECT_TRUE(
        refuses(bplg_execute_many(plan, addresses, 4 + has_status, nullptr), "diagonal is a null pointer"));
    bplg_destroy(plan);
  }
  EXPECT_TRUE(is_equal(status, array_of(ElementType::int32, {0, static_cast<double>(BPLG_SINGULAR), 0})));
}

#if BPLG_HAS_CUDA
// Work in any other stream would run once, at once, and not with each replay.
TEST(CRunning, WorkGoesIntoTheGivenStream) {
  BPLG_SKIP_WITHOUT_CUDA();
  const Array x = random_array(c64, lines, 2, Device::cuda()), expected = spectrum_of(spectrum_of(x));
  const OwnStream stream;
  bplg_plan plan = fft_plan(x, x);
  const bplg_run run{static_cast<Stream>(stream), nullptr, 0, 0};
  capture_and_replay(stream, 2, [&] { EXPECT_TRUE(succeeds(bplg_execute(plan, x.data(), x.data(), &run))); });
  EXPECT_TRUE(is_close(x, expected, 2 * tolerance(c64)));
  bplg_destroy(plan);
}
#endif

TEST(CRunning, ALentWorkspaceIsUsedAndTheThreadsAreChecked) {
  const Array x = random_array(ElementType::complex128, {6, 8}, 3), y(ElementType::float64, {6, 14});
  const bplg_fft_options options{c_ints<0, 1>, {}, 0};
  bplg_plan plan = nullptr;
  std::size_t bytes = 0;
  ASSERT_TRUE(succeeds(bplg_plan_irfft(&plan, Described(x), Described(y), &options)));
  ASSERT_TRUE(succeeds(bplg_workspace_bytes(plan, &bytes)));
  ASSERT_GT(bytes, 0U);
  const Array workspace(ElementType::uint8, {bytes});
  const std::string untouched = workspace.bytes();
  const auto run_with = [&](const bplg_run& run) { return bplg_execute(plan, x.data(), y.data(), &run); };
  EXPECT_TRUE(refuses(run_with({nullptr, workspace.data(), bytes - 1, 0}), detail::text("needs ", bytes)));
  EXPECT_TRUE(refuses(run_with({nullptr, nullptr, 0, -7}), "-7"));
  EXPECT_TRUE(succeeds(run_with({nullptr, workspace.data(), bytes, 2})));
  EXPECT_TRUE(workspace.bytes() != untouched);
  bplg_destroy(plan);
}

TEST(CRunning, ExplainCutsItsTextToTheBufferAndGivesTheWholeLength) {
  const Array x(c64, lines);
  bplg_plan plan = fft_plan(x, x);
  char words[] = "xxxxxxxxx";
  std::size_t length = 0;
  EXPECT_TRUE(succeeds(bplg_explain(plan, nullptr, 0, &length)));
  EXPECT_EQ(length, plan_fft(x, x).explain().size());
  EXPECT_TRUE(succeeds(bplg_explain(plan, words, 7, nullptr)));
  EXPECT_EQ(std::string(words, 9), std::string("device\0xx", 9));
  EXPECT_TRUE(refuses(bplg_explain(plan, nullptr, 7, nullptr), "text is a null pointer"));
  bplg_destroy(plan);
}

TEST(CRunning, DevicesAreCountedAndATuningFileIsRead) {
  int count = -1;
  EXPECT_TRUE(succeeds(bplg_device_count(BPLG_CPU, &count)) && count == 1);
  EXPECT_TRUE(succeeds(bplg_device_count(BPLG_CUDA, &count)) && count == gpu_count());
  EXPECT_TRUE(gives(bplg_use_config("no/such/file.json"), BPLG_ERROR_POLICY, "no/such/file.json"));
  EXPECT_TRUE(succeeds(bplg_use_config("")));

  const Array x = random_array(c64, lines, 4);
  fft(x, x);
  ASSERT_GT(cache_bytes(), 0U);
  EXPECT_TRUE(succeeds(bplg_clear_caches()));
  EXPECT_EQ(cache_bytes(), 0U);
}

TEST(CErrors, ABadHandleIsRefusedByEveryCall) {
  const Array x = random_array(c64, lines, 5);
  bplg_plan destroyed = fft_plan(x, x);
  ASSERT_TRUE(succeeds(bplg_destroy(destroyed)));
  bplg_plan later = fft_plan(x, x);  // it takes the same slot
  static detail::Handles<int> others;
  std::vector<void*> bad = {destroyed, x.data(), others.add(std::make_unique<int>())};
  for (const std::uintptr_t bits : {0UL, 1UL, ~0UL, 1UL << 62, 0xdeadbeefUL})
    bad.push_back(reinterpret_cast<void*>(bits));
  for (int bit = 0; bit < 64; ++bit)
    bad.push_back(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(later) ^ 1UL << bit));

  const std::string before = x.bytes();
  void* const addresses[] = {x.data(), x.data()};
  std::size_t size = 0;
  for (void* const each : bad) {
    auto* const plan = static_cast<bplg_plan>(each);
    for (const bplg_code code :
         {bplg_execute(plan, x.data(), x.data(), nullptr), bplg_execute_many(plan, addresses, 2, nullptr),
          bplg_workspace_bytes(plan, &size), bplg_explain(plan, nullptr, 0, &size), bplg_destroy(plan)})
      EXPECT_TRUE(gives(code, BPLG_ERROR_HANDLE, each == nullptr ? "is null" : "destroyed")) << each;
  }
  EXPECT_TRUE(x.bytes() == before);
  EXPECT_EQ(others.find(later), nullptr);
  EXPECT_TRUE(succeeds(bplg_destroy(later)));
}

TEST(CErrors, ABadArrayIsRefusedAndThePlanIsLeftNull) {
  const std::int64_t shape[] = {4, 16}, negative[] = {4, -1}, huge[] = {1L << 40, 1L << 40};
  const bplg_array good{nullptr, BPLG_COMPLEX64, 2, shape, nullptr, {}};
  const auto planning = [&](const std::function<void(bplg_array&)>& spoil) {
    bplg_array out = good;
    spoil(out);
    auto* plan = reinterpret_cast<bplg_plan>(&out);
    const bplg_code code = bplg_plan_fft(&plan, &good, &out, nullptr);
    EXPECT_EQ(plan, nullptr);
    return code;
  };
  for (const int type : {0, -1, BPLG_UINT16 + 1})
    EXPECT_TRUE(refuses(planning([&](auto& a) { a.type = type; }), "the type of out"));
  for (const int rank : {-1, 33})
    EXPECT_TRUE(refuses(planning([&](auto& a) { a.rank = rank; }), "the rank of out"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.shape = nullptr; }), "the shape of out is a null pointer"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.shape = negative; }), "negative length"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.shape = huge; }), "2^57"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.device.kind = 3; }), "kind is 3"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.device.index = 1; }), "no kind"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.device = {BPLG_CUDA, -1, nullptr}; }), "negative"));
  EXPECT_TRUE(refuses(planning([&](auto& a) { a.device = {BPLG_CUDA, 0, &a}; }), "bplg_run"));
  bplg_plan plan = nullptr;
  const bplg_fft_options far{{}, {BPLG_CUDA, 999, nullptr}, 0};
  EXPECT_TRUE(gives(bplg_plan_fft(&plan, &good, &good, &far), BPLG_ERROR_DEVICE, ""));
}

TEST(CErrors, ANullPointerOrABadOptionIsRefusedByName) {
  const Array data(ElementType::float32, lines), number(ElementType::uint8, {});
  const Described x(data), byte(number);
  bplg_array in_buffer = *x;
  bplg_plan plan = nullptr;
  int count = 0;
  const auto dct_with = [&](const bplg_dct_options& options) { return bplg_plan_dct(&plan, x, x, &options); };
  const auto solving = [&](const bplg_matrix& matrix) {
    return bplg_plan_solve_tridiagonal_with(&plan, &matrix, x, x, nullptr, nullptr);
  };
  const bplg_array no_value{nullptr, BPLG_FLOAT32, 0, nullptr, nullptr, {}},
      no_type{&count, 0, 0, nullptr, nullptr, {}};
  const bplg_poisson_axis no_such_end{0, 0, 3, 0, {}};
  const bplg_r2r_options no_such_kind{{}, {}, 0, c_ints<11>};
  const std::pair<std::function<bplg_code()>, const char*> mistakes[] = {
      {[&] { return bplg_plan_dct(nullptr, x, x, nullptr); }, "plan is a null pointer"},
      {[&] { return bplg_plan_dct(&plan, nullptr, x, nullptr); }, "in is a null pointer"},
      {[&] { return bplg_plan_dct(&plan, x, nullptr, nullptr); }, "out is a null pointer"},
      {[&] {
         return dct_with({{nullptr, 1}, {}, 0, 0, 0});
       },
       "values are a null pointer"},
      {[&] {
         return dct_with({{&count, -1}, {}, 0, 0, 0});
       },
       "axes has a negative count"},
      {[&] {
         return dct_with({{&count, 1 << 30}, {}, 0, 0, 0});
       },
       "at most 32"},
      {[&] {
         return dct_with({c_ints<2>, {}, 0, 0, 0});
       },
       "axis 2 is out of range"},
      {[&] {
         return dct_with({{}, {}, 3, 0, 0});
       },
       "norm is 3"},
      {[&] {
         return dct_with({{}, {}, -1, 0, 0});
       },
       "norm is -1"},
      {[&] {
         return dct_with({{}, {}, 0, 5, 0});
       },
       "5"},
      {[&] {
         return dct_with({{}, {}, 0, 0, 2});
       },
       "orthogonalize is 2"},
      {[&] { return bplg_plan_r2r(&plan, x, x, nullptr); }, "kind"},
      {[&] { return bplg_plan_r2r(&plan, x, x, &no_such_kind); }, "kind is 11"},
      {[&] { return bplg_plan_solve_pentadiagonal(&plan, nullptr, x, x, nullptr, nullptr); },
       "matrix is a null pointer"},
      {[&] {
         return solving({*x, {}, *x, {}, {}, {}});
       },
       "no lower2"},
      {[&] {
         return solving({{}, {}, no_value, {}, {}, {}});
       },
       "diagonal is a null pointer"},
      {[&] {
         return solving({{}, no_type, *x, {}, {}, {}});
       },
       "the type of lower"},
      {[&] {
         return solving({{}, {}, *x, *byte, {}, {}});
       },
       "upper is a number of type uint8"},
      {[&] { return bplg_plan_solve_poisson(&plan, x, x, nullptr, 2, nullptr); }, "box"},
      {[&] { return bplg_plan_solve_poisson(&plan, x, x, &no_such_end, 1, nullptr); }, "high is 3"},
      {[&] { return bplg_image_plan_median_filter(&plan, x, nullptr, x, nullptr); },
       "footprint is a null pointer"},
      {[&] { return bplg_image_plan_linear_combination(&plan, {}, nullptr, x, nullptr); },
       "images is a null pointer"},
      {[&] { return bplg_image_radon_bins(1, 1, 0, nullptr); }, "bins is a null pointer"},
      {[&] { return bplg_convolved_shape(x, x, nullptr, nullptr); }, "shape is a null pointer"},
      {[&] { return bplg_next_fast_len(5, 0, nullptr); }, "length is a null pointer"},
      {[&] { return bplg_primitive_root(5, nullptr); }, "root is a null pointer"},
      {[&] { return bplg_device_count(BPLG_CPU, nullptr); }, "count is a null pointer"},
      {[&] { return bplg_device_count(3, &count); }, "kind is 3"},
      {[&] { return bplg_use_config(nullptr); }, "path is a null pointer"},
      {[&] { return bplg_opencl_array(nullptr, nullptr, 0, 0); }, "array is a null pointer"},
      {[&] { return bplg_opencl_array(&in_buffer, nullptr, 0, 0); }, "needs a queue"},
      {[&] { return bplg_opencl_workspace(nullptr, nullptr, nullptr, 0, 0); }, "run is a null pointer"}};
  for (const auto& [mistake, words] : mistakes) EXPECT_TRUE(refuses(mistake(), words));

  ASSERT_TRUE(succeeds(dct_with({})));
  void* const addresses[] = {data.data(), data.data()};
  EXPECT_TRUE(refuses(bplg_execute(plan, nullptr, data.data(), nullptr), "the input is a null pointer"));
  EXPECT_TRUE(refuses(bplg_execute_many(plan, nullptr, 2, nullptr), "addresses is a null pointer"));
  EXPECT_TRUE(refuses(bplg_execute_many(plan, addresses, -1, nullptr), "takes 2 arrays, but got -1"));
  EXPECT_TRUE(refuses(bplg_workspace_bytes(plan, nullptr), "bytes is a null pointer"));
  bplg_destroy(plan);
}

// No call can be made to throw these at will.
TEST(CErrors, NoExceptionCrosses) {
  const auto throwing = [](auto error) {
    return detail::c::guarded([&] { throw error; });
  };  // NOLINT(misc-throw-by-value-catch-by-reference)
  EXPECT_TRUE(gives(throwing(std::bad_alloc()), BPLG_ERROR_MEMORY, "out of memory"));
  EXPECT_TRUE(gives(throwing(MemoryError("full")), BPLG_ERROR_MEMORY, "full"));
  EXPECT_TRUE(gives(throwing(std::length_error("long")), BPLG_ERROR_OTHER, "long"));
  EXPECT_TRUE(gives(throwing(42), BPLG_ERROR_OTHER, "unknown type"));
  EXPECT_TRUE(gives(throwing(CompileError(std::string(10000, 'x'))), BPLG_ERROR_COMPILE, "xxx"));
  EXPECT_EQ(std::strlen(bplg_last_error()), 4095U);
}

// Together the threads hold more plans than one chunk of the table has slots.
TEST(CErrors, ThreadsMakeRunAndDestroyPlansAtOnceAndKeepTheirOwnMessages) {
  const Array x = random_array(c64, {16}, 6), expected = spectrum_of(x);
  bplg_plan shared = fft_plan(x, x);
  const auto work = [&](int threads) {
    const Array y(c64, {16});
    const bplg_run refused{nullptr, nullptr, 0, threads};
    bool right = bplg_execute(shared, x.data(), y.data(), &refused) == BPLG_ERROR_ARGUMENT;
    std::vector<bplg_plan> own(1100);
    for (bplg_plan& plan : own)
      plan = fft_plan(x, y), right &= !bplg_execute(shared, x.data(), y.data(), nullptr);
    for (bplg_plan plan : own)
      right &= !bplg_execute(plan, x.data(), y.data(), nullptr) && !bplg_destroy(plan);
    return right && is_close(y, expected) && mentions(bplg_last_error(), {std::to_string(threads)});
  };
  std::vector<std::thread> threads;
  for (const int mark : {-101, -202, -303}) threads.emplace_back([&, mark] { EXPECT_TRUE(work(mark)); });
  if (may_fork_while_threads_allocate()) {
    EXPECT_TRUE(child_succeeded(start_child([&] { return work(-404); })));
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_TRUE(succeeds(bplg_destroy(shared)));
}

}  // namespace
}  // namespace bplg::test
