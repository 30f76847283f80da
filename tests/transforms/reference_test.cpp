// The judges themselves: the references, `compare`, and the views of Eigen objects that they take.
#include <Eigen/Core>
#include <bplg/algorithms/reference.hpp>

#include <numeric>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

using namespace std::complex_literals;

constexpr double infinity = std::numeric_limits<double>::infinity();

// Two results that agree in long double may still round to neighbouring doubles.
constexpr double rounding = std::numeric_limits<double>::epsilon();

TEST(Reference, MatchesDirectSumsToTheLastDigit) {
  for (const Transform& transform : distinct_transforms()) {
    for (const Size n : {2, 3, 4, 5, 6, 7, 8, 15, 16, 17, 64, 127, 300}) {
      const Array x = random_array(transform.input_type(float64), transform.input_shape({n}), n);
      std::vector<Size> bins(transform.output_shape({n})[0]);
      std::iota(bins.begin(), bins.end(), 0);
      const Array sums = array_of(complex128, direct_sums(transform, x.values(), n, bins));
      EXPECT_TRUE(is_close(transform.expected(x, {n}), sums, rounding)) << transform << " at " << n;
    }
  }
}

TEST(Reference, IsAccurateAtALargePrime) {
  constexpr Size n = 100003;
  const Array x = random_array(complex128, {n}, 1);
  const Array y = Transform(Function::fft).expected(x, {n});
  const auto sums = direct_sums(Function::fft, x.values(), n, {1, 25001, 50001, 75001, 100001});
  EXPECT_TRUE(is_close(y.alias(complex128, {5}, {25000}, 16), array_of(complex128, sums), rounding));
}

TEST(Reference, InversesUndoTransformsAndOrthonormalMatricesAreOrthogonal) {
  for (const Transform& base : distinct_transforms()) {
    if (base.function == Function::irfft) continue;
    const Array x = random_array(base.input_type(float64), {6, 7}, 1);
    for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
      const Transform transform = base.with(norm).along({0, 1});
      EXPECT_TRUE(is_close(transform.inverse().expected(transform.expected(x, {6, 7}), {6, 7}), x, rounding))
          << transform;
    }
    if (base.is_fourier()) continue;
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(6, 6);
    const Array rows = base.with(Norm::ortho).expected(Array(view(identity), float64), {6, 6});
    const Eigen::Map<Eigen::MatrixXd> matrix(rows.as<double>().data(), 6, 6);
    EXPECT_LT(compare(matrix.lazyProduct(matrix.transpose()), identity).relative_error, 2 * rounding) << base;
  }
}

TEST(Reference, HartleyOverTwoAxesIsRealMinusImaginaryUnlessSeparable) {
  Eigen::MatrixXd x(3, 4);
  x << 1, 5, 2, 0, 3, 1, 4, 9, 2, 6, 5, 3;
  DhtOptions options;
  options.axes = {0, 1};
  Eigen::MatrixXcd spectrum(3, 4);
  Eigen::MatrixXd y(3, 4);
  reference::fft(x, spectrum, options);
  reference::dht(x, y, options);
  EXPECT_LT(compare(y, spectrum.real() - spectrum.imag()).relative_error, rounding);

  options.separable = true;
  reference::dht(x, y, options);
  reference::dht(x, x);
  reference::dht(x.transpose(), x.transpose());
  EXPECT_LT(compare(y, x).relative_error, rounding);
}

TEST(Reference, RefusesWrongShapesAndDeviceMemory) {
  Eigen::VectorXd x = Eigen::VectorXd::Ones(8);
  Eigen::VectorXcd y(8);
  EXPECT_TRUE(fails_with<ArgumentError>([&] { reference::rfft(x, y); }, {"(5)", "(8)"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { reference::dct(y, x); }, {"real input"}));
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { reference::fft(view(x.data(), {8}, Device::cuda()), y); }, {"host"}));
}

