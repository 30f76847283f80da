#include <bplg/algorithms/reference/ntt.hpp>

#include <random>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;

constexpr std::uint64_t common = 998244353;                    // 2^23 · 7 · 17 + 1
constexpr std::uint64_t widest32 = 4293918721;                 // 2^32 − 2^20 + 1
constexpr std::uint64_t goldilocks = 18446744069414584321ULL;  // 2^64 − 2^32 + 1
constexpr std::uint64_t signed64 = 4179340454199820289;        // 29 · 2^57 + 1

// Any bits at all, with the extremes first.
Array any_bits(ElementType type, const Dims& shape, Device device) {
  const Array x(type, shape);
  std::mt19937 random(7);
  auto* const words = static_cast<std::uint32_t*>(x.data());
  for (Size i = 2; i < x.size() * size_of(type) / 4; ++i)
    words[i] = i < 4 ? 0 : static_cast<std::uint32_t>(random());
  return x.to(device);
}

void expect_exact(ElementType type, std::uint64_t prime, const Dims& shape, Device device,
                  const Options& general = {}) {
  SCOPED_TRACE(detail::text(name_of(type), " modulo ", prime));
  NttOptions options = general;
  options.modulus = prime;
  const Array x = any_bits(type, shape, device);
  const Array y(type, shape, device);
  const Array expected(type, shape);
  ntt(x, y, options);
  reference::ntt(x.host(), expected, options);
  EXPECT_TRUE(is_equal(y, expected));
  intt(x, y, options);
  reference::intt(x.host(), expected, options);
  EXPECT_TRUE(is_equal(y, expected));
}

BPLG_ON_EACH_DEVICE(Ntt);

TEST_P(Ntt, GivesASumWorkedByHand) {
  // Modulo 17 the least primitive root is 3, so ω = 3^4 = 13; from the generator 6 it is 4.
  const Array x = array_of(ElementType::int32, {1, 2, 3, -13}, {}, GetParam());
  const Array y(x.type(), x.shape(), GetParam());
  NttOptions options = 17;
  ntt(x, y, options);
  EXPECT_EQ(y.values(), (Values{10, 6, 15, 7}));
  intt(y, y, options);
  EXPECT_EQ(y.values(), (Values{1, 2, 3, 4}));
  options.generator = 6;
  ntt(x, y, options);
  EXPECT_EQ(y.values(), (Values{10, 7, 15, 6}));
}

TEST_P(Ntt, IsExactForPrimesThatFillTheirType) {
  expect_exact(ElementType::uint32, widest32, {3, 1024}, GetParam());
  expect_exact(ElementType::int32, common, {3, 1024}, GetParam());
  expect_exact(ElementType::uint64, goldilocks, {3, 256}, GetParam());
  expect_exact(ElementType::int64, signed64, {3, 256}, GetParam());
  expect_exact(ElementType::int64, common, {3, 256}, GetParam());
}

TEST_P(Ntt, IsExactAtLongAndMixedLengths) {
  expect_exact(ElementType::uint32, widest32, {1, 131072}, GetParam());
  expect_exact(ElementType::uint32, widest32, {2, 360}, GetParam());
  expect_exact(ElementType::uint32, widest32, {12, 5}, GetParam(), along({0, 1}));
  if (!GetParam().is_cpu() && !full()) return;
  for (const Size n : {1, 2, 3, 4, 5, 8, 15, 16, 60, 64, 128, 512, 3840, 4096, 65536}) {
    expect_exact(ElementType::uint32, widest32, {n < 100 ? 19 : 2, n}, GetParam());
    expect_exact(ElementType::uint64, goldilocks, {n < 100 ? 19 : 2, n}, GetParam());
  }
}

TEST_P(Ntt, MultipliesPolynomialsWhenPadded) {
  const Array factors = array_of(ElementType::int32, {1, 2, 3, 4, 5, 0}, {2, 3}, GetParam());
  const Array spectra(factors.type(), {2, 4}, GetParam());
  ntt(factors, spectra, 97);
  const Values both = spectra.values();
  Values product(4);
  for (int k = 0; k < 4; ++k) product[k] = both[k] * both[4 + k];
  const Array y = array_of(factors.type(), product, {}, GetParam());
  intt(y, y, 97);
  EXPECT_EQ(y.values(), (Values{4, 13, 22, 15}));
}

TEST(NttOnTheCpu, IsExactUnderEveryInstructionSet) {
  for_each_isa([] {
    expect_exact(ElementType::uint32, widest32, {20, 120}, Device::cpu());
    expect_exact(ElementType::uint64, goldilocks, {1, 2048}, Device::cpu());
  });
}

TEST(PrimitiveRoot, IsTheLeastElementWhosePowersAreAllTheResidues) {
  for (std::uint64_t n = 2; n < 600; ++n) {
    std::uint64_t least = 0;
    for (std::uint64_t g = 1; g < n && least == 0; ++g) {
      std::uint64_t order = 1;
      for (std::uint64_t x = g; x != 1 && order < n; x = x * g % n) ++order;
      if (order == n - 1) least = g;
    }
    if (least != 0) {
      EXPECT_EQ(primitive_root(n), least) << n;
    } else {
      EXPECT_THROW(primitive_root(n), ArgumentError) << n;
    }
  }
}

TEST(PrimitiveRoot, IsFoundForLargePrimesAndRefusedForPseudoprimes) {
  EXPECT_EQ(primitive_root(common), 3U);
  EXPECT_EQ(primitive_root(goldilocks), 7U);
  EXPECT_EQ(primitive_root((1ULL << 61) - 1), 37U);
  EXPECT_EQ(primitive_root(2ULL * 2147483647 * 2147482763 + 1), 2U);  // p − 1 has two large factors
  // These pass Miller–Rabin to every base up to 7, and up to 23.
  for (const std::uint64_t composite : {151ULL * 751 * 28351, 149491ULL * 747451 * 34233211})
    EXPECT_THROW(primitive_root(composite), ArgumentError) << composite;
}

TEST(BadNtt, NamesItsCause) {
  const auto refused = [](ElementType type, Size n, const NttOptions& options,
                          std::initializer_list<std::string_view> words) {
    const Array x(type, {n});
    return fails_with<ArgumentError>([&] { ntt(x, x, options); }, words);
  };
  EXPECT_TRUE(refused(ElementType::uint32, 8, {}, {"needs a modulus"}));
  EXPECT_TRUE(refused(ElementType::uint32, 8, 561, {"odd prime", "561"}));
  EXPECT_TRUE(refused(ElementType::uint32, 1, 2, {"odd prime"}));
  EXPECT_TRUE(refused(ElementType::float32, 8, 17, {"integers", "float32"}));
  EXPECT_TRUE(refused(ElementType::int32, 8, widest32, {"does not fit int32"}));
  EXPECT_TRUE(refused(ElementType::uint32, 8, goldilocks, {"does not fit uint32"}));
  EXPECT_TRUE(refused(ElementType::uint32, 32, 17, {"32 does not divide 16"}));
  EXPECT_TRUE(refused(ElementType::uint32, 14, common, {"14 has the factor 7"}));
  NttOptions square = 17;
  square.generator = 4;
  EXPECT_TRUE(refused(ElementType::uint32, 8, square, {"generator 4", "order 8"}));
}

}  // namespace
}  // namespace bplg::test
