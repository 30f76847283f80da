// r2r: half-complex order, and a kind for each axis.
#include <bplg/algorithms/reference.hpp>

#include <random>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

R2rOptions of_kinds(std::vector<R2rKind> kinds, std::vector<int> axes = {}, Norm norm = Norm::backward) {
  R2rOptions options;
  options.kinds = std::move(kinds);
  options.axes = std::move(axes);
  options.norm = norm;
  return options;
}

void expect_reference_r2r(const Array& in, const Array& out, const R2rOptions& options, bool inverse) {
  const Array expected(float64, out.shape());
  (inverse ? reference::ir2r : reference::r2r)(in.host(), expected, options);
  (inverse ? ir2r : r2r)(in, out, options);
  EXPECT_TRUE(is_close(out, expected));
  EXPECT_TRUE(out.halo_is_intact());
}

TEST_P(Transforms, HalfComplexOrderHasTheRealPartsAndThenTheImaginaryOnesBackwards) {
  using Values = std::vector<std::complex<double>>;
  for (const auto& [reals, order] :
       {std::pair<Values, Values>{{1, 2, 3, 4}, {10, -2, -2, 2}},
        std::pair<Values, Values>{{1, 2, 3, 4, 5}, {15, -2.5, -2.5, 0.8122992, 3.4409548}}}) {
    const Array x = array_of(float32, reals, {}, device());
    const Array h(float32, x.shape(), device());
    r2r(x, h, of_kinds({R2rKind::r2hc}));
    EXPECT_TRUE(is_close(h, array_of(float64, order)));
    const Array by_reference(float32, x.shape());
    reference::r2r(x.host(), by_reference, of_kinds({R2rKind::r2hc}));
    EXPECT_TRUE(is_close(by_reference, array_of(float64, order)));
    r2r(h, h, of_kinds({R2rKind::hc2r}, {}, Norm::forward));
    EXPECT_TRUE(is_close(h, array_of(float64, reals)));
  }
}

TEST_P(Transforms, HalfComplexOrderIsRightOnEveryPath) {
  std::vector<Size> lengths{34};
  if (thorough()) lengths = {1, 2, 3, 37, 74, 96, 100, 128, 243, 256, 512, 1000, 1024, 4096, 70000, 59049};
  for (Size n = 4; device().is_cpu() && n <= 66; ++n) lengths.push_back(n);
  for (const Size n : lengths) {
    for (const ElementType type : thorough() ? std::vector{float32, float64} : std::vector{float32}) {
      for (const R2rKind kind : {R2rKind::r2hc, R2rKind::hc2r}) {
        attempt(detail::text("kind ", static_cast<int>(kind), " of ", n, " in ", name_of(type)), [&] {
          const Dims shape{n < 1000 ? 19 : 1, n};
          const Array in = random_array(type, shape, n, device());
          expect_reference_r2r(in, Array(type, shape, device(), {{}, 64}), of_kinds({kind}), false);
          if (!device().is_cpu()) return;
          expect_reference_r2r(in, Array(type, shape, device(), column_major(shape)), of_kinds({kind}),
                               false);
          expect_reference_r2r(in, in, of_kinds({kind}), false);
        });
      }
    }
  }
}

TEST_P(Transforms, EachAxisTakesItsOwnKind) {
  std::mt19937 random(24);
  const auto pick = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  for (int trial = 0; trial < (device().is_cpu() ? 200 : full() ? 12 : 1); ++trial) {
    const Dims shape{pick(2, 12), pick(2, 20), pick(2, 33)};
    const Dims given = trial % 4 == 3 ? Dims{pick(1, 14), pick(1, 22), pick(1, 35)} : shape;
    std::vector<int> axes{0, 1, 2};
    std::shuffle(axes.begin(), axes.end(), random);
    if (given == shape) axes.resize(pick(2, 3));
    std::vector<R2rKind> kinds;
    for (std::size_t i = 0; i < axes.size(); ++i) kinds.push_back(static_cast<R2rKind>(pick(0, 10)));
    const R2rOptions options = of_kinds(kinds, axes, static_cast<Norm>(pick(0, 2)));
    const ElementType type = pick(0, 1) == 0 ? float32 : float64;
    attempt(detail::text("trial ", trial), [&] {
      const Array in = random_array(type, given, trial, device());
      const Array out(type, shape, device(), trial % 2 == 0 ? Layout{} : column_major(shape));
      expect_reference_r2r(in, out, options, trial % 3 == 2);
      if (given != shape || !device().is_cpu()) return;
      (trial % 3 == 2 ? r2r : ir2r)(out, out, options);
      EXPECT_TRUE(is_close(out, in));
    });
  }
}

TEST(Kinds, AreTheTransformsOfTheirNames) {
  const Array x = random_array(float64, {6, 10}, 1);
  const Array expected(float64, x.shape());
  const Array actual(float64, x.shape());
  for (int type = 1; type <= 4; ++type) {
    const Transform along_rows = Transform(Function::dst, type).with(Norm::ortho);
    Transform(Function::dct, 5 - type).with(Norm::ortho).along({0})(x, expected);
    along_rows(expected, expected);
    const auto nth = [](R2rKind first, int n) {
      return static_cast<R2rKind>(static_cast<int>(first) + n - 1);
    };
    r2r(x, actual, of_kinds({nth(R2rKind::dct1, 5 - type), nth(R2rKind::dst1, type)}, {}, Norm::ortho));
    EXPECT_TRUE(is_close(actual, expected)) << type;
  }
  Transform hartley = Transform(Function::dht).along({0, 1});
  hartley.separable = true;
  hartley(x, expected);
  plan_r2r(x, actual, of_kinds({R2rKind::dht}, {0, 1}))(x, actual);
  EXPECT_TRUE(is_close(actual, expected));
  plan_ir2r(x, actual, of_kinds({R2rKind::dht}, {0, 1}))(expected, actual);
  EXPECT_TRUE(is_close(actual, x));
}

TEST(Kinds, ThatDoNotFitTheAxesAreRefused) {
  const Array x(float32, {1, 4, 4});
  const auto refuses = [&](const R2rOptions& options, std::string_view words) {
    return fails_with<ArgumentError>([&] { plan_r2r(x, x, options); }, {words});
  };
  EXPECT_TRUE(refuses(of_kinds({}), "a kind for each of its axes"));
  EXPECT_TRUE(refuses(of_kinds({R2rKind::dht, R2rKind::dht}, {0, 1, 2}), "or one for all, but got 2"));
  EXPECT_TRUE(refuses(of_kinds(std::vector(4, R2rKind::dht)), "4 kinds for an array of rank 3"));
  EXPECT_TRUE(refuses(of_kinds({static_cast<R2rKind>(11)}), "11 is no kind"));
  EXPECT_TRUE(refuses(of_kinds({R2rKind::dct1}, {0}), "a length of at least 2"));
}

}  // namespace
}  // namespace bplg::test
