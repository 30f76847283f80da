// Pipelines: hooks, transforms and operators in one chain.
#include <bplg/algorithms/reference.hpp>

#include "definition.hpp"
#include "operators/probes.hpp"
#include "operators/weighted.hpp"

namespace bplg::test {
namespace {

using Values = std::vector<std::complex<double>>;
using Word = std::uint32_t;

BPLG_ON_EACH_DEVICE(Pipelines);

TEST_P(Pipelines, AWindowedPowerSpectrumIsOnePass) {
  for (const Size n : {512, 75}) {
    if (n == 75 && !GetParam().is_cpu() && !full()) break;  // its kernel is slow to compile
    std::vector<float> taper(n);
    for (Size i = 0; i < n; ++i) taper[i] = static_cast<float>(i * (n - i)) / static_cast<float>(n * n);
    const auto steps = pipeline().map(user::Window{taper}).rfft().map(user::Power{});
    const Array x = random_array(ElementType::float32, {6, n}, 1, GetParam());
    const Array y(ElementType::float32, {6, n / 2 + 1}, GetParam());
    const Plan plan = plan_butterfly(steps, x.as<float>(), y.as<float>());
    plan(x, y);
    EXPECT_EQ(plan.passes().size(), 1U);

    const Values in = x.values();
    Values power;
    for (Size i = 0; i < y.size(); ++i) {
      std::complex<double> sum;
      const Size k = i % (n / 2 + 1);
      for (Size j = 0; j < n; ++j)
        sum += in[i / (n / 2 + 1) * n + j] *
               std::polar<double>(taper[j], -2 * M_PI * static_cast<double>(j * k) / static_cast<double>(n));
      power.emplace_back(std::norm(sum));
    }
    const Array expected = array_of(ElementType::float64, power, y.shape());
    EXPECT_TRUE(is_close(y, expected));

    const Array plain(ElementType::float64, y.shape());
    reference::butterfly(steps, x.host().as<float>(), plain.as<double>());
    EXPECT_TRUE(is_close(plain, expected, 1e-13));
  }
}

TEST_P(Pipelines, TheFftOfRealsIsExactlySymmetric) {
  for (const Size n : {74, 45}) {
    const Array x = random_array(ElementType::float32, {n}, 1, GetParam());
    const Array y(ElementType::complex64, {n}, GetParam());
    const Array expected(ElementType::complex128, {n});
    butterfly(pipeline().ifft(), x.as<float>(), y.as<std::complex<float>>());
    reference::ifft(x.host(), expected);
    EXPECT_TRUE(is_close(y, expected));
    const Values bins = y.values();
    for (Size k = 0; k < n; ++k) EXPECT_EQ(bins[(n - k) % n], std::conj(bins[k])) << k << " of " << n;
  }
}

TEST_P(Pipelines, AnArrayRidesAlongAMapAndAPlanTakesItAfterTheInput) {
  for (const Size n : {64, 65536}) {
    // Turning each bin by a whole turn over the spectrum delays the signal by one element.
    Values turn(n);
    for (Size k = 0; k < n; ++k)
      turn[k] = std::polar(1.0, -2 * M_PI * static_cast<double>(k) / static_cast<double>(n));
    using C = std::complex<float>;
    const Array delay = array_of(ElementType::complex64, turn, {}, GetParam());
    const Array x = random_array(ElementType::complex64, {2, n}, 1, GetParam());
    const Array y(x.type(), x.shape(), GetParam());
    const auto filter = [](const View<C>& gains) {
      return pipeline().fft().map(user::Times{}, gains).ifft();
    };

    Values delayed = x.values();
    for (auto end : {delayed.begin() + n, delayed.end()}) std::rotate(end - n, end - 1, end);
    const Array expected = array_of(x.type(), delayed, x.shape());
    butterfly(filter(delay.as<C>()), x.as<C>(), y.as<C>());
    EXPECT_TRUE(is_close(y, expected)) << n;

    const Array plain(x.type(), x.shape());
    const Array host_delay = delay.host();
    reference::butterfly(filter(host_delay.as<C>()), x.host().as<C>(), plain.as<C>());
    EXPECT_TRUE(is_close(plain, expected)) << n;

    plan_butterfly(filter(view<C>(nullptr, {n}, GetParam())), x.as<C>(), x.as<C>())(x, delay, x);
    EXPECT_TRUE(is_close(x, expected)) << n;
  }
}

TEST_P(Pipelines, ReorderAsTheirStepsSay) {
  const Array x = array_of(ElementType::uint32, {1, 2, 3, 4, 5}, {}, GetParam());
  const auto gives = [&](const auto& steps, const Values& expected) {
    const Array y(ElementType::uint32, {expected.size()}, GetParam());
    butterfly(steps, x.as<Word>(), y.as<Word>());
    EXPECT_EQ(y.values(), expected);
  };
  gives(pipeline().reverse(), {5, 4, 3, 2, 1});
  gives(pipeline().roll(2), {4, 5, 1, 2, 3});
  gives(pipeline().roll(-6), {2, 3, 4, 5, 1});
  gives(pipeline().slice(-1, 8), {0, 1, 2, 3, 4, 5, 0, 0});
  gives(pipeline().resize(7), {1, 2, 3, 4, 5, 0, 0});
  gives(pipeline().resize(3).reverse().resize(4), {3, 2, 1, 0});
  gives(pipeline().resize(6).roll(1).slice(0, 4).reverse(), {3, 2, 1, 0});
  gives(pipeline().reverse().scan().reverse(), {15, 14, 12, 9, 5});
}

TEST_P(Pipelines, PadAnOperatorWithItsIdentityWhereverItStands) {
  const user::Probe<Merge<Halves>> probe;
  const auto steps = pipeline().then(probe).then(user::MirrorProbe{}).then(probe).roll(3);
  EXPECT_TRUE(follows_definition<Word>(steps, {5, 100}, GetParam()));
  if (!GetParam().is_cpu() && !full()) return;
  for (const Dims& shape : {Dims(5, 64), Dims(1, 70000)})
    EXPECT_TRUE(follows_definition<Word>(steps, shape, GetParam()));
}

TEST_P(Pipelines, TransformsMeanWhatTheirFunctionsMean) {
  const Array x = random_array(ElementType::float64, {3, 32}, 1, GetParam());
  const Array host = x.host();
  const auto gives = [&](const auto& steps, auto function, Norm norm, int type = 2) {
    const Array y(x.type(), x.shape(), GetParam());
    const Array expected(x.type(), x.shape());
    DctOptions options;
    options.norm = norm;
    options.type = type;
    butterfly(steps, x.as<double>(), y.as<double>());
    if constexpr (std::is_invocable_v<decltype(function), Array, Array, DctOptions>) {
      function(host, expected, options);
    } else {
      function(host, expected, norm);
    }
    EXPECT_TRUE(is_close(y, expected)) << "type " << type << ", norm " << static_cast<int>(norm);
    reference::butterfly(steps, host.as<double>(), expected.as<double>());
    EXPECT_TRUE(is_close(y, expected));
  };
  const auto copy = [](const Array& in, const Array& out, const Options& /*options*/) { out.assign(in); };
  gives(pipeline().dct(), reference::dct, Norm::backward);
  gives(pipeline().rfft(Norm::ortho).irfft(32, Norm::ortho), copy, Norm::ortho);
  gives(pipeline().wht().wht(1.0 / 32), copy, Norm::backward);
  if (!GetParam().is_cpu() && !full()) return;
  for (const Norm norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    gives(pipeline().dht(norm), reference::dht, norm);
    gives(pipeline().idht(norm), reference::idht, norm);
    for (const int type : {1, 2, 3, 4}) {
      gives(pipeline().dct(type, norm), reference::dct, norm, type);
      gives(pipeline().idct(type, norm), reference::idct, norm, type);
      gives(pipeline().dst(type, norm), reference::dst, norm, type);
      gives(pipeline().idst(type, norm), reference::idst, norm, type);
    }
  }
}

TEST_P(Pipelines, IrfftPadsOrTruncatesItsBins) {
  const Array bins = random_array(ElementType::complex128, {2, 9}, 1, GetParam());
  for (const Size n : {10, 31}) {
    const Array y(ElementType::float64, {2, n}, GetParam());
    const Array expected(y.type(), y.shape());
    butterfly(pipeline().ifft().fft().irfft(n), bins.as<Complex<double>>(), y.as<double>());
    reference::irfft(bins.host(), expected);
    EXPECT_TRUE(is_close(y, expected)) << n;
  }
}

TEST(BadPipelines, NameTheirCause) {
  std::vector<float> x(12);
  std::vector<Word> words(12);
  std::vector<std::complex<float>> z(12);
  const auto refused = [](const auto& steps, const auto& in, const auto& out,
                          std::initializer_list<std::string_view> parts) {
    return fails_with<ArgumentError>([&] { butterfly(steps, in, out); }, parts);
  };
  EXPECT_TRUE(refused(pipeline().rfft(), view(x), view(z), {"lines of 7", "(12)"}));
  EXPECT_TRUE(refused(pipeline().resize(11).wht(), view(x), view(x), {"power of two", "11"}));
  EXPECT_TRUE(refused(pipeline().dct(5), view(x), view(x), {"type", "5"}));
  EXPECT_TRUE(refused(pipeline().irfft(0), view(z), view(x), {"irfft", "at least 1"}));
  EXPECT_TRUE(refused(pipeline().resize(0), view(words), view(words), {"resize", "at least 1"}));
  EXPECT_TRUE(refused(pipeline().slice(0, -1), view(words), view(words), {"slice", "-1"}));
  EXPECT_TRUE(refused(pipeline().map(user::Times{}, view(z, {5})), view(z), view(z), {"(5)", "(12)"}));
}

}  // namespace
}  // namespace bplg::test
