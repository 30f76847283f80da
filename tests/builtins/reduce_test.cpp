#include <bplg/algorithms/reference/scan.hpp>

#include <cmath>
#include <numeric>

#include "../support/calls.hpp"
#include "operators/combiners.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

std::complex<double> reduced(ElementType type, const Values& values, Operation op, Device device) {
  const Array y(type, Dims(), device);
  reduce(array_of(type, values, {static_cast<Size>(values.size())}, device), y, op);
  return y.values().at(0);
}

BPLG_ON_EACH_DEVICE(Reduce);

TEST_P(Reduce, HasFourOperations) {
  for (const ElementType type : {ElementType::float16, ElementType::int64}) {
    const auto gives = [&](Operation op) { return reduced(type, {2, -3, 4, 1}, op, GetParam()); };
    EXPECT_EQ(gives(Operation::sum), 4.0);
    EXPECT_EQ(gives(Operation::prod), -24.0);
    EXPECT_EQ(gives(Operation::min), -3.0);
    EXPECT_EQ(gives(Operation::max), 4.0);
  }
}

TEST_P(Reduce, AgreesWithItsReferenceAlongAnyAxis) {
  int turn = 0;
  for (const Operation op : {Operation::sum, Operation::prod, Operation::min, Operation::max}) {
    for (const ElementType type : {ElementType::float32, ElementType::uint32, ElementType::complex128}) {
      for (const Size n : {1, 19, 1000, 70'001}) {
        if (op > Operation::prod && type == ElementType::complex128) continue;
        if (++turn % 3 != 0 && !GetParam().is_cpu() && !full()) continue;
        const int axis = turn % 2;
        const Array x = random_array(type, axis == 0 ? Dims{n, 5} : Dims{5, n}, turn, GetParam());
        const Array y(type, {5}, GetParam(), {{}, 64});
        const Array expected(type, {5});
        ReduceOptions options = along({axis});
        options.op = op;
        reduce(x, y, options);
        reference::reduce(x.host(), expected, options);
        EXPECT_TRUE(type == ElementType::uint32 ? is_equal(y, expected) : is_close(y, expected))
            << name_of(op) << " of " << n << ' ' << name_of(type);
        EXPECT_TRUE(y.halo_is_intact());
      }
    }
  }
}

TEST_P(Reduce, RoundsASumOnlyOnce) {
  EXPECT_EQ(reduced(ElementType::float32, Values(100'000, 0.1), Operation::sum, GetParam()).real(),
            static_cast<float>(100'000.0 * 0.1F));
}

TEST_P(Reduce, KeepsALongProductAccurate) {
  for (const ElementType type : {ElementType::float32, ElementType::complex64, ElementType::float64}) {
    Values values(20'000);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto t = static_cast<double>(i);
      values[i] = std::polar(1 + 1e-4 * std::sin(t * t), type == ElementType::complex64 ? t : 0.0);
    }
    const Array x = array_of(type, values, {static_cast<Size>(values.size())}, GetParam());
    const Array expected(type, Dims());
    reference::reduce(x.host(), expected, Operation::prod);
    const double epsilon = type == ElementType::float64 ? 0x1p-52 : 0x1p-23;
    const std::complex<double> product = reduced(type, values, Operation::prod, GetParam());
    EXPECT_LE(std::abs(product / expected.values().at(0) - 1.0), 2 * epsilon) << name_of(type);
  }
}

TEST_P(Reduce, KeepsTheSignOfAProductOfZeroOrInfinity) {
  const auto product = [&](double special) {
    return reduced(ElementType::float32, {0.1, special, -0.7, 0.3}, Operation::prod, GetParam()).real();
  };
  EXPECT_TRUE(product(0) == 0 && std::signbit(product(0)));
  EXPECT_TRUE(product(-0.0) == 0 && !std::signbit(product(-0.0)));
  EXPECT_EQ(product(INFINITY), -INFINITY);
}

TEST_P(Reduce, GivesAProductThatIsInRangeWhateverItsPartsDo) {
  const auto product = [&](const Values& values) {
    return reduced(ElementType::float32, values, Operation::prod, GetParam()).real();
  };
  Values values(1000);
  std::iota(values.begin(), values.end(), 0.0);
  EXPECT_EQ(product(values), 0);
  values[0] = -1;
  EXPECT_EQ(product(values), -INFINITY);
  std::fill_n(values.begin(), 500, 0x1p-100);
  std::fill_n(values.begin() + 500, 500, 0x1p100);
  EXPECT_EQ(product(values), 1);
  values[0] = 0x3p-149;
  values[999] = 1;
  EXPECT_EQ(product(values), 0x3p-149);
  values[7] = NAN;
  EXPECT_TRUE(std::isnan(product(values)));
}

TEST_P(Reduce, GivesTheIdentityForNoElements) {
  const Array y(ElementType::float32, {2}, GetParam());
  reduce(Array(y.type(), {2, 0}, GetParam()), y, Operation::prod);
  EXPECT_EQ(y.values(), (Values{1, 1}));
  reduce(Array(y.type(), {2, 0}, GetParam()), y);
  EXPECT_EQ(y.values(), (Values{0, 0}));
}

TEST_P(Reduce, KeepsTheOrderOfAFunctionsOperands) {
  const Array x = array_of(ElementType::float32, {4, 5, -1, -1, 7, 6}, {2, 3}, GetParam());
  const Array y(x.type(), {2, 1}, GetParam());
  const Array plain(x.type(), {2, 1});
  reduce(user::Hold{-1}, x.as<float>(), y.as<float>());
  reference::reduce(user::Hold{-1}, x.host().as<float>(), plain.as<float>());
  EXPECT_EQ(y.values(), (Values{5, 6}));
  EXPECT_EQ(plain.values(), y.values());
}

TEST(BadReduce, NamesItsCause) {
  const Array x(ElementType::float32, {3, 12});
  const auto refuses = [](const Array& in, const Array& out, const ReduceOptions& options,
                          const char* words) {
    return fails_with<ArgumentError>([&] { reduce(in, out, options); }, {words});
  };
  EXPECT_TRUE(refuses(x, Array(x.type(), {12}), {}, "needs (3) or (3, 1)"));
  EXPECT_TRUE(refuses(x, Array(ElementType::float64, {3}), {}, "one type"));
  EXPECT_TRUE(refuses(x, Array(x.type(), Dims()), along({0, 1}), "one axis"));
  EXPECT_TRUE(refuses(Array(x.type(), {3, 0}), Array(x.type(), {3}), Operation::min, "min of no elements"));
}

}  // namespace
}  // namespace bplg::test
