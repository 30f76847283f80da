#include <bplg/algorithms/reference/convolve.hpp>

#include <cmath>
#include <random>

#include "../support/calls.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;
using Mode = ConvolveMode;

constexpr Mode modes[] = {Mode::full, Mode::same, Mode::valid, Mode::circular, Mode::causal};
constexpr ElementType real = ElementType::float32;

ConvolveOptions over(std::vector<int> axes, Mode mode) {
  ConvolveOptions options = along(std::move(axes));
  options.mode = mode;
  return options;
}

// Both with the filter as an argument and with its spectrum prepared.
testing::AssertionResult agrees_by_one_method(const Array& a, const Array& b,
                                              const ConvolveOptions& options) {
  const ElementType type = a.type() == real_type(a.type()) ? b.type() : a.type();
  const Dims shape = convolved_shape(a.shape(), b.shape(), options);
  const Array expected(ElementType::complex128, shape);
  reference::convolve(a.host(), b.host(), expected, options);
  for (const bool prepared : {false, true}) {
    const Array y(type, shape, a.device(), {{}, 64});
    if (prepared) {
      plan_convolve_with(a, b.host(), y, options)(a, y);
    } else {
      convolve(a, b, y, options);
    }
    testing::AssertionResult close = is_close(y, expected);
    if (!y.halo_is_intact()) close = testing::AssertionFailure() << "the halo was written";
    if (!close) {
      return close << " for " << name_of(type) << a.shape() << " and " << b.shape() << " in mode "
                   << static_cast<int>(options.mode) << (prepared ? ", prepared" : "");
    }
  }
  return testing::AssertionSuccess();
}

// By the method that it chooses, which for a short filter is a window, and by the FFT.
testing::AssertionResult agrees(const Array& a, const Array& b, ConvolveOptions options) {
  testing::AssertionResult chosen = agrees_by_one_method(a, b, options);
  if (!chosen || options.policy) return chosen;
  options.policy.emplace().method = "fft";
  return agrees_by_one_method(a, b, options) << ", by the FFT";
}

testing::AssertionResult agrees(ElementType type, const Dims& a, const Dims& b, Device device,
                                const ConvolveOptions& options) {
  return agrees(random_array(type, a, 1, device), random_array(type, b, 2, device), options);
}

BPLG_ON_EACH_DEVICE(Convolve);

// On a GPU these share one kernel, which moves pairs of reals only where none straddles an end.
TEST_P(Convolve, OddAndEvenLengthsThatPadAlikeAgree) {
  for (const Size n : {900, 901}) {
    for (const Size taps : {33, 34, 35}) {
      for (const Mode mode : {Mode::full, Mode::same})
        EXPECT_TRUE(agrees(real, {3, n}, {taps}, GetParam(), over({1}, mode)));
    }
  }
}

TEST_P(Convolve, EachModeKeepsThePartThatSciPyKeeps) {
  const Array a = array_of(real, {1, 2, 3, 4, 5}, {}, GetParam());
  const Array b = array_of(real, {1, 10, 100, 1000}, {}, GetParam());
  const auto gives = [&](const Array& first, const Array& second, Mode mode, const Values& values) {
    const Array expected = array_of(real, values);
    const Array y(real, expected.shape(), GetParam());
    const Array plain(real, expected.shape());
    convolve(first, second, y, mode);
    reference::convolve(first.host(), second.host(), plain, mode);
    EXPECT_TRUE(is_close(y, expected)) << static_cast<int>(mode);
    EXPECT_EQ(plain.values(), values);
  };
  gives(a, b, Mode::full, {1, 12, 123, 1234, 2345, 3450, 4500, 5000});
  if (!GetParam().is_cpu() && !full()) return;
  gives(a, b, Mode::same, {12, 123, 1234, 2345, 3450});
  gives(b, a, Mode::same, {123, 1234, 2345, 3450});
  gives(b, a, Mode::valid, {1234, 2345});
  gives(a, b, Mode::circular, {3451, 4512, 5123, 1234, 2345});
  gives(a, b, Mode::causal, {1, 12, 123, 1234, 2345});
  gives(b, a, Mode::causal, {1, 12, 123, 1234});
  gives(array_of(real, {2}, {}, GetParam()), a, Mode::causal, {2});
}

