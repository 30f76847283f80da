// A bad argument is refused in one line that says what was expected, before anything is written.
#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

using Words = std::initializer_list<std::string_view>;

testing::AssertionResult is_refused(const Transform& transform, const Array& in, const Array& out,
                                    Words words) {
  const std::string before = out.bytes();
  testing::AssertionResult result = fails_with<ArgumentError>([&] { transform(in, out); }, words);
  if (result) result = fails_with<ArgumentError>([&] { transform.plan(in, out); }, words);
  if (result && out.bytes() != before) result = testing::AssertionFailure() << "the output was written";
  return result << " (" << detail::text(transform) << ")";
}

testing::AssertionResult is_refused(const Transform& transform, Device device, const Dims& from,
                                    const Dims& to, Words words) {
  return is_refused(transform, random_array(transform.input_type(float32), from, 1, device),
                    Array(transform.output_type(float32), to, device), words);
}

std::vector<Transform> every_function() {
  std::vector<Transform> all;
  for (int i = 0; i <= static_cast<int>(Function::idst); ++i) all.emplace_back(static_cast<Function>(i));
  return all;
}

TEST_P(Transforms, RefuseAnAxisThatIsOutOfRangeOrRepeated) {
  for (const Transform& transform : every_function()) {
    EXPECT_TRUE(is_refused(transform.along({2}), device(), {4, 2}, {4, 2}, {"axis 2", "-2 to 1"}));
    EXPECT_TRUE(is_refused(transform.along({-3}), device(), {4, 2}, {4, 2}, {"axis -3", "-2 to 1"}));
    EXPECT_TRUE(is_refused(transform.along({1, -1}), device(), {4, 2}, {4, 2}, {"axis 1", "repeated"}));
    EXPECT_TRUE(is_refused(transform, device(), {}, {}, {"at least one axis"}));
  }
}

TEST_P(Transforms, RefuseAWrongOutputShapeAndNameTheRightOne) {
  for (const Transform& transform : every_function()) {
    EXPECT_TRUE(is_refused(transform, device(), {4, 2}, {5, 2}, {"(4, 2)", "(5, 2)"}));
    EXPECT_TRUE(is_refused(transform, device(), {4, 2}, {8}, {"(4, 2)", "(8)"}));
  }
  EXPECT_TRUE(is_refused(Function::rfft, device(), {2, 16}, {2, 16}, {"(2, 9)", "(2, 16)"}));
  EXPECT_TRUE(is_refused(Function::rfft, device(), {0, 2, 16}, {0, 2, 8}, {"(0, 2, 9)"}));
}

TEST_P(Transforms, RefuseALengthThatIsTooShort) {
  for (const Transform& transform : every_function()) {
    EXPECT_TRUE(is_refused(transform, device(), {4, 0}, {4, 0}, {"at least 1"}));
  }
  EXPECT_TRUE(is_refused({Function::dct, 1}, device(), {1}, {1}, {"at least 2"}));
  EXPECT_TRUE(is_refused({Function::idct, 1}, device(), {3, 8}, {3, 1}, {"at least 2"}));

  Transform transform(Function::rfft);
  for (const Size length : {0, -4}) {
    transform.lengths = {length};
    EXPECT_TRUE(is_refused(transform, device(), {8}, {1}, {"at least 1"}));
  }
  transform.lengths = {8, 8};
  EXPECT_TRUE(is_refused(transform, device(), {8}, {5}, {"length", "2"}));
}

TEST_P(Transforms, RefuseAnUnknownTypeOrNorm) {
  for (const Transform& transform : every_function()) {
    EXPECT_TRUE(
        is_refused(transform.with(static_cast<Norm>(3)), device(), {2}, {2}, {"backward, ortho or forward"}));
    if (!transform.has_types()) continue;
    EXPECT_TRUE(is_refused({transform.function, 0}, device(), {8}, {8}, {"type", "0", "4"}));
    EXPECT_TRUE(is_refused({transform.function, 5}, device(), {8}, {8}, {"type", "5", "4"}));
  }
}

TEST_P(Transforms, RefuseElementsOfTheWrongType) {
  const auto array = [](ElementType type) { return random_array(type, {2}, 1, device()); };
  for (const Transform& transform : every_function()) {
    const Array in = array(transform.input_type(float32));
    const Array out = array(transform.output_type(float32));
    EXPECT_TRUE(is_refused(transform, array(ElementType::int32), out, {"input", "int32"}));
    EXPECT_TRUE(is_refused(transform, in, array(transform.output_type(float64)), {"one precision"}));
    EXPECT_TRUE(is_refused(transform, in, array(out.type() == float32 ? complex64 : float32),
                           {"output", name_of(out.type())}));
    if (transform.function <= Function::ifft) continue;
    EXPECT_TRUE(is_refused(transform, array(in.type() == float32 ? complex64 : float32), out,
                           {"input", name_of(in.type())}));
  }
}

