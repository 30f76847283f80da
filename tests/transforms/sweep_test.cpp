// Many lengths, several axes, and random mixtures of everything, against the reference.
#include <bplg/cpu/plan/lower.hpp>

#include <numeric>
#include <random>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

void expect_at(Device device, const Transform& transform, ElementType precision, const Dims& shape) {
  const Array in = random_array(transform.input_type(precision), transform.input_shape(shape), 1, device);
  expect_reference_result(transform, in, shape);
}

class EveryLength : public testing::TestWithParam<Transform> {};

TEST_P(EveryLength, UpTo600MatchesTheReferenceOnTheCpu) {
  const Transform& transform = GetParam();
  for (Size n = transform.is_cosine() && transform.type == 1 ? 2 : 1; n <= 600; ++n) {
    // Floats are doubles too, so one reference serves both. Its line is broadcast to fill the SIMD lanes.
    const Size count = transform.input_shape({n})[0];
    const Array line = random_array(transform.input_type(float32), {count}, n);
    const Array expected = transform.expected(line, {n});
    for (const ElementType precision : {float32, float64}) {
      for (const Size batch : {1, 17}) {
        attempt(detail::text(name_of(precision), ' ', Dims(batch, n)), [&] {
          const Array in(line.alias(line.type(), {batch, count}, {0, 1}), transform.input_type(precision));
          EXPECT_TRUE(is_close(transform.result(in, {batch, n}),
                               expected.alias(expected.type(), {batch, expected.size()}, {0, 1})));
        });
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Of, EveryLength, testing::ValuesIn(distinct_transforms()), [](const auto& info) {
  std::string name = detail::text(info.param);
  std::replace(name.begin(), name.end(), ' ', '_');
  return name;
});

TEST_P(Transforms, EveryRadixAndAwkwardLengthMatchesTheReference) {
  std::vector<Size> lengths = {2, 143, 1001, 17};
  if (thorough()) {
    lengths.insert(lengths.end(), {3,   5,    7,    11,   13,   31,   33,   65,   134,   243,   289,
                                   625, 1009, 2039, 2197, 2401, 4099, 6561, 8192, 15625, 16384, 30030});
  }
  for (const Size n : lengths) {
    expect_at(device(), Function::fft, float32, {3, n});
    if (device().is_cpu() || (full() && n > 100)) expect_at(device(), Function::ifft, float64, {3, n});
  }
}

TEST(Primes, UpTo31AreRadicesOnTheCpu) {
  for (const Size n : {17 * 64, 19 * 23, 29 * 29 * 4, 31 * 31 * 31, 17 * 19 * 23 * 29}) {
    std::vector<std::complex<float>> x(n);
    Size product = 1;
    for (const PassInfo& pass : plan_fft(view(x), view(x)).passes()) {
      for (const int radix : pass.radices) product *= radix;
    }
    EXPECT_EQ(product, n);
    for (const Transform& transform : distinct_transforms()) {
      if (n > 5000 && transform.function != Function::fft && !full()) continue;
      expect_at(Device::cpu(), transform, n < 1000 ? float32 : float64, {n < 5000 ? 9 : 1, n});
    }
  }
}

TEST_P(Transforms, ErrorsStayWithinTheContractAtGreatLengths) {
  if (!thorough()) GTEST_SKIP() << "BPLG_TEST_FULL=1 runs this on a GPU";
  expect_at(device(), Function::fft, float32, {Size{1} << 20});
  expect_at(device(), Function::fft, float64, {108000});
  if (!full()) return;
  expect_at(device(), Function::fft, float64, {1000003});
  expect_at(device(), Function::fft, float32, {1000003});
  for (const Transform& transform : distinct_transforms()) {
    if (device().is_cpu()) expect_at(device(), transform, float64, {Size{1} << 20});
    if (device().is_cpu() || transform.type == 4) expect_at(device(), transform, float32, {Size{1} << 20});
  }
}

TEST_P(Transforms, SeveralAxesMatchTheReference) {
  Transform separable = Transform(Function::dht).along({0, 1});
  separable.separable = true;
  expect_at(device(), Transform(Function::fft).along({0, 1}), float32, {64, 64});
  expect_at(device(), Transform(Function::rfft).along({2, 0}), float32, {10, 3, 12});
  expect_at(device(), Transform(Function::irfft).along({0, 1}).with(Norm::ortho), float64, {6, 10});
  expect_at(device(), Transform(Function::dht).along({0, 1}), float32, {6, 10});
  expect_at(device(), separable, float32, {6, 10});
  expect_at(device(), Transform(Function::dct).along({1, 3}).with(Norm::ortho), float32, {5, 8, 7, 8});
  if (!thorough()) return;
  expect_at(device(), Transform(Function::ifft).along({-1, -2, -3}), float64, {2, 16, 16, 16});
  expect_at(device(), Transform(Function::idht).along({0, 1, 2}), float64, {5, 6, 7});
  expect_at(device(), Transform(Function::idst, 1).along({0, 1}), float64, {31, 17, 3});
  expect_at(device(), Transform(Function::irfft).along({1, 0}), float32, {300, 250});
  expect_at(device(), Transform(Function::fft).along({0}), float32, {40000, 5});
  expect_at(device(), Transform(Function::dct).along({0}), float64, {1009, 21});
}

TEST_P(Transforms, TakeThirtyTwoAxes) {
  Dims shape;
  for (int axis = 0; axis < max_rank; ++axis) shape.push_back(axis % 3 == 0 ? 2 : 1);
  const Array in = random_array(complex64, shape, 1, device(), column_major(shape));
  expect_reference_result(Transform(Function::fft).along({15}), in, shape);
}

// Draws from the raw engine, whose output the standard fixes, so a seed is the same problem everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(int count) { return static_cast<int>(engine_() % count); }

  std::vector<int> order(int count) {
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    for (int i = 1; i < count; ++i) std::swap(all[i], all[below(i + 1)]);
    return all;
  }

  // Axes in any order, some with gaps, some reversed, and on an input some broadcast.
  Layout layout(const Dims& shape, ElementType type, bool is_input) {
    Layout layout{{}, Size{below(4)} * size_of(real_type(type))};
    if (below(3) == 0) return layout;
    layout.strides = shape;
    Size stride = below(4) == 0 ? 2 : 1;
    for (const int axis : order(shape.size())) {
      layout.strides[axis] = is_input && below(10) == 0 ? 0 : below(4) == 0 ? -stride : stride;
      stride = stride * shape[axis] + (below(3) == 0 ? 1 + below(3) : 0);
    }
    return layout;
  }

 private:
  std::mt19937_64 engine_;
};

void check_random_problem(Device device, std::uint64_t seed) {
  Dice dice(seed);
  Transform transform(static_cast<Function>(dice.below(10)));
  transform.type = 1 + dice.below(4);
  transform.norm = static_cast<Norm>(dice.below(3));
  if (transform.has_types() && dice.below(3) == 0) transform.orthogonalize = dice.below(2) == 0;
  transform.real_input = transform.function <= Function::ifft && dice.below(4) == 0;
  transform.separable = !transform.is_fourier() && !transform.has_types() && dice.below(2) == 0;
  transform.run.threads = 1 + dice.below(3);

  const int rank = 1 + dice.below(4);
  constexpr int longest[] = {3000, 130, 36, 12};
  Dims shape;
  for (int axis = 0; axis < rank; ++axis) {
    const int length = 1 + dice.below(longest[rank - 1]);
    shape.push_back(dice.below(8) == 0 ? 1 : dice.below(2) == 0 ? length : next_fast_len(length, true));
  }
  transform.axes = dice.order(rank);
  transform.axes.resize(1 + dice.below(rank));
  for (const int axis : transform.axes) {
    if (transform.is_cosine() && transform.type == 1) shape[axis] = std::max<Size>(shape[axis], 2);
  }
  Dims given = transform.input_shape(shape);
  for (int& axis : transform.axes) {
    if (dice.below(4) == 0) given[axis] = 1 + dice.below(2 * static_cast<int>(given[axis]));
    if (dice.below(2) == 0) axis -= rank;
  }

  const ElementType precision = dice.below(2) == 0 ? float32 : float64;
  const Array in =
      random_array(transform.input_type(precision), given, seed, device, dice.layout(given, precision, true));
  const Dims wanted = transform.output_shape(shape);
  const Array out(transform.output_type(precision), wanted, device, dice.layout(wanted, precision, false));
  attempt(detail::text("seed ", seed, ": ", transform, " at ", shape, ", from ", name_of(in.type()), ' ',
                       given, " with strides ", in.strides(), " to strides ", out.strides()),
          [&] {
            const std::string before = in.bytes();
            transform.fitted_to(shape)(in, out);
            EXPECT_TRUE(is_close(out, transform.expected(in, shape)));
            EXPECT_TRUE(out.halo_is_intact());
            EXPECT_TRUE(in.bytes() == before);
          });
}

TEST_P(Transforms, RandomProblemsMatchTheReference) {
  const int count = device().is_cpu() ? (full() ? 10000 : 600) : (full() ? 50 : 6);
  for (int seed = 0; seed < count; ++seed) check_random_problem(device(), seed);
}

TEST(InstructionSets, EachMatchesTheReferenceOnRandomProblems) {
  int tried = 0;
  for (const char* name : {"sse2", "avx2", "avx512", "neon"}) {
    const ScopedVariable isa("BPLG_ISA", name);
    try {
      ASSERT_EQ(detail::cpu::isa_name(), name);
    } catch (const Error&) {
      continue;  // this processor lacks it
    }
    SCOPED_TRACE(name);
    clear_caches();
    for (int seed = 0; seed < 200; ++seed) check_random_problem(Device::cpu(), 100000 + seed);
    for (const Transform& transform : distinct_transforms())
      expect_at(Device::cpu(), transform, float32, {3, 4096});
    ++tried;
  }
  clear_caches();
  EXPECT_GE(tried, 1);
}

}  // namespace
}  // namespace bplg::test