TEST_P(Convolve, OneFilterServesABatch) {
  EXPECT_TRUE(agrees(real, {5, 900}, {100}, GetParam(), Mode::same));
  if (!GetParam().is_cpu() && !full()) return;
  EXPECT_TRUE(agrees(ElementType::complex128, {5, 34}, {7}, GetParam(), Mode::circular));
  for (const ElementType type : {real, ElementType::float64, ElementType::complex64}) {
    for (const Mode mode : modes) {
      for (const Dims& lengths :
           {Dims(1, 1), Dims(2, 1), Dims(17, 6), Dims(6, 17), Dims(64, 64), Dims(601, 33)})
        EXPECT_TRUE(agrees(type, {19, lengths[0]}, {lengths[1]}, GetParam(), mode));
    }
  }
}

TEST_P(Convolve, BroadcastsBothWaysAndMixesRealWithComplex) {
  const Array a = random_array(real, {3, 1, 40}, 1, GetParam());
  const Array b = random_array(ElementType::complex64, {4, 9}, 2, GetParam());
  EXPECT_TRUE(agrees(a, b, Mode::full));
  if (GetParam().is_cpu() || full()) {
    EXPECT_TRUE(agrees(b, a, Mode::valid));
  }
}

TEST_P(Convolve, RunsAlongSeveralAxes) {
  EXPECT_TRUE(agrees(real, {2, 20, 27}, {5, 4}, GetParam(), over({1, 2}, Mode::same)));
  if (!GetParam().is_cpu() && !full()) return;
  for (const ElementType type : {ElementType::float64, ElementType::complex64}) {
    for (const Mode mode : modes) {
      EXPECT_TRUE(agrees(type, {9, 7, 11}, {3, 4, 2}, GetParam(), over({0, 1, 2}, mode)));
      EXPECT_TRUE(agrees(type, {4, 3, 5}, {10, 3, 6}, GetParam(), over({2, 0}, mode)));
      EXPECT_TRUE(agrees(type, {30, 17}, {5, 1}, GetParam(), over({0}, mode)));
    }
  }
  EXPECT_TRUE(agrees(random_array(real, {12, 10}, 1, GetParam(), column_major({12, 10})),
                     random_array(real, {3, 4}, 2, GetParam(), {{-9, -2}}), over({0, 1}, Mode::full)));
}

TEST_P(Convolve, AnAxisOfLengthOneKeepsItsLinesApart) {
  const Array a = array_of(real, {1e20, 2e20, 1, 2, 3, 4}, {3, 2}, GetParam());
  const Array b = array_of(real, {1, 1}, {1, 2}, GetParam());
  const ConvolveOptions both = over({0, 1}, Mode::full);
  const Array expected = array_of(real, {1, 3, 2, 3, 7, 4}, {2, 3});
  for (int form = 0; form < 3; ++form) {
    const Array y(real, {3, 3}, GetParam());
    if (form == 0) convolve(a, b, y, both);
    if (form == 1) convolve(b, a, y, both);
    if (form == 2) plan_convolve_with(a, b, y, both)(a, y);
    const Values values = y.values();
    EXPECT_TRUE(is_close(array_of(real, Values(values.begin() + 3, values.end()), {2, 3}), expected)) << form;
  }
}

TEST_P(Convolve, AFilterOfOneElementMultipliesExactlyEvenInPlace) {
  const Array x = array_of(real, {0x1p70, 1, INFINITY, -3}, {}, GetParam());
  const Array three = array_of(real, {3}, {}, GetParam());
  convolve(three, x, x);
  EXPECT_EQ(x.values(), (Values{0x3p70, 3, INFINITY, -9}));
  plan_convolve_with(x, three, x)(x, x);
  EXPECT_EQ(x.values(), (Values{0x9p70, 9, INFINITY, -27}));
}

TEST_P(Convolve, TwoScalarsGiveTheirProduct) {
  const auto scalar = [](const Array& one) { return one.alias(real, {}, {}); };
  const Array a = scalar(array_of(real, {3}, {}, GetParam()));
  const Array b = scalar(array_of(real, {2}, {}, GetParam()));
  const Array y = scalar(Array(real, {1}, GetParam()));
  EXPECT_EQ(convolved_shape({}, {}), Dims());
  convolve(a, b, y);
  EXPECT_EQ(y.values(), Values{6});
  EXPECT_TRUE(agrees(a, b, Mode::same));
}