TEST_P(Transforms, RefuseAnOutputWhoseElementsShareMemory) {
  const Array in = random_array(complex64, {4, 8}, 1, device());
  EXPECT_TRUE(is_refused(Function::fft, in, Array(complex64, {4, 8}, device(), {{0, 1}}), {"share memory"}));
  EXPECT_TRUE(is_refused(Function::fft, in, Array(complex64, {4, 8}, device(), {{7, 1}}), {"share memory"}));
}

TEST_P(Transforms, APlanRefusesArraysUnlikeThoseItWasMadeFor) {
  const Case c(Function::fft, Path::short_even, float32);
  const Array in = c.input(device());
  const Array out = c.output(device());
  const std::string before = out.bytes();
  const Plan plan = c.transform.plan(in, out);
  const auto refuses = [&](const InputView& given, const bplg::Run& run, Words words) {
    return fails_with<ArgumentError>([&] { plan(given, out, run); }, words);
  };
  EXPECT_TRUE(refuses(Array(complex64, {36, 16}, device()), {}, {"(36, 16)", "(37, 16)"}));
  EXPECT_TRUE(refuses(Array(complex128, c.shape, device()), {}, {"complex128", "complex64"}));
  EXPECT_TRUE(refuses(c.input(device(), column_major(c.shape)), {}, {"(1, 37)", "(16, 1)"}));
  EXPECT_TRUE(refuses(InputView(nullptr, complex64, c.shape, device()), {}, {"null"}));
  EXPECT_TRUE(refuses(in.alias(complex64, c.shape, in.strides(), 2), {}, {"aligned"}));
  EXPECT_TRUE(refuses(in, {nullptr, {}, -1}, {"threads"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { Plan()(in, out); }, {"empty"}));
  if (!device().is_cpu()) {
    const Array host = in.host();
    EXPECT_TRUE(refuses(host, {}, {"host", "device"}));
    EXPECT_TRUE(refuses(InputView(host.data(), complex64, c.shape, device()), {}, {"GPU memory"}));
  }
  EXPECT_TRUE(out.bytes() == before);
}

TEST_P(Transforms, RefuseADeviceThatIsAbsentOrDoesNotHoldTheData) {
  const Case c(Function::fft, Path::short_even, float32);
  Transform transform = c.transform;
  transform.device = Device::cuda(99);
  EXPECT_TRUE(
      fails_with<DeviceError>([&] { transform(c.input(Device::cpu()), c.output(Device::cpu())); }, {}));
  if (device().is_cpu()) return;
  transform.device = Device::cpu();
  EXPECT_TRUE(is_refused(transform, c.input(device()), c.output(device()), {device().name(), "cpu"}));
}

TEST_P(Transforms, ALengthThatNoMemoryHoldsFailsAtOnce) {
  const Array one = random_array(complex64, {1}, 1, device());
  const Size prime = 1099511627689;  // the last before 2^40
  const OutputView out(nullptr, complex64, {prime}, device());
  EXPECT_TRUE(fails_with<Error>([&] { plan_fft(one, out); }, {"memory"}));
}

TEST(Plans, SayWhichArgumentWasLeftOut) {
  std::vector<double> b(8), x(8), shift(2);
  const auto rhs = view(b, {2, 4}), out = view(x, {2, 4});
  const TridiagonalPlan solve = plan_solve_tridiagonal({1, 4, 1, view(shift)}, rhs, out);
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        solve({1, 4, 1}, rhs, out);
      },
      {"shift is a scalar", "shape (2)"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        solve({1, 4, 1, view(x, {2})}, rhs, out);
      },
      {"x overlaps shift"}));
  const Plan plan = plan_convolve(rhs, view(shift), out, ConvolveMode::same);
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { plan(rhs, out); }, {"takes 3 arrays, but got 2", "ride along"}));
}

TEST(Views, RefuseAShapeThatOverflowsOrExceedsItsContainer) {
  std::vector<float> x(10);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { view(x, {3, 4}); }, {"12 elements", "holds 10"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { view(x.data(), {Size{1} << 40, Size{1} << 40}); }, {"2^57"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { view(x.data(), {-1}); }, {"negative"}));
}

}  // namespace
}  // namespace bplg::test
