// Each planner of the image toolbox, and each of its options, reaches the one of C++.
#include <bplg/image.h>
#include <bplg/algorithms/image.hpp>

#include "tests/c/twins.hpp"

namespace bplg::test {
namespace {

template <class AnyTwins>
AnyTwins& with_each_border(AnyTwins& twins) {
  using B = Border;
  return twins.with(BPLG_SET(mode, c_ints<BPLG_NEAREST>, {B::nearest}))
      .with(BPLG_SET(mode, c_ints<BPLG_MIRROR>, {B::mirror}))
      .with(BPLG_SET(mode, c_ints<BPLG_REFLECT>, {B::reflect}))
      .with(BPLG_SET(mode, (c_ints<BPLG_WRAP, BPLG_CONSTANT>), {B::wrap, B::constant}))
      .with(BPLG_SET(cval, 0.25, 0.25));
}

// For a function that takes one more argument between its input and its output.
template <class Given, class Own, class CMiddle, class Middle>
Twins<Given, Own> around(bplg_code (*in_c)(bplg_plan*, const bplg_array*, CMiddle, const bplg_array*,
                                           const Given*),
                         std::common_type_t<CMiddle> c_middle,
                         Plan (*planner)(const InputView&, Middle, const OutputView&, const Own&),
                         const std::decay_t<Middle>& middle, const Array& in = noise()) {
  const Array out = room(f64, in.shape());
  return {
      {in},
      {out},
      [=](bplg_plan* plan, const Given* o) { return in_c(plan, Described(in), c_middle, Described(out), o); },
      [=](const Own& o) { return planner(in, middle, out, o); }};
}

TEST(CImages, Points) {
  const Array table = noise(f64, {256});
  around(bplg_image_plan_lookup, Described(table), image::plan_lookup, table, noise(ElementType::uint8))
      .by_default();
  const double range[] = {-0.5, 0.75};
  Twins(bplg_image_plan_adjust, image::plan_adjust, noise(), room())
      .by_default()
      .with(BPLG_SET(in_range, range, {{-0.5, 0.75}}))
      .with(BPLG_SET(out_range, range, {{-0.5, 0.75}}))
      .with(BPLG_SET(gamma, 2, 2));
  Twins(bplg_image_plan_mean, image::plan_mean, noise(f64, {6, 6}), room(f64, {6})).along<0>().along<1>();
  Twins(bplg_image_plan_dither, image::plan_dither, noise(), room()).by_default().along<1, 0>();

  const Array a = noise(), b = noise(f32, {8}), out = room();
  const Described first(a), second(b);
  const bplg_array images[] = {*first, *second};
  const std::vector<double> weights{2, -3};
  Twins<bplg_combination_options, image::CombinationOptions>(
      {a, b}, {out},
      [&](bplg_plan* plan, auto* o) {
        return bplg_image_plan_linear_combination(plan, c_doubles(weights), images, Described(out), o);
      },
      [&](auto& o) {
        return image::plan_linear_combination(weights, {a, b}, out, o);
      })
      .by_default()
      .with(BPLG_SET(offset, 1, 1));
}

TEST(CImages, LinearFilters) {
  const Array weights = noise(f64, {3, 5});
  with_each_border(
      around(bplg_image_plan_correlate, Described(weights), image::plan_correlate, weights).by_default())
      .with(BPLG_SET(origin, (c_ints<1, -1>), {1, -1}))
      .with([](auto& c, auto& own) { own.policy.emplace().method = c.method = "fft"; });
  around(bplg_image_plan_convolve, Described(weights), image::plan_convolve, weights)
      .by_default()
      .along<1, 0>();
  around(bplg_image_plan_uniform_filter, c_sizes<3, 4>, image::plan_uniform_filter, {3, 4})
      .by_default()
      .along<1, 0>();
  around(bplg_image_plan_sobel, 1, image::plan_sobel, 1).by_default().along<1>();
  const std::vector<double> sigma{1, 2};
  with_each_border(
      around(bplg_image_plan_gaussian_filter, c_doubles(sigma), image::plan_gaussian_filter, sigma)
          .by_default())
      .along<1, 0>()
      .with(BPLG_SET(order, (c_ints<0, 1>), {0, 1}))
      .with(BPLG_SET(truncate, 2, 2))
      .with(BPLG_SET(radius, (c_ints<1, -1>), {1, -1}));

  using D = image::Direction;
  const double threshold = 0.2;
  Twins(bplg_image_plan_edges, image::plan_edges, noise(f64, {16, 16}), room(ElementType::boolean, {16, 16}))
      .by_default()
      .with(BPLG_SET(threshold, &threshold, threshold))
      .with(BPLG_SET(direction, BPLG_HORIZONTAL, D::horizontal))
      .with(BPLG_SET(direction, BPLG_VERTICAL, D::vertical))
      .along<1, 0>()
      .with([](auto& c, auto& own) { c.no_thinning = 1, own.thinning = false; });
}

TEST(CImages, RanksAndShapes) {
  const std::uint8_t mask[] = {1, 0, 1, 0, 2, 1};
  const bplg_footprint some{c_sizes<2, 3>, mask}, whole{c_sizes<3, 3>, nullptr};
  const Footprint own_some({2, 3}, {true, false, true, false, true, true});
  const Array in = noise(), out = room();
  around(bplg_image_plan_median_filter, &whole, image::plan_median_filter, Footprint({3, 3}))
      .by_default()
      .with(BPLG_SET(origin, c_ints<1>, {1}));
  Twins<bplg_filter_options, image::FilterOptions>(
      {in}, {out},
      [&](bplg_plan* plan, auto* o) {
        return bplg_image_plan_rank_filter(plan, Described(in), 1, &some, Described(out), o);
      },
      [&](auto& o) { return image::plan_rank_filter(in, 1, own_some, out, o); })
      .by_default()
      .along<1, 0>();
  const std::vector<double> heights{0, 0.1, 0.2, 0.3, 0.4, 0.5};
  for (const auto& [in_c, cpp] : {std::make_pair(bplg_image_plan_grey_erosion, image::plan_grey_erosion),
                                  {bplg_image_plan_grey_dilation, image::plan_grey_dilation},
                                  {bplg_image_plan_grey_opening, image::plan_grey_opening},
                                  {bplg_image_plan_grey_closing, image::plan_grey_closing}}) {
    around(in_c, &some, cpp, own_some)
        .by_default()
        .along<1, 0>()
        .with(BPLG_SET(mode, c_ints<BPLG_CONSTANT>, {Border::constant}))
        .with(BPLG_SET(cval, 0.5, 0.5))
        .with(BPLG_SET(origin, (c_ints<0, 1>), {0, 1}))
        .with(BPLG_SET(structure, c_doubles(heights), heights));
  }

  const std::uint8_t row[] = {0, 0, 0, 1, 1, 1, 0, 0, 0};
  Twins(bplg_image_plan_regional_maxima, image::plan_regional_maxima, noise(f64, {16, 16}),
        room(ElementType::boolean, {16, 16}))
      .by_default()
      .with(BPLG_SET(connectivity, 1, 1))
      .with(BPLG_SET(footprint, (bplg_footprint{c_sizes<3, 3>, row}),
                     Footprint({3, 3}, std::vector<bool>(row, row + 9))))
      .along<1, 0>()
      .with([](auto& c, auto& own) { c.exclude_borders = 1, own.allow_borders = false; });

  const Array holes = array_of(f32, {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0}, {3, 4}), far = room(f64, {3, 4}),
              indices = room(ElementType::int32, {2, 3, 4});
  const std::vector<double> sampling{1, 2.5};
  using Distances = Twins<bplg_distance_options, image::DistanceOptions>;
  Distances(
      {holes}, {far},
      [&](bplg_plan* plan, auto* o) {
        return bplg_image_plan_distance_transform_edt(plan, Described(holes), Described(far), nullptr, o);
      },
      [&](auto& o) { return image::plan_distance_transform_edt(holes, far, o); })
      .by_default()
      .along<0>();
  Distances(
      {holes}, {far, indices},
      [&](bplg_plan* plan, auto* o) {
        return bplg_image_plan_distance_transform_edt(plan, Described(holes), Described(far),
                                                      Described(indices), o);
      },
      [&](auto& o) { return image::plan_distance_transform_edt(holes, far, indices, o); })
      .by_default()
      .with(BPLG_SET(sampling, c_doubles(sampling), sampling));
}

TEST(CImages, Tomography) {
  using F = image::RadonFilter;
  using I = image::Interpolation;
  std::int64_t number = 0;
  EXPECT_TRUE(bplg_image_radon_bins(10, 20, 0, &number) == BPLG_OK && number == 10);
  EXPECT_TRUE(bplg_image_radon_bins(10, 20, 1, &number) == BPLG_OK && number == 29);

  const std::vector<double> theta{5, 50, 70};
  const auto no_circle = [](auto& c, auto& own) { c.no_circle = 1, own.circle = false; };
  Twins(bplg_image_plan_radon, image::plan_radon, noise(f64, {8, 8}), room(f64, {8, 3}))
      .by_default()
      .with(BPLG_SET(theta, c_doubles(theta), theta))
      .with(BPLG_SET(scale, 2, 2));
  Twins(bplg_image_plan_radon, image::plan_radon, noise(f64, {8, 8}), room(f64, {12, 3})).with(no_circle);
  Twins back(bplg_image_plan_iradon, image::plan_iradon, noise(f64, {8, 3}), room(f64, {8, 8}));
  back.by_default()
      .with(BPLG_SET(theta, c_doubles(theta), theta))
      .with(BPLG_SET(scale, 2, 2))
      .with(no_circle);
  for (const auto& filter : {std::pair(BPLG_SHEPP_LOGAN, F::shepp_logan),
                             {BPLG_COSINE, F::cosine},
                             {BPLG_HAMMING, F::hamming},
                             {BPLG_HANN, F::hann},
                             {BPLG_NO_FILTER, F::none},
                             {BPLG_RAMP, F::ramp}})
    back.with(BPLG_SET(filter, filter.first, filter.second));
  back.with(BPLG_SET(interpolation, BPLG_NEAREST_INTERPOLATION, I::nearest))
      .with(BPLG_SET(interpolation, BPLG_CUBIC_INTERPOLATION, I::cubic))
      .with(BPLG_SET(interpolation, BPLG_LINEAR_INTERPOLATION, I::linear));
}

}  // namespace
}  // namespace bplg::test