TEST_P(Convolve, AKernelWithAnAxisForEachConvolvedOneLiesAlongThem) {
  const Array image = random_array(real, {8, 9, 3}, 1, GetParam());
  const Array kernel = random_array(real, {2, 3}, 2, GetParam());
  const Array expected(real, image.shape());
  reference::convolve(image.host(), kernel.host().alias(real, {2, 3, 1}, {3, 1, 1}), expected,
                      over({0, 1}, Mode::same));
  const Array y(real, image.shape(), GetParam());
  convolve(image, kernel, y, over({1, 0}, Mode::same));
  EXPECT_TRUE(is_close(y, expected));
  EXPECT_TRUE(agrees(image, kernel, over({0, 1}, Mode::same)));
}

TEST_P(Convolve, AgreesWithTheReferenceOnRandomShapesWithAxesOfLengthOne) {
  std::mt19937 random(15);
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  const int trials = GetParam().is_cpu() ? 400 : full() ? 40 : 4;
  for (int trial = 0; trial < trials; ++trial) {
    const int rank = 1 + below(3);
    const bool lower_rank = below(3) == 0;
    std::vector<int> axes;
    Dims a, b;
    for (int axis = 0; axis < rank; ++axis) {
      const bool convolved = below(3) > 0 || (axes.empty() && axis == rank - 1);
      const int m = 2 + below(4);
      const int n = convolved ? m + below(30) : m;
      if (convolved) axes.insert(below(2) == 0 ? axes.begin() : axes.end(), axis);
      a.push_back(below(3) == 0 ? 1 : n);
      if (convolved || !lower_rank) b.push_back(below(3) == 0 ? 1 : m);
    }
    if (below(2) == 0) std::swap(a, b);
    const ElementType complex = below(2) == 0 ? ElementType::complex64 : ElementType::complex128;
    const auto array = [&](const Dims& shape, int seed) {
      const ElementType type = below(2) == 0 ? complex : real_type(complex);
      return below(2) == 0 ? random_array(type, shape, seed, GetParam())
                           : random_array(type, shape, seed, GetParam(), column_major(shape));
    };
    const Array first = array(a, 1);
    const Array second = array(b, 2);
    EXPECT_TRUE(agrees(first, second, over(axes, modes[below(4)]))) << "trial " << trial;
  }
}

TEST_P(Convolve, ALongSignalIsCutIntoBlocks) {
  const Array a = random_array(real, {2, 20011}, 1, GetParam());
  const Array b = random_array(real, {2, 45}, 2, GetParam());
  EXPECT_TRUE(agrees(a, b, Mode::full));
  // A spectrum of the whole signal would be as large as the signal.
  EXPECT_LT(plan_convolve(a, b, Array(real, {2, 20055}, GetParam())).workspace_bytes(),
            20011 * sizeof(float));
  if (!GetParam().is_cpu() && !full()) return;
  for (const Mode mode : modes) {
    for (const Size n : {4097, 4 * 992 + 960, 5 * 992, 5 * 992 + 1, 5 * 992 + 32})
      EXPECT_TRUE(agrees(real, {n}, {33}, GetParam(), mode));
    EXPECT_TRUE(agrees(real, {1}, {5000}, GetParam(), mode));
    EXPECT_TRUE(agrees(ElementType::complex128, {9000}, {600}, GetParam(), mode));
    EXPECT_TRUE(agrees(ElementType::float64, {5000, 3}, {10, 1}, GetParam(), over({0}, mode)));
  }
}

TEST_P(Convolve, ALongFilterTakesOneLongTransform) {
  if (!GetParam().is_cpu() && !full())
    GTEST_SKIP() << "its kernels are slow to compile; set BPLG_TEST_FULL=1";
  // Two impulses, so that the oracle is two shifted copies.
  const Size n = 40000;
  Values impulses(n);
  impulses[3] = 1;
  impulses[n - 1] = -2;
  const Array a = random_array(real, {n}, 1, GetParam());
  const Array y(real, {2 * n - 1}, GetParam());
  convolve(a, array_of(real, impulses, {}, GetParam()), y);
  const Values x = a.values();
  Values expected(2 * n - 1);
  for (Size i = 0; i < n; ++i) {
    expected[i + 3] += x[i];
    expected[i + n - 1] -= 2.0 * x[i];
  }
  EXPECT_TRUE(is_close(y, array_of(ElementType::float64, expected)));
}

