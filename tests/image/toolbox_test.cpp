// Each function of the toolbox against its reference, on every device. tests/python has the outside oracles.
#include <bplg/algorithms/reference/image.hpp>

#include "tests/image/images.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace bplg::test {
namespace {

using T = ElementType;

class Toolbox : public testing::TestWithParam<Device> {
 protected:
  // `call` takes the input and the output. Each value may be off by `limit`.
  template <class Call, class Twin>
  void expect_twins(T from, T to, double limit, const Call& call, const Twin& twin) const {
    const Array in = whole_numbers(from, shape, device, levels);
    const Array out(to, result.value_or(shape), device, {{}, 64}), expected(to, out.shape());
    call(in, out);
    twin(in.host(), expected);
    const auto ours = out.values(), theirs = expected.values();
    EXPECT_TRUE(
        std::any_of(theirs.begin(), theirs.end(), [&](auto value) { return std::abs(value) > limit; }));
    for (std::size_t i = 0; i < ours.size(); ++i)
      ASSERT_LE(std::abs(ours[i] - theirs[i]), limit) << "element " << i;
    EXPECT_TRUE(out.halo_is_intact());
  }

  const Device device = GetParam();
  Dims shape{18, 37};
  std::optional<Dims> result;
  int levels = 256;
};

INSTANTIATE_TEST_SUITE_P(, Toolbox, testing::ValuesIn(devices()), device_label);

#define BPLG_EXPECT_TWINS(from, to, limit, call)                                     \
  {                                                                                  \
    SCOPED_TRACE(#call);                                                             \
    expect_twins(                                                                    \
        T::from, T::to, limit, [&](const Array& x, const Array& y) { image::call; }, \
        [&](const Array& x, const Array& y) { reference::image::call; });            \
  }

TEST_P(Toolbox, MapsEachElement) {
  const Array table = random_array(T::float16, {256}, 1);
  BPLG_EXPECT_TWINS(uint8, float16, 0, lookup(x, table, y));
  BPLG_EXPECT_TWINS(int16, float32, 1e-6, adjust(x, y, {{}, {{20, 200}}, {{1, -1}}, 1}));
  BPLG_EXPECT_TWINS(float32, float32, 1e-6, adjust(x, y, {{}, {{0, 250}}, {}, 0.5}));
  BPLG_EXPECT_TWINS(uint16, uint8, 0, linear_combination({2.5, -1}, {x, x}, y, {{}, -30}));
  result = Dims();
  BPLG_EXPECT_TWINS(uint8, float32, 2e-5, mean(x, y));
}

TEST_P(Toolbox, FiltersLinearly) {
  const Array weights = random_array(T::float32, {3, 4}, 2);
  image::FilterOptions options{{}, {Border::constant, Border::mirror}, 9, {0, -1}};
  BPLG_EXPECT_TWINS(uint8, float32, 3e-4, correlate(x, weights, y, options));
  BPLG_EXPECT_TWINS(float16, float32, 3e-4, uniform_filter(x, {2, 70}, y, options));
  options.policy.emplace().method = "fft";
  BPLG_EXPECT_TWINS(float32, float32, 1e-3, convolve(x, weights, y, options));
  BPLG_EXPECT_TWINS(uint8, float32, 1e-4,
                    gaussian_filter(x, {1, 2}, y, {{{}, {Border::constant}, 9, {}}, {1, 0}, 3, {}}));
  BPLG_EXPECT_TWINS(uint8, int16, 0, sobel(x, 0, y));
  BPLG_EXPECT_TWINS(uint8, boolean, 0, edges(x, y, {{}, 0.21}));
  BPLG_EXPECT_TWINS(uint8, boolean, 0, edges(x, y, {{}, {}, image::Direction::vertical, false}));
}

TEST_P(Toolbox, Ranks) {
  const Footprint lopsided({2, 3}, {true, true, false, true, false, true});
  BPLG_EXPECT_TWINS(float32, float32, 0, median_filter(x, Dims(3), y));
  BPLG_EXPECT_TWINS(uint8, uint8, 0, median_filter(x, Dims(5), y));
  BPLG_EXPECT_TWINS(int16, int16, 0, rank_filter(x, -2, lopsided, y));
  BPLG_EXPECT_TWINS(float32, float32, 0, rank_filter(x, 1, lopsided, y));
  BPLG_EXPECT_TWINS(uint8, uint8, 0, grey_erosion(x, Dims(2, 3), y));
  BPLG_EXPECT_TWINS(float32, float32, 0, grey_dilation(x, Dims(1, 66), y));
  BPLG_EXPECT_TWINS(uint16, uint16, 0, grey_opening(x, lopsided, y));
  BPLG_EXPECT_TWINS(uint8, uint8, 0, grey_closing(x, lopsided, y, {{}, {1, 50, 0, -20, 0, 3}}));
}

TEST_P(Toolbox, FindsShapes) {
  BPLG_EXPECT_TWINS(uint8, boolean, 0, dither(x, y));
  levels = 40;
  BPLG_EXPECT_TWINS(uint8, float32, 2e-6, distance_transform_edt(x, y, {{}, {1, 0.5}}));
  levels = 3;
  BPLG_EXPECT_TWINS(uint8, boolean, 0, regional_maxima(x, y, {{}, 1, {}, false}));
}

TEST_P(Toolbox, Projects) {
  shape = {12, 9};
  result = {17, 5};
  BPLG_EXPECT_TWINS(float32, float32, 5e-3, radon(x, y, {{}, {}, false}));
  result = {11, 11};
  for (const auto interpolation : {image::Interpolation::linear, image::Interpolation::cubic})
    BPLG_EXPECT_TWINS(float32, float32, 2e-4, iradon(x, y, {{}, image::RadonFilter::hann, interpolation}));
}

TEST_P(Toolbox, APlanKeepsItsWeightsAndRunsInPlace) {
  const Array x = array_of(T::uint8, {0, 0, 100, 0, 0}, {}, device);
  std::vector<float> weights = {1, 3};
  const Plan plan = image::plan_correlate(x, view(weights), x);
  weights = {0, 0};
  plan(x, x);
  EXPECT_EQ(x.values(), array_of(T::uint8, {0, 0, 255, 100, 0}).values());
}

TEST_P(Toolbox, GivesTheIndicesOfTheNearestZero) {
  const Array x = array_of(T::boolean, {1, 1, 1, 0, 0, 1, 1, 1}, {2, 4}, device);
  const Array far(T::float32, {2, 4}, device), indices(T::int32, {2, 2, 4}, device);
  image::plan_distance_transform_edt(x, far, indices)(x, zip(far.as<float>(), indices.as<int>()));
  EXPECT_EQ(indices.values(), array_of(T::int32, {1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 3, 3, 0, 0, 3, 3}).values());
}

TEST(ToolboxErrors, NameTheirCause) {
  const Array x = whole_numbers(T::uint8, {4, 5}, {}), line = whole_numbers(T::float32, {3}, {});
  const auto refuses = [](auto call, std::string_view words) {
    return fails_with<ArgumentError>(call, {words});
  };
  EXPECT_TRUE(refuses([&] { image::grey_erosion(x, {{1, 2}, {false, false}}, x); }, "is empty"));
  EXPECT_TRUE(refuses([&] { image::grey_erosion(x, {{2, 2}, {true}}, x); }, "needs a mask of 4"));
  EXPECT_TRUE(refuses([&] { image::correlate(x, line, x); }, "needs one axis for each of the 2"));
  EXPECT_TRUE(refuses([&] { image::sobel(x, 0, x, {{}, {static_cast<Border>(5)}, 0, {}}); }, "border mode"));
  EXPECT_TRUE(refuses([&] { image::sobel(x, 0, line); }, "of one shape"));
  EXPECT_TRUE(refuses([&] { image::mean(x, line); }, "needs an output of shape ()"));
  EXPECT_TRUE(refuses([&] { image::radon(x, Array(T::float32, {5, 3})); }, "gives 4 bins"));
}

}  // namespace
}  // namespace bplg::test
