#include <bplg/algorithms/image/ordered.hpp>
#include <bplg/algorithms/image/rank.hpp>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

Size taps_of(const Footprint& footprint) {
  return footprint.mask.empty() ? checked_count(footprint.shape)
                                : std::count(footprint.mask.begin(), footprint.mask.end(), true);
}

template <class T>
using KeyOf =
    Conditional<is_floating<T>, BitsOf<T>, std::make_unsigned_t<Conditional<is_floating<T>, int, T>>>;

Plan plan_rank(const char* function, const InputView& in, std::optional<Size> given_rank,
               const Footprint& given, const OutputView& out, const FilterOptions& options) {
  ImagePlanner planner(function, in, out, options);
  const std::vector<int>& axes = planner.axes();
  const Footprint footprint = with_rank(given, axes.size());
  const Dims centre = centre_of("the footprint", footprint.shape, options, axes.size());
  const Size taps = taps_of(footprint), wanted = given_rank.value_or(taps / 2);
  if (taps == 0) fail("the footprint of shape ", footprint.shape, " is empty; it needs at least one element");
  if (wanted < -taps || wanted >= taps)
    fail("the rank must be from ", -taps, " to ", taps - 1, " for a footprint of ", taps,
         " elements, but is ", wanted);
  const Size rank = wanted < 0 ? wanted + taps : wanted;
  ElementType type = ordered_type(function, in, out, options);

  if (rank == 0 || rank == taps - 1) {
    MorphologyOptions flat{options, {}};
    if (rank == 0) return plan_grey_erosion(in, footprint, out, flat);
    // A dilation reverses its footprint.
    flat.origin.resize(axes.size());
    for (int a = 0; a < centre.size(); ++a)
      flat.origin[a] = static_cast<int>((footprint.shape[a] - 1) / 2 - centre[a]);
    return plan_grey_dilation(in, {footprint.shape, {footprint.mask.rbegin(), footprint.mask.rend()}}, out,
                              flat);
  }

  // An axis that the footprint does not extend along is part of the batch.
  std::vector<int> own;
  Footprint window({}, footprint.mask);
  Dims middle;
  Borders borders{{}, options.cval};
  for (int a = 0; a < centre.size(); ++a) {
    if (footprint.shape[a] == 1) continue;
    own.push_back(axes[a]);
    window.shape.push_back(footprint.shape[a]);
    middle.push_back(centre[a]);
    borders.modes.push_back(borders_of(options, axes.size()).of(a));
  }
  const bool is_median = rank == taps / 2 && taps == checked_count(window.shape);

  // A count has the width of a key.
  const int bits = 8 * size_of(type);
  if (type == ElementType::uint8 && taps > 0xff) type = ElementType::uint16;
  if (size_of(type) == 2 && taps > 0xffff) type = ElementType::float32;
  return planner.finish_with({in_ordered_type(type, [&](auto zero) {
    using T = decltype(zero);
    if (is_median && window.shape == Dims(3, 3)) return make_window<T>(Median<3>{}, own, borders, {}, middle);
    if (is_median && window.shape == Dims(5, 5)) return make_window<T>(Median<5>{}, own, borders, {}, middle);
    const RadixSelect<T, KeyOf<T>> select{is_floating<T> ? 8 * int{sizeof(T)} : bits, static_cast<int>(rank)};
    return make_window<T>(select, own, borders, window, middle);
  })});
}

}  // namespace

Plan plan_rank_filter(const InputView& in, Size rank, const Footprint& footprint, const OutputView& out,
                      const FilterOptions& options) {
  return plan_rank("rank_filter", in, rank, footprint, out, options);
}

void rank_filter(const InputView& in, Size rank, const Footprint& footprint, const OutputView& out,
                 const FilterOptions& options) {
  cached_plan(key_of("rank_filter", in, out, options) << rank << footprint,
              [&] { return plan_rank_filter(in, rank, footprint, out, options); })(in, out, options.run);
}

Plan plan_median_filter(const InputView& in, const Footprint& footprint, const OutputView& out,
                        const FilterOptions& options) {
  return plan_rank("median_filter", in, std::nullopt, footprint, out, options);
}

void median_filter(const InputView& in, const Footprint& footprint, const OutputView& out,
                   const FilterOptions& options) {
  PlanKey key = key_of("median_filter", in, out, options);
  cached_plan(key << footprint, [&] { return plan_median_filter(in, footprint, out, options); })(in, out,
                                                                                                 options.run);
}

}  // namespace bplg::image