TEST_P(Convolve, RunsInPlaceAndKeepsANanInItsLine) {
  const Size n = GetParam().is_cpu() ? 9000 : 900;
  Values values = random_array(real, {5, n}, 1).values();
  values[n + 7] = NAN;
  const Array x = array_of(real, values, {5, n}, GetParam());
  const Array b = random_array(real, {100}, 2, GetParam());
  const Array expected(real, x.shape());
  reference::convolve(x.host(), b.host(), expected, Mode::same);
  plan_convolve_with(x, b, x, Mode::same)(x, x);
  const auto even_rows = [&](const Array& all) { return all.alias(real, {3, n}, {2 * n, 1}); };
  EXPECT_TRUE(is_close(even_rows(x), even_rows(expected)));
  EXPECT_TRUE(std::isnan(x.values()[n + 7].real()));
}

TEST(BadConvolve, NamesItsCause) {
  const auto refused = [](const Dims& a, const Dims& b, const Dims& out, const ConvolveOptions& options,
                          std::initializer_list<std::string_view> words) {
    return fails_with<ArgumentError>(
        [&] { convolve(Array(real, a), Array(real, b), Array(real, out), options); }, words);
  };
  EXPECT_TRUE(refused({8}, {3}, {8}, {}, {"needs an output of shape (10)", "(8)"}));
  EXPECT_TRUE(refused({8}, {0}, {7}, {}, {"needs an output of shape (0)"}));
  EXPECT_TRUE(refused({8, 8}, {3}, {8, 10}, over({0, 1}, Mode::full), {"ambiguous", "(3)"}));
  EXPECT_TRUE(refused({8, 8, 3}, {3, 3}, {8, 8, 3}, over({0}, Mode::same), {"ambiguous", "(3, 3)"}));
  EXPECT_TRUE(refused({2, 8}, {3, 3}, {2, 10}, {}, {"do not broadcast", "axis 0"}));
  EXPECT_TRUE(refused({2, 8}, {3, 3}, {2, 6}, over({0, 1}, Mode::valid), {"valid", "(2, 8)", "(3, 3)"}));
  EXPECT_TRUE(refused({8}, {3}, {10}, static_cast<Mode>(9), {"mode"}));

  const Array x(real, {9000});
  const Array one(real, {1});
  EXPECT_TRUE(fails_with<ArgumentError>([&] { convolve(x, Array(ElementType::float64, {1}), x); },
                                        {"one precision"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { convolve(x, Array(ElementType::complex64, {1}), x); },
                                        {"output of complex64"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { convolve(x, Array(ElementType::int32, {1}), x); }, {"int32"}));
  EXPECT_TRUE(
      fails_with<ArgumentError>([&] { plan_convolve_with(x, view<float>(nullptr, {1}), x); }, {"null"}));
  const Array two(real, {2});
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] { plan_convolve(x, two, Array(real, {9000}), Mode::same)(x, two, x); }, {"overlaps"}));
}

TEST(EmptyConvolve, DoesNothing) {
  EXPECT_TRUE(plan_convolve(Array(real, {0, 8}), Array(real, {3}), Array(real, {0, 10})).passes().empty());
  const Array none(real, {0});
  const Array some(real, {2});
  for (const Mode mode : modes) {
    EXPECT_EQ(convolved_shape({0}, {2}, mode), Dims(0));
    EXPECT_EQ(convolved_shape({5, 2}, {0}, mode), Dims(5, 0));
    EXPECT_TRUE(plan_convolve(none, some, none, mode).passes().empty());
    EXPECT_TRUE(plan_convolve_with(some, none, none, mode).passes().empty());
    EXPECT_NO_THROW(convolve(some, none, none, mode));
    EXPECT_NO_THROW(reference::convolve(none, some, none, mode));
  }
}

}  // namespace
}  // namespace bplg::test