TEST(Compare, GivesBothErrorsAndTheWorstElement) {
  Eigen::Matrix2d expected;
  expected << 0, 3, 4, 0;
  const std::vector<std::complex<float>> actual = {0, 3, {4, 1}, 0};
  const Comparison comparison = compare(view(actual, {2, 2}), expected);
  EXPECT_DOUBLE_EQ(comparison.relative_error, 0.2);
  EXPECT_EQ(comparison.largest_error, 1);
  EXPECT_EQ(comparison.worst_index, Dims(1, 0));
  EXPECT_EQ(detail::text(comparison), "relative L2 error 0.2; the largest error is 1, at (1, 0): 4+1i for 4");
  EXPECT_TRUE(fails_with<ArgumentError>([&] { compare(view(actual), expected); }, {"(4)", "(2, 2)"}));
}

TEST(Compare, NeverHidesANanOrAnInfinity) {
  const auto error = [](double actual, double expected) {
    return compare(Eigen::Vector2d(actual, 3), Eigen::Vector2d(expected, 4)).relative_error;
  };
  EXPECT_EQ(error(NAN, 1), infinity);
  EXPECT_EQ(error(1, NAN), infinity);
  EXPECT_EQ(error(infinity, -infinity), infinity);
  EXPECT_EQ(error(NAN, NAN), 0.25);
  EXPECT_EQ(error(infinity, infinity), 0.25);
  EXPECT_EQ(compare(Eigen::Vector2d(0, 1e-300), Eigen::Vector2d(0, 0)).relative_error, infinity);
  EXPECT_EQ(compare(Eigen::VectorXd(), Eigen::VectorXd()).relative_error, 0);
}

TEST(Compare, TellsTheLargestIntegersApartAndReadsHalves) {
  const std::vector<std::uint64_t> a = {~0ULL};
  const std::vector<std::uint64_t> b = {~0ULL - 1};
  EXPECT_TRUE(
      mentions(detail::text(compare(view(a), view(b))), {"18446744073709551615 for 18446744073709551614"}));
  const std::vector<Half> halves = {Half(0.5F), Half(-3.0F)};
  EXPECT_EQ(compare(view(halves), Eigen::Vector2i(1, -3)).largest_error, 0.5);
}

TEST(EigenViews, DescribeVectorsMatricesBlocksAndMapsWithoutACopy) {
  const auto expect_view = [](const InputView& got, const void* data, const Dims& shape,
                              const Dims& strides) {
    EXPECT_EQ(got.data(), data);
    EXPECT_EQ(got.shape(), shape);
    EXPECT_EQ(got.strides(), strides);
  };
  Eigen::MatrixXf m(4, 6);
  Eigen::Matrix<double, 3, 5, Eigen::RowMajor> r;
  Eigen::ArrayXcd v(9);
  expect_view(view(m), m.data(), {4, 6}, {1, 4});
  expect_view(view(r), r.data(), {3, 5}, {5, 1});
  expect_view(view(v), v.data(), {9}, {1});
  expect_view(view(v.segment(2, 3)), &v[2], {3}, {1});
  expect_view(view(m.block(1, 2, 2, 3)), &m(1, 2), {2, 3}, {1, 4});
  expect_view(view(m.row(1)), &m(1, 0), {6}, {4});
  expect_view(view(r.col(2)), &r(0, 2), {3}, {5});
  expect_view(view(m.transpose()), m.data(), {6, 4}, {4, 1});
  expect_view(view(m.diagonal()), m.data(), {4}, {5});
  expect_view(view(Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<3>>(m.data(), 8)), m.data(), {8},
              {3});
  static_assert(std::is_same_v<decltype(view(std::as_const(m))), View<const float>>);
  static_assert(std::is_same_v<decltype(view(m.col(0))), View<float>>);
}

TEST(EigenViews, LetATransformFillABlock) {
  Eigen::Matrix2cd x;
  x << 0, 1, 2, 3;
  Eigen::MatrixXcd y = Eigen::MatrixXcd::Constant(3, 3, 7i);
  FftOptions options;
  options.axes = {0, 1};
  fft(view(x), view(y.bottomRightCorner(2, 2)), options);
  Eigen::Matrix3cd expected;
  expected << 7i, 7i, 7i, 7i, 6, -2, 7i, -4, 0;
  EXPECT_EQ(compare(y, expected).largest_error, 0);
}

}  // namespace
}  // namespace bplg::test
