// The filters that are one pass along each axis.
#include <bplg/algorithms/convolve/kernel.hpp>
#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/van_herk.hpp>

#include <cmath>
#include <numeric>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

// Past these extents, van Herk's scans are faster than a window.
constexpr Size longest_cpu_window = 24;
constexpr Size longest_gpu_window = 63;

// step_of(i, borders) is the pass along axis i, if it has one. As in SciPy each has the border's constant for
// its own, so they run in the order of `order` where that matters, and otherwise with the fastest axis last.
Plan plan_passes(ImagePlanner& planner, const FilterOptions& options, bool in_double,
                 std::vector<std::size_t> order,
                 const std::function<std::optional<Step>(std::size_t, const Borders&)>& step_of) {
  const Borders borders = borders_of(options, planner.axes().size());
  if (order.empty() || options.cval == 0) order = slowest_first(planner.axes(), planner.output());
  std::vector<Step> steps;
  for (const std::size_t i : order) {
    if (std::optional<Step> step = step_of(i, {{borders.of(i)}, borders.constant}))
      steps.push_back(std::move(*step));
  }
  if (steps.empty())
    steps.push_back(
        in_precision(in_double, [](auto zero) { return make_pointwise<decltype(zero)>(Resize{}); }));
  return planner.finish_with(std::move(steps));
}

void refuse_origin(const char* function, const FilterOptions& options) {
  if (!options.origin.empty()) fail(function, " is centred, so it takes no origin");
}

// Derivative n of a Gaussian is He_n(−t) / σ^n times it, at t = x / σ. A correlation reads it at −x.
std::vector<double> gaussian_weights(double sigma, int order, Size radius) {
  std::vector<double> weights;
  double total = 0;
  for (Size x = -radius; x <= radius; ++x) {
    const double t = static_cast<double>(x) / sigma, bell = std::exp(-t * t / 2);
    double hermite = 1, before = 0;
    for (int n = 0; n < order; ++n) before = std::exchange(hermite, t * hermite - n * before);
    weights.push_back(bell * hermite / std::pow(sigma, order));
    total += bell;
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace

Plan plan_gaussian_filter(const InputView& in, const std::vector<double>& sigma, const OutputView& out,
                          const GaussianOptions& options) {
  ImagePlanner planner("gaussian_filter", in, out, options);
  refuse_origin("gaussian_filter", options);
  const std::size_t rank = planner.axes().size();
  if (sigma.empty()) fail("gaussian_filter needs a sigma");
  const std::vector<double> sigmas = each_axis("sigma", sigma, rank);
  const std::vector<int> orders = each_axis("order", options.order, rank),
                         radii = each_axis("radius", options.radius, rank, -1);
  const bool in_double = needs_double(in, out);
  std::vector<std::size_t> given(
      std::count(orders.begin(), orders.end(), 0) == static_cast<int>(rank) ? 0 : rank);
  std::iota(given.begin(), given.end(), 0);
  return plan_passes(
      planner, options, in_double, given, [&](std::size_t i, const Borders& borders) -> std::optional<Step> {
        const double reach = radii[i] >= 0 ? radii[i] : options.truncate * sigmas[i] + 0.5;
        if (!(sigmas[i] >= 0) || !std::isfinite(sigmas[i]))
          fail("sigma must be finite and not negative, but is ", sigmas[i]);
        if (!(reach >= 0 && reach < 0x1p24))
          fail("the radius, truncate × sigma, must be from 0 to 2^24, but is ", reach - 0.5);
        if (orders[i] < 0) fail("the order of a derivative cannot be negative, but is ", orders[i]);
        if (sigmas[i] <= 1e-15) return std::nullopt;
        const auto radius = static_cast<Size>(reach);
        return kernel_step(
            {{planner.axes()[i]}, {2 * radius + 1}, {radius}, gaussian_weights(sigmas[i], orders[i], radius)},
            borders, in_double);
      });
}

void gaussian_filter(const InputView& in, const std::vector<double>& sigma, const OutputView& out,
                     const GaussianOptions& options) {
  cached_plan(key_of("gaussian_filter", in, out, static_cast<const FilterOptions&>(options))
                  << sigma << options.order << options.truncate << options.radius,
              [&] { return plan_gaussian_filter(in, sigma, out, options); })(in, out, options.run);
}

Plan plan_uniform_filter(const InputView& in, const Dims& size, const OutputView& out,
                         const FilterOptions& options) {
  ImagePlanner planner("uniform_filter", in, out, options);
  const std::size_t rank = planner.axes().size();
  const Dims box = with_rank(size, rank).shape;
  const Dims centre = centre_of("the box", box, options, rank);
  const bool in_double = needs_double(in, out);
  return plan_passes(
      planner, options, in_double, {}, [&](std::size_t i, const Borders& borders) -> std::optional<Step> {
        const int axis = planner.axes()[i];
        const Size extent = box[static_cast<int>(i)], before = centre[static_cast<int>(i)];
        if (extent == 1) return std::nullopt;
        if (extent > longest_volume_axis) fail("the box of shape ", box, " is longer than 2^29");
        if (extent <= (planner.limits().threads_per_block == 1 ? longest_cpu_window : longest_gpu_window))
          return kernel_step(
              {{axis}, {extent}, {before}, std::vector<double>(extent, 1 / static_cast<double>(extent))},
              borders, in_double);
        return in_precision(in_double, [&](auto zero) {
          using T = decltype(zero);
          return make_serial<T>(
              VanHerk<BoxMean<T>>{
                  static_cast<int>(extent), static_cast<int>(before), {static_cast<T>(extent)}},
              {axis}, in.shape()[axis], borders);
        });
      });
}

void uniform_filter(const InputView& in, const Dims& size, const OutputView& out,
                    const FilterOptions& options) {
  PlanKey key = key_of("uniform_filter", in, out, options);
  cached_plan(key << size, [&] { return plan_uniform_filter(in, size, out, options); })(in, out, options.run);
}

Plan plan_sobel(const InputView& in, int axis, const OutputView& out, const FilterOptions& options) {
  ImagePlanner planner("sobel", in, out, options);
  refuse_origin("sobel", options);
  Options one;
  one.axes = {axis};
  const std::vector<int>& axes = planner.axes();
  const std::size_t across =
      std::find(axes.begin(), axes.end(), resolve_axis(one, in.rank(), "sobel")) - axes.begin();
  if (across == axes.size()) fail("sobel differentiates along axis ", axis, ", which must be one of `axes`");
  std::vector<std::size_t> order = {across};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (i != across) order.push_back(i);
  }
  const bool in_double = needs_double(in, out);
  return plan_passes(planner, options, in_double, order, [&](std::size_t i, const Borders& borders) {
    return kernel_step(
        {{axes[i]}, {3}, {1}, i == across ? std::vector<double>{-1, 0, 1} : std::vector<double>{1, 2, 1}},
        borders, in_double);
  });
}

void sobel(const InputView& in, int axis, const OutputView& out, const FilterOptions& options) {
  cached_plan(key_of("sobel", in, out, options) << axis, [&] { return plan_sobel(in, axis, out, options); })(
      in, out, options.run);
}

}  // namespace bplg::image
