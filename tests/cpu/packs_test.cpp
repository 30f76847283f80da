// Each lane of a pack must behave as the scalar does, in every instruction set.
#define BPLG_EMULATE_SOME_AVX512
#include <bplg/operator.hpp>
#include "tests/cpu/sets.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

namespace bplg {
namespace {

using detail::Pack;
using detail::Ramp;

constexpr int count = 16;

// out[i] = Formula(a[i], b[i], 3 + i), a pack at a time.
template <class Formula, class T>
struct Evaluate {
  template <int Bytes>
  static BPLG_FN void run(const T* a, const T* b, T* out) {
    constexpr int W = Bytes / sizeof(T);
    using V = Pack<T, W>;
    for (int i = 0; i < count; i += W)
      V(Formula::of(V::load(a + i), V::load(b + i), Ramp<W>{3 + i, 1})).store(out + i);
  }
};

}  // namespace

template <class Formula, class T>
inline constexpr bool detail::cpu::emulates_avx512<Evaluate<Formula, T>> = true;

namespace {

template <class Formula, class T, class Make, class Expect>
void expect_lanes(Make make, Expect expected) {
  T a[count];
  T b[count];
  for (int i = 0; i < count; ++i) {
    a[i] = make(i);
    b[i] = make((5 * i + 2) % count);
  }
  test::for_each_set(true, [&](detail::cpu::Isa isa) {
    T out[count];
    detail::cpu::compiled_for<Evaluate<Formula, T>, const T*, const T*, T*>(isa)(a, b, out);
    for (int i = 0; i < count; ++i)
      EXPECT_EQ(out[i], static_cast<T>(expected(a[i], b[i], 3 + i))) << "lane " << i;
  });
}

#define BPLG_FORMULA(Name, ...)                                                      \
  struct Name {                                                                      \
    template <class V, class I>                                                      \
    static BPLG_FN auto of([[maybe_unused]] const V& a, [[maybe_unused]] const V& b, \
                           [[maybe_unused]] const I& i) {                            \
      return __VA_ARGS__;                                                            \
    }                                                                                \
  }

BPLG_FORMULA(Mixed, a * 0.5 + 2 * b - i);
BPLG_FORMULA(Extremes, bplg::max(a, b) - bplg::min(a, 1) * 4 + bplg::abs(b) * 16);
BPLG_FORMULA(Choice, select((a < b && !(i == 5)) || i >= 17, Complex<V>{a, b}, 7).im);
BPLG_FORMULA(Root, bplg::sqrt(bplg::abs(a)));
BPLG_FORMULA(Residue, bplg::fma(a, b, -4));
BPLG_FORMULA(Powers, bplg::pow(a, 2) + bplg::pow(2.0, b) + bplg::atan2(0, a));
BPLG_FORMULA(Rounded, bplg::floor(a) + 100 * bplg::round(b));
BPLG_FORMULA(Classes, convert<int>(is_nan(a)) + 2 * convert<int>(is_finite(a)));
BPLG_FORMULA(High, mul_high(a, b));
BPLG_FORMULA(Bits, ((a >> 3) ^ (b << (i & 7))) + (40 - 2 * i) % 3);

TEST(Packs, MixWithScalarsAndIndices) {
  expect_lanes<Mixed, float>([](int i) { return static_cast<float>(i - 6); },
                             [](double a, double b, int i) { return a / 2 + 2 * b - i; });
}

TEST(Packs, CompareAndSelectLaneByLane) {
  const auto make = [](int i) { return i - 6; };
  const auto extremes = [](double a, double b, int) {
    return std::fmax(a, b) - std::fmin(a, 1) * 4 + std::fabs(b) * 16;
  };
  const auto choice = [](double a, double b, int i) { return (a < b && i != 5) || i >= 17 ? b : 0; };
  expect_lanes<Extremes, double>(make, extremes);
  expect_lanes<Extremes, int>(make, extremes);
  expect_lanes<Choice, double>(make, choice);
}

TEST(Packs, RoundRootsAndFusedProductsOnce) {
  const auto make = [](int i) { return 2 + (i - 8) * 0x1.8p-30; };
  expect_lanes<Root, double>(make, [](double a, double, int) { return std::sqrt(a); });
  expect_lanes<Residue, double>(make, [](double a, double b, int) { return std::fma(a, b, -4); });
}

TEST(Packs, TakeAScalarForEitherArgumentOfAFunction) {
  expect_lanes<Powers, float>([](int i) { return static_cast<float>(i); },
                              [](double a, double b, int) { return a * a + std::exp2(b); });
}

TEST(Packs, RoundHalvesAwayFromZero) {
  expect_lanes<Rounded, double>([](int i) { return (i - 8) * 0.75; },
                                [](double a, double b, int) { return std::floor(a) + 100 * std::round(b); });
}

TEST(Packs, TellNanFromInfinityFromTheLargestNumber) {
  using Limits = std::numeric_limits<float>;
  const float values[] = {Limits::quiet_NaN(), -Limits::infinity(), Limits::max(), 0};
  expect_lanes<Classes, float>([&](int i) { return values[i % 4]; },
                               [](float a, float, int) { return std::isnan(a)   ? 1
                                                                : std::isinf(a) ? 0
                                                                                : 2; });
}

TEST(Packs, DoWideIntegerArithmetic) {
  using std::uint32_t, std::uint64_t;
  const auto make = [](int i) { return 0x9e3779b97f4a7c15ULL * (i + 1); };
  expect_lanes<High, uint32_t>(make, [](uint64_t a, uint64_t b, int) { return a * b >> 32; });
  expect_lanes<High, uint64_t>(make, [](__uint128_t a, __uint128_t b, int) { return a * b >> 64; });
  expect_lanes<Bits, uint32_t>(
      make, [](uint32_t a, uint32_t b, int i) { return (a / 8 ^ b << i % 8) + (40 - 2 * i) % 3; });
}

// An operator's `s = {f(s), g(s)}`.
struct Reassigned {
  template <class V, class I>
  static BPLG_FN V of(const V& a, const V& b, const I& /*i*/) {
    Complex<V> s{a, b};
    s = {s.re + s.im, s.re - s.im};
    return s.im;
  }
};

TEST(Packs, InAStructAreAllReadBeforeAnyIsAssigned) {
  expect_lanes<Reassigned, float>([](int i) { return static_cast<float>(i); },
                                  [](float a, float b, int) { return a - b; });
}

TEST(Ramps, RepeatTheirLastLane) {
  const Pack<Size, 4> lanes = Ramp<4>{10, 3, 1};
  EXPECT_EQ(lanes[1], 13);
  EXPECT_EQ(lanes[3], 13);
  EXPECT_FALSE(detail::any(Ramp<4>{10, 1, 1} > 11));
  EXPECT_TRUE(detail::any(Ramp<4>{10, 1} > 12));
}

}  // namespace
}  // namespace bplg
