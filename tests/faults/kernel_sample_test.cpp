// A sample of every kind of kernel, small enough for an interpreter. It runs on OpenCL, and on CUDA if
// BPLG_NVRTC names a compiler other than the one that the rest of the suite uses.
#include <bplg/algorithms/reference.hpp>
#include <bplg/plan/devices.hpp>

#include "tests/faults/jobs.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {
namespace {

class KernelSample : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (gpu.is_cuda() && std::getenv("BPLG_NVRTC") == nullptr) GTEST_SKIP() << "BPLG_NVRTC names none";
  }

  // A device without doubles must refuse them by name.
  template <class Check>
  testing::AssertionResult where_offered(ElementType type, Check check) const {
    if (real_type(type) != float64 || detail::backend_for(gpu)->limits().double_precision) return check();
    return fails_with<DeviceError>(check, {gpu.name(), "no double precision", "use single precision"});
  }

  // `call` and `twin` take an input and an output of one type and shape.
  template <class Call, class Twin>
  testing::AssertionResult agree(ElementType type, const Dims& shape, double limit, Call call,
                                 Twin twin) const {
    return where_offered(type, [&] {
      const Array in = random_array(type, shape, 1, gpu);
      const Array out(type, shape, gpu);
      const Array expected(type, shape);
      call(in, out);
      twin(in.host(), expected);
      return limit == 0 ? is_equal(out, expected) : is_close(out, expected, limit);
    });
  }

  const Device gpu = GetParam();
};

INSTANTIATE_TEST_SUITE_P(, KernelSample, testing::ValuesIn(gpus()), device_label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(KernelSample);

TEST_P(KernelSample, CompilesTransforms) {
  const Transform fft(Function::fft);
  const std::tuple<Transform, ElementType, Dims> cases[] = {
      {fft, float32, {8, 16}},                 // copies that coalesce
      {fft, float64, {2, 360}},                // shared memory
      {fft, float32, {2, 17}},                 // a chirp
      {fft, float32, {32768}},                 // several passes
      {fft.along({0}), float32, {64, 40}},     // a strided axis
      {fft.along({0, 1}), float32, {16, 32}},  // two axes on chip
      {Function::rfft, float32, {2, 256}},
      {Function::irfft, float32, {2, 45}},
      {Function::dht, float32, {2, 64}},
      {{Function::dct, 1}, float32, {2, 33}},
      {{Function::dct, 2}, float32, {2, 64}},
      {{Function::dst, 4}, float64, {2, 15}}};
  for (const auto& [transform, precision, shape] : cases) {
    const auto check = [&, &transform = transform, &precision = precision, &shape = shape] {
      const Array in = random_array(transform.input_type(precision), transform.input_shape(shape), 1, gpu);
      return is_close(transform.result(in, shape), transform.expected(in, shape));
    };
    EXPECT_TRUE(where_offered(precision, check)) << transform << shape;
  }
}

TEST_P(KernelSample, CompilesSolvers) {
  using Method = TridiagonalMethod;
  const TridiagonalMatrix matrix{1, 4, -2};
  const std::tuple<Method, ElementType, Dims, bool> cases[] = {
      {Method::automatic, float32, {2, 300}, false}, {Method::automatic, float32, {20000}, true},
      {Method::qr, complex64, {2, 40}, false},       {Method::thomas, float64, {40, 8}, false},
      {Method::cr, float32, {2, 31}, false},         {Method::pcr, float32, {2, 32}, false},
      {Method::wang_mou, float32, {2, 32}, false},   {Method::ladner_fischer, float32, {2, 33}, true}};
  for (const auto& [method, type, shape, periodic] : cases) {
    TridiagonalOptions options;
    options.method = method;
    options.periodic = periodic;
    EXPECT_TRUE(agree(
        type, shape, tolerance(type),
        [&](const Array& b, const Array& x) { solve_tridiagonal(matrix, b, x, options); },
        [&](const Array& b, const Array& x) { reference::solve_tridiagonal(matrix, b, x, options); }))
        << name_of(method) << shape;
  }
  const TridiagonalMatrix needs_pivots{1, 0, -2};
  EXPECT_TRUE(agree(
      float32, {3, 8}, 1e-6, [&](const Array& b, const Array& x) { solve_tridiagonal(needs_pivots, b, x); },
      [&](const Array& b, const Array& x) { reference::solve_tridiagonal(needs_pivots, b, x); }));
}

PoissonOptions walls() {
  PoissonOptions options;
  options.box.resize(2);
  return options;
}

// Expects a function of the arrays `x` and `y` to give what its reference does.
#define BPLG_EXPECT_TWINS(type, limit, call)                                                 \
  EXPECT_TRUE(agree(                                                                         \
      ElementType::type, {2, 64}, limit, [](const Array& x, const Array& y) { bplg::call; }, \
      [](const Array& x, const Array& y) { reference::call; }))

TEST_P(KernelSample, CompilesTheOtherAlgorithmsAndAUsersOperator) {
  BPLG_EXPECT_TWINS(float32, 2e-6, convolve(x, x, y, ConvolveMode::circular));
  BPLG_EXPECT_TWINS(float16, 1e-3, wht(x, y));
  BPLG_EXPECT_TWINS(bfloat16, 1e-2, scan(x, y));
  BPLG_EXPECT_TWINS(float32, 0, sort(x, y));
  BPLG_EXPECT_TWINS(uint32, 0, ntt(x, y, 998244353));
  BPLG_EXPECT_TWINS(uint64, 0, ntt(x, y, 0xffffffff00000001));
  BPLG_EXPECT_TWINS(int64, 0, scan(x, y));
  BPLG_EXPECT_TWINS(float32, 1e-6, recurrence(x, x, y));
  BPLG_EXPECT_TWINS(float32, 1e-6, solve_pentadiagonal({1, -2, 8, 2, -1}, x, y));
  BPLG_EXPECT_TWINS(float32, 1e-5, solve_poisson(x, y, walls()));
  EXPECT_TRUE(operator_job.is_right(gpu));
}

}  // namespace
}  // namespace bplg::test
