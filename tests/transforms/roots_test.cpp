// The roots of unity that every twiddle factor comes from.
#include <bplg/algorithms/fft/roots.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace bplg::detail {
namespace {

TEST(Roots, AreWithinHalfTheLastBitOfOneOrNearlyAndExactlySymmetric) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): a fixed seed
  for (int trial = 0; trial < 20000; ++trial) {
    const auto n = static_cast<Size>(random() >> (5 + trial % 59)) + 1;
    const auto k = static_cast<Size>(random() % n);
    const long double angle = -6.28318530717958647692528677L * k / n;
    const Complex<double> w = root_of_unity(k, n);
    ASSERT_LT(std::abs(w.re - std::cos(angle)), 6e-17L) << k << " of " << n;
    ASSERT_LT(std::abs(w.im - std::sin(angle)), 6e-17L) << k << " of " << n;

    const Complex<double> image = root_of_unity(-k - 3 * n, n);
    ASSERT_EQ(image.re, w.re) << k << " of " << n;
    ASSERT_EQ(image.im, -w.im) << k << " of " << n;
  }
}

TEST(Roots, AreExactWhereADoubleCanBe) {
  for (const Size parts : {1, 7, 1000}) {
    EXPECT_EQ(root_of_unity(3 * parts, 12 * parts).re, 0);
    EXPECT_EQ(root_of_unity(3 * parts, 12 * parts).im, -1);
    EXPECT_EQ(root_of_unity(parts, 12 * parts).im, -0.5);
    EXPECT_EQ(root_of_unity(4 * parts, 12 * parts).re, -0.5);
    EXPECT_EQ(root_of_unity(parts, 8 * parts).re, std::sqrt(0.5));
    EXPECT_EQ(root_of_unity(parts, 8 * parts).im, -std::sqrt(0.5));
  }
}

}  // namespace
}  // namespace bplg::detail
