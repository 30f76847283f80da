// The planners of the image toolbox. This file is part of libbplg_image.
#include <bplg/image.h>
#include <bplg/algorithms/image.hpp>
#include <c/convert.hpp>

using namespace bplg;
using namespace bplg::detail::c;

namespace {

Dims dims_of(const bplg_sizes& given, const char* name) { return list_of(given, name); }

Footprint footprint_of(const bplg_footprint& given) {
  Footprint own(dims_of(given.shape, "the footprint's shape"));
  if (given.mask != nullptr) own.mask.assign(given.mask, given.mask + detail::checked_count(own.shape));
  return own;
}

template <class Own, class Given>
Own bordered_options(const Given& given) {
  using B = Border;
  auto own = common_options<Own>(given);
  for (const int mode : list_of(given.mode, "mode"))
    own.mode.push_back(choice(mode, "a mode", {B::reflect, B::constant, B::nearest, B::mirror, B::wrap}));
  own.cval = given.cval;
  return own;
}

template <class Own, class Given>
Own angled_options(const Given& given) {
  auto own = common_options<Own>(given);
  own.theta = list_of(given.theta, "theta", any_count);
  own.circle = given.no_circle == 0;
  own.scale = or_default(given.scale, own.scale);
  return own;
}

image::AdjustOptions adjust_options_of(const bplg_adjust_options& given) {
  auto own = common_options<image::AdjustOptions>(given);
  if (given.in_range != nullptr) own.in_range = {given.in_range[0], given.in_range[1]};
  if (given.out_range != nullptr) own.out_range = {given.out_range[0], given.out_range[1]};
  own.gamma = or_default(given.gamma, own.gamma);
  return own;
}

image::CombinationOptions combination_options_of(const bplg_combination_options& given) {
  auto own = common_options<image::CombinationOptions>(given);
  own.offset = given.offset;
  return own;
}

image::FilterOptions filter_options_of(const bplg_filter_options& given) {
  auto own = bordered_options<image::FilterOptions>(given);
  own.origin = list_of(given.origin, "origin");
  if (given.method != nullptr) own.policy.emplace().method = given.method;
  return own;
}

image::GaussianOptions gaussian_options_of(const bplg_gaussian_options& given) {
  auto own = bordered_options<image::GaussianOptions>(given);
  own.order = list_of(given.order, "order");
  own.truncate = or_default(given.truncate, own.truncate);
  own.radius = list_of(given.radius, "radius");
  return own;
}

image::EdgeOptions edge_options_of(const bplg_edge_options& given) {
  using D = image::Direction;
  auto own = common_options<image::EdgeOptions>(given);
  if (given.threshold != nullptr) own.threshold = *given.threshold;
  own.direction = choice(given.direction, "direction", {D::both, D::horizontal, D::vertical});
  own.thinning = given.no_thinning == 0;
  return own;
}

image::MorphologyOptions morphology_options_of(const bplg_morphology_options& given) {
  auto own = bordered_options<image::MorphologyOptions>(given);
  own.origin = list_of(given.origin, "origin");
  own.structure = list_of(given.structure, "structure", any_count);
  return own;
}

image::MaximaOptions maxima_options_of(const bplg_maxima_options& given) {
  auto own = common_options<image::MaximaOptions>(given);
  own.connectivity = given.connectivity;
  own.footprint = footprint_of(given.footprint);
  own.allow_borders = given.exclude_borders == 0;
  return own;
}

image::DistanceOptions distance_options_of(const bplg_distance_options& given) {
  auto own = common_options<image::DistanceOptions>(given);
  own.sampling = list_of(given.sampling, "sampling");
  return own;
}

image::RadonOptions radon_options_of(const bplg_radon_options& given) {
  return angled_options<image::RadonOptions>(given);
}

image::IradonOptions iradon_options_of(const bplg_iradon_options& given) {
  using F = image::RadonFilter;
  using I = image::Interpolation;
  auto own = angled_options<image::IradonOptions>(given);
  own.filter =
      choice(given.filter, "filter", {F::ramp, F::shepp_logan, F::cosine, F::hamming, F::hann, F::none});
  own.interpolation = choice(given.interpolation, "interpolation", {I::linear, I::nearest, I::cubic});
  return own;
}

}  // namespace

