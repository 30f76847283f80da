// Every family on the small device, against its reference. The quick cases are too large for one of its
// blocks, or nearly so, though one block of an NVIDIA GPU would take them.
#include <bplg/algorithms/reference.hpp>

#include "tests/engine/definition.hpp"
#include "tests/engine/operators/probes.hpp"
#include "tests/small_device/device.hpp"

namespace bplg::test {
namespace {

using Word = std::uint32_t;

std::vector<Dims> shapes(std::vector<Dims> quick, const std::vector<Size>& more_lengths) {
  if (full()) {
    for (const Size length : more_lengths) quick.emplace_back(length < 1000 ? 70 : 2, length);
  }
  return quick;
}

void check(const Transform& transform, ElementType precision, const Dims& shape) {
  const Array in = random_array(transform.input_type(precision), transform.input_shape(shape), 1, gpu);
  EXPECT_TRUE(is_close(transform.result(in, shape), transform.expected(in, shape)))
      << transform << ' ' << name_of(precision) << ' ' << shape;
}

TEST_F(SmallDevice, ComplexFftsAreRight) {
  for (const Dims& shape :
       shapes({{3, 3000}, {2, 8192}, {2, 1009}}, {2, 15, 64, 1000, 2048, 2187, 4099, 1 << 20}))
    check(Function::fft, float32, shape);
  for (const Dims& shape : shapes({{2, 2048}}, {7, 256, 1080, 1573, 65536}))
    check(Function::ifft, float64, shape);
}

TEST_F(SmallDevice, TransformsAlongOtherAxesAreRight) {
  check(Transform(Function::fft).along({0}), float32, {1024, 9});
  check(Transform(Function::fft).along({1, 2}), float32, {2, 64, 64});
  if (!full()) return;
  for (const Function function : {Function::fft, Function::rfft, Function::irfft, Function::dct}) {
    check(Transform(function).along({0, 1, 2}), float32, {16, 20, 24});
    check(Transform(function).along({1}), float64, {2, 1000, 3});
  }
}

TEST_F(SmallDevice, RealTransformsAreRight) {
  check(Function::rfft, float32, {2, 8192});
  check(Function::irfft, float32, {3, 6000});
  check(Function::dct, float64, {2, 4096});
  for (const Dims& shape : shapes({}, {16, 1001, 4096, 16384})) {
    for (const Transform& transform : std::vector<Transform>{Function::rfft,
                                                             Function::irfft,
                                                             Function::dht,
                                                             {Function::dct, 1},
                                                             Function::dct,
                                                             Function::idct,
                                                             {Function::dst, 4}})
      check(transform, float32, shape);
  }
}

// Runs call(in, out) on the device and twin(in, out) on the host. A `limit` of 0 asks for equality.
template <class Call, class Twin>
void check_twins(ElementType type, const Dims& shape, const Dims& out_shape, double limit, Call call,
                 Twin twin) {
  const Array in = random_array(type, shape, 1, gpu);
  const Array out(type, out_shape, gpu);
  const Array expected(type, out_shape);
  call(in, out);
  twin(in.host(), expected);
  EXPECT_TRUE(limit == 0 ? is_equal(out, expected) : is_close(out, expected, limit)) << shape;
}

TEST_F(SmallDevice, ConvolutionsAreRight) {
  const Array filter = random_array(float32, {129}, 2);
  for (const Dims& shape : shapes({{2, 8000}}, {100, 3968, 100000})) {
    check_twins(
        float32, shape, {shape[0], shape[1] + 128}, tolerance(float32),
        [&](const Array& in, const Array& out) { convolve(in, filter.to(gpu), out); },
        [&](const Array& in, const Array& out) { reference::convolve(in, filter, out); });
  }
}

TEST_F(SmallDevice, HadamardAndNumberTheoreticTransformsAreRight) {
  const NttOptions prime(998244353);
  for (const Dims& shape : shapes({{2, 8192}}, {8, 4096, 65536})) {
    check_twins(
        float32, shape, shape, tolerance(float32), [](const Array& in, const Array& out) { wht(in, out); },
        [](const Array& in, const Array& out) { reference::wht(in, out); });
    check_twins(
        ElementType::uint32, shape, shape, 0, [&](const Array& in, const Array& out) { ntt(in, out, prime); },
        [&](const Array& in, const Array& out) { reference::ntt(in, out, prime); });
  }
}

TEST_F(SmallDevice, SortsAreRight) {
  for (const Dims& shape : shapes({{2, 2000}}, {50, 4096, 9000})) {
    check_twins(
        float64, shape, shape, 0, [](const Array& in, const Array& out) { sort(in, out); },
        [](const Array& in, const Array& out) { reference::sort(in, out); });
  }
}

TEST_F(SmallDevice, ScansAreRight) {
  for (const Dims& shape : shapes({{2, 9000}}, {50, 4096, 300000})) {
    check_twins(
        ElementType::int32, shape, shape, 0, [](const Array& in, const Array& out) { scan(in, out); },
        [](const Array& in, const Array& out) { reference::scan(in, out); });
  }
}

// The shift makes the systems dominant, with a condition number of at most 7.
void check_solve(TridiagonalMethod method, ElementType type, const Dims& shape, const Layout& layout = {}) {
  SCOPED_TRACE(
      detail::text(name_of(method), ' ', name_of(type), layout.strides.size() == 0 ? "" : " interleaved"));
  const auto diagonal = [&](int seed) { return random_array(type, shape, seed, gpu, layout); };
  const Array lower = diagonal(1);
  const Array main = diagonal(2);
  const Array upper = diagonal(3);
  const Array rhs = diagonal(4);
  const Array x(type, shape, gpu, layout);
  const Array expected(type, shape);
  EXPECT_NO_THROW(EXPECT_EQ(solve_tridiagonal({lower, main, upper, 4}, rhs, x, method), 0)) << shape;
  reference::solve_tridiagonal({lower.host(), main.host(), upper.host(), 4}, rhs.host(), expected);
  EXPECT_TRUE(is_close(x, expected)) << shape;
}

TEST_F(SmallDevice, TheDefaultSolverIsRight) {
  for (const Dims& shape : shapes({{2, 4096}}, {16, 513, 100000}))
    check_solve(TridiagonalMethod::automatic, float32, shape);
  for (const Dims& shape : shapes({{35, 512}}, {16, 4096}))
    check_solve(TridiagonalMethod::automatic, float64, shape, column_major(shape));
}

TEST_F(SmallDevice, TheNamedSolversAreRight) {
  using Method = TridiagonalMethod;
  for (const Method method :
       {Method::qr, Method::thomas, Method::cr, Method::pcr, Method::wang_mou, Method::ladner_fischer}) {
    for (const Dims& shape : shapes({{2, 1000}}, {33, 4096})) check_solve(method, float32, shape);
  }
}

// The shift makes the systems dominant.
TEST_F(SmallDevice, APentadiagonalSolveIsRightInBlocksOfLessThanAWarp) {
  if (!full()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs it";
  const Dims shape{3, 300};
  const auto diagonal = [&](int seed) { return random_array(ElementType::complex128, shape, seed, gpu); };
  const Array a = diagonal(1);
  const Array b = diagonal(2);
  const Array rhs = diagonal(3);
  const Array x(rhs.type(), shape, gpu);
  const Array expected(rhs.type(), shape);
  const auto plan = plan_solve_pentadiagonal({a, b, a, b, a, 12}, rhs, x);
  EXPECT_LT(plan.passes().at(0).threads, 32);
  EXPECT_EQ(solve_pentadiagonal({a, b, a, b, a, 12}, rhs, x), 0);
  reference::solve_pentadiagonal({a.host(), b.host(), a.host(), b.host(), a.host(), 12}, rhs.host(),
                                 expected);
  EXPECT_TRUE(is_close(x, expected));
}

TEST_F(SmallDevice, AUsersOperatorsFollowTheirDefinitions) {
  for (const Dims& shape : shapes({{2, 8192}}, {13, 4096, 7000, 100000})) {
    EXPECT_TRUE(follows_definition<Word>(user::Probe<Merge<Interleaved>>{}, shape, gpu));
    if (shape[1] % 2 != 0) continue;  // Haar would pad it
    EXPECT_TRUE(follows_definition<Word>(user::Haar{}, shape, gpu));
  }
  for (const Dims& shape : shapes({{2, 7000}}, {100, 8192}))
    EXPECT_TRUE(follows_definition<Word>(user::StencilProbe<Everywhere>{{}, 5}, shape, gpu));
}

TEST_F(SmallDevice, PlansForWarpsOf64AreRight) {
  with_warps_of(64, [] {
    check(Function::fft, float32, {5, 1000});
    check_solve(TridiagonalMethod::automatic, float32, {5, 200});
  });
}

TEST_F(SmallDevice, PlansForWarpsOf16AreRight) {
  with_warps_of(16, [] {
    check(Transform(Function::dct).along({0}), float32, {120, 9});
    check_solve(TridiagonalMethod::automatic, float32, {5, 200});
  });
}

}  // namespace
}  // namespace bplg::test
