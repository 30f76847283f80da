#include <bplg/algorithms/image/extremes.hpp>
#include <bplg/algorithms/image/ordered.hpp>
#include <bplg/algorithms/image/van_herk.hpp>

#include <cmath>
#include <limits>

namespace bplg::detail::imaging {

ElementType ordered_type(const char* function, const InputView& in, const InputView& out,
                         const image::FilterOptions& options) {
  const ElementType type = in.type();
  if (type == ElementType::uint64)
    fail(function, " does not take uint64; convert the array to int64 or float64");
  if (!holds_integers(type)) return computed_type(type);
  const std::array<double, 2> range = range_of(type);
  const bool has_constant = std::count(options.mode.begin(), options.mode.end(), Border::constant) != 0;
  const bool holds_it =
      options.cval >= range[0] && options.cval <= range[1] && options.cval == std::floor(options.cval);
  if (has_constant && !holds_it && out.type() != type)
    return needs_double(in, out) ? ElementType::float64 : ElementType::float32;
  return type == ElementType::boolean ? ElementType::uint8 : size_of(type) >= 4 ? ElementType::int64 : type;
}

}  // namespace bplg::detail::imaging

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

// Past these extents, van Herk's scans are faster than a window.
constexpr Size longest_cpu_window = 15;
constexpr Size longest_gpu_window = 63;

template <class T, bool Greatest>
FlatExtremum<T, Greatest> flat() {
  return {saturate<T>((Greatest ? -1 : 1) * std::numeric_limits<double>::infinity())};
}

// A dilation reads the reversed footprint, so that it undoes an erosion as far as can be.
template <bool Greatest>
void append(std::vector<Step>& steps, const ImagePlanner& planner, ElementType type, Footprint footprint,
            const MorphologyOptions& options) {
  const std::vector<int>& axes = planner.axes();
  const Dims centre = centre_of("the footprint", footprint.shape, options, axes.size(), Greatest);
  const Borders borders = borders_of(options, axes.size());
  std::vector<double> structure = options.structure;
  if (Greatest) {
    std::reverse(footprint.mask.begin(), footprint.mask.end());
    std::reverse(structure.begin(), structure.end());
  }
  const auto window = [&](auto zero, const auto& op) {
    return make_window<decltype(zero)>(op, axes, borders, footprint, centre);
  };
  if (!structure.empty()) {
    return steps.push_back(in_precision(is_double(type), [&](auto zero) {
      using T = decltype(zero);
      std::vector<T> heights;
      for (std::size_t i = 0; i < structure.size(); ++i) {
        if (i >= footprint.mask.size() || footprint.mask[i])
          heights.push_back(static_cast<T>(Greatest ? structure[i] : -structure[i]));
      }
      return window(zero, RaisedExtremum<T, Greatest>{flat<T, Greatest>(), heights});
    }));
  }
  const auto kept = static_cast<Size>(std::count(footprint.mask.begin(), footprint.mask.end(), true));
  if (!footprint.mask.empty() &&
      (kept != checked_count(footprint.shape) || kept != static_cast<Size>(footprint.mask.size())))
    return steps.push_back(
        in_ordered_type(type, [&](auto zero) { return window(zero, flat<decltype(zero), Greatest>()); }));

  const Size longest = planner.limits().threads_per_block == 1 ? longest_cpu_window : longest_gpu_window;
  for (const std::size_t i : slowest_first(axes, planner.output())) {
    const Size extent = footprint.shape[static_cast<int>(i)], before = centre[static_cast<int>(i)];
    if (extent == 1 && checked_count(footprint.shape) > 1) continue;
    if (extent > longest_volume_axis)
      fail("the footprint of shape ", footprint.shape, " is longer than 2^29");
    const Borders own{{borders.of(i)}, borders.constant};
    steps.push_back(in_ordered_type(type, [&](auto zero) {
      using T = decltype(zero);
      if (extent <= longest)
        return make_window<T>(flat<T, Greatest>(), {axes[i]}, own, Dims(extent), {before});
      const VanHerk<Extremum<Greatest>> scans{static_cast<int>(extent), static_cast<int>(before), {}};
      return make_serial<T>(scans, {axes[i]}, planner.output().shape[axes[i]], own);
    }));
  }
}

// `dilates` says what each stage does.
Plan plan_stages(const char* function, std::initializer_list<bool> dilates, const InputView& in,
                 const Footprint& given, const OutputView& out, const MorphologyOptions& options) {
  ImagePlanner planner(function, in, out, options);
  if (in.rank() == 0) fail(function, " needs an array with at least one axis");
  const Footprint footprint = with_rank(given, planner.axes().size());
  if (!options.structure.empty() &&
      static_cast<Size>(options.structure.size()) != checked_count(footprint.shape))
    fail("the structure has ", options.structure.size(), " heights, but the footprint has shape ",
         footprint.shape);
  const ElementType type = options.structure.empty() ? ordered_type(function, in, out, options)
                           : needs_double(in, out)   ? ElementType::float64
                                                     : ElementType::float32;
  std::vector<Step> steps;
  for (const bool greatest : dilates)
    (greatest ? append<true> : append<false>)(steps, planner, type, footprint, options);
  return planner.finish_with(std::move(steps));
}

void run(const char* function, decltype(plan_grey_erosion)& plan, const InputView& in,
         const Footprint& footprint, const OutputView& out, const MorphologyOptions& options) {
  PlanKey key = key_of(function, in, out, static_cast<const FilterOptions&>(options));
  cached_plan(key << footprint << options.structure, [&] { return plan(in, footprint, out, options); })(
      in, out, options.run);
}

}  // namespace

Plan plan_grey_erosion(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options) {
  return plan_stages("grey_erosion", {false}, in, footprint, out, options);
}

void grey_erosion(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options) {
  run("grey_erosion", plan_grey_erosion, in, footprint, out, options);
}

Plan plan_grey_dilation(const InputView& in, const Footprint& footprint, const OutputView& out,
                        const MorphologyOptions& options) {
  return plan_stages("grey_dilation", {true}, in, footprint, out, options);
}

void grey_dilation(const InputView& in, const Footprint& footprint, const OutputView& out,
                   const MorphologyOptions& options) {
  run("grey_dilation", plan_grey_dilation, in, footprint, out, options);
}

Plan plan_grey_opening(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options) {
  return plan_stages("grey_opening", {false, true}, in, footprint, out, options);
}

void grey_opening(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options) {
  run("grey_opening", plan_grey_opening, in, footprint, out, options);
}

Plan plan_grey_closing(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options) {
  return plan_stages("grey_closing", {true, false}, in, footprint, out, options);
}

void grey_closing(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options) {
  run("grey_closing", plan_grey_closing, in, footprint, out, options);
}

}  // namespace bplg::image