bplg_code bplg_image_plan_lookup(bplg_plan* plan, const bplg_array* in, const bplg_array* table,
                                 const bplg_array* out, const bplg_options* options) {
  return planned(plan, [&] {
    return image::plan_lookup(view_of(in, "in"), view_of(table, "table"), view_of(out, "out"),
                              options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_adjust(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_adjust_options* options) {
  return planned(plan, image::plan_adjust, in, out, options, adjust_options_of);
}

bplg_code bplg_image_plan_linear_combination(bplg_plan* plan, bplg_doubles weights, const bplg_array* images,
                                             const bplg_array* out, const bplg_combination_options* options) {
  return planned(plan, [&] {
    const std::vector<double> factors = list_of(weights, "weights", detail::max_slots);
    required(images, "images");
    std::vector<InputView> views;
    for (std::size_t i = 0; i < factors.size(); ++i) views.push_back(view_of(images + i, "an image"));
    return image::plan_linear_combination(factors, views, view_of(out, "out"),
                                          combination_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_mean(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                               const bplg_options* options) {
  return planned(plan, image::plan_mean, in, out, options, options_of);
}

bplg_code bplg_image_plan_dither(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_options* options) {
  return planned(plan, image::plan_dither, in, out, options, options_of);
}

bplg_code bplg_image_plan_correlate(bplg_plan* plan, const bplg_array* in, const bplg_array* weights,
                                    const bplg_array* out, const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_correlate(view_of(in, "in"), view_of(weights, "weights"), view_of(out, "out"),
                                 filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_convolve(bplg_plan* plan, const bplg_array* in, const bplg_array* weights,
                                   const bplg_array* out, const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_convolve(view_of(in, "in"), view_of(weights, "weights"), view_of(out, "out"),
                                filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_uniform_filter(bplg_plan* plan, const bplg_array* in, bplg_sizes size,
                                         const bplg_array* out, const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_uniform_filter(view_of(in, "in"), dims_of(size, "size"), view_of(out, "out"),
                                      filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_sobel(bplg_plan* plan, const bplg_array* in, int axis, const bplg_array* out,
                                const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_sobel(view_of(in, "in"), axis, view_of(out, "out"),
                             filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_gaussian_filter(bplg_plan* plan, const bplg_array* in, bplg_doubles sigma,
                                          const bplg_array* out, const bplg_gaussian_options* options) {
  return planned(plan, [&] {
    return image::plan_gaussian_filter(view_of(in, "in"), list_of(sigma, "sigma"), view_of(out, "out"),
                                       gaussian_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_edges(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                const bplg_edge_options* options) {
  return planned(plan, image::plan_edges, in, out, options, edge_options_of);
}

bplg_code bplg_image_plan_rank_filter(bplg_plan* plan, const bplg_array* in, int64_t rank,
                                      const bplg_footprint* footprint, const bplg_array* out,
                                      const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_rank_filter(view_of(in, "in"), rank, footprint_of(required(footprint, "footprint")),
                                   view_of(out, "out"), filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_median_filter(bplg_plan* plan, const bplg_array* in,
                                        const bplg_footprint* footprint, const bplg_array* out,
                                        const bplg_filter_options* options) {
  return planned(plan, [&] {
    return image::plan_median_filter(view_of(in, "in"), footprint_of(required(footprint, "footprint")),
                                     view_of(out, "out"), filter_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_grey_erosion(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options) {
  return planned(plan, [&] {
    return image::plan_grey_erosion(view_of(in, "in"), footprint_of(required(footprint, "footprint")),
                                    view_of(out, "out"), morphology_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_grey_dilation(bplg_plan* plan, const bplg_array* in,
                                        const bplg_footprint* footprint, const bplg_array* out,
                                        const bplg_morphology_options* options) {
  return planned(plan, [&] {
    return image::plan_grey_dilation(view_of(in, "in"), footprint_of(required(footprint, "footprint")),
                                     view_of(out, "out"), morphology_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_grey_opening(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options) {
  return planned(plan, [&] {
    return image::plan_grey_opening(view_of(in, "in"), footprint_of(required(footprint, "footprint")),
                                    view_of(out, "out"), morphology_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_grey_closing(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options) {
  return planned(plan, [&] {
    return image::plan_grey_closing(view_of(in, "in"), footprint_of(required(footprint, "footprint")),
                                    view_of(out, "out"), morphology_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_image_plan_regional_maxima(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                          const bplg_maxima_options* options) {
  return planned(plan, image::plan_regional_maxima, in, out, options, maxima_options_of);
}

bplg_code bplg_image_plan_distance_transform_edt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                                 const bplg_array* indices,
                                                 const bplg_distance_options* options) {
  return planned(plan, [&] {
    const image::DistanceOptions own = distance_options_of(given_or_zeros(options));
    if (indices == nullptr)
      return image::plan_distance_transform_edt(view_of(in, "in"), view_of(out, "out"), own);
    return image::plan_distance_transform_edt(view_of(in, "in"), view_of(out, "out"),
                                              view_of(indices, "indices"), own);
  });
}

bplg_code bplg_image_radon_bins(int64_t height, int64_t width, int no_circle, int64_t* bins) {
  return guarded([&] { required(bins, "bins") = image::radon_bins(height, width, no_circle == 0); });
}

bplg_code bplg_image_plan_radon(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                const bplg_radon_options* options) {
  return planned(plan, image::plan_radon, in, out, options, radon_options_of);
}

bplg_code bplg_image_plan_iradon(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_iradon_options* options) {
  return planned(plan, image::plan_iradon, in, out, options, iradon_options_of);
}
