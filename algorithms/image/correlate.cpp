// Any weights: as one window, as separable passes, or by FFT.
#include <bplg/algorithms/convolve/direct.hpp>
#include <bplg/algorithms/convolve/kernel.hpp>
#include <bplg/algorithms/image/mean.hpp>
#include <bplg/algorithms/image/repair.hpp>

#include <cmath>
#include <numeric>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

template <class T>
void correlate_by_fft(ImagePlanner& planner, const FilterKernel& kernel, const Borders& borders) {
  constexpr ElementType type = element_type_of<T>;
  const Operand in = planner.source(), &out = planner.output();

  // The borders are written out, by windows of one tap.
  Dims padded_shape = in.shape, filter_shape = in.shape;
  std::fill_n(&filter_shape[0], filter_shape.size(), 1);
  Dims filter_strides = filter_shape;
  std::vector<Step> padding;
  for (const std::size_t i : slowest_first(kernel.axes, out)) {
    const int a = static_cast<int>(i), axis = kernel.axes[i];
    padded_shape[axis] += kernel.shape[a] - 1;
    filter_shape[axis] = kernel.shape[a];
    filter_strides[axis] = row_major_strides(kernel.shape)[a];
    FilterKernel shift{
        {axis}, {kernel.centre[a] + 1}, {kernel.centre[a]}, std::vector<double>(kernel.centre[a] + 1)};
    shift.weights.front() = 1;
    padding.push_back(kernel_step(shift, {{borders.of(i)}, borders.constant}, is_double(type)));
  }
  const Operand padded = planner.scratch(type, padded_shape, out.strides);
  sweep(planner, std::move(padding), {in}, {padded});

  const std::vector<T> reversed(kernel.weights.rbegin(), kernel.weights.rend());
  ConvolveOptions valid(ConvolveMode::valid);
  valid.axes = kernel.axes;
  const Operand result = planner.scratch(type, out.shape, out.strides);
  convolve_by_fft(planner, padded, view(reversed, filter_shape, filter_strides), result, valid, false);

  const double energy =
      std::inner_product(kernel.weights.begin(), kernel.weights.end(), kernel.weights.begin(), 0.0);
  const Operand mean_square = mean_of(planner, padded, kernel.axes, Term::square, is_double(type));
  // Integers are bounded, and need only be right to a half.
  const bool rounds = holds_narrow_integers(in.type) && holds_integers(out.type);
  sweep(planner, {make_pointwise<Tuple<T, T>>(Doubt<T>{static_cast<T>(rounds ? -1 : energy * epsilon<T>)})},
        {result, broadcast(mean_square, out.shape)}, {result});
  const std::vector<double> taps = kernel.of_taps();
  const std::vector<T> weights(taps.begin(), taps.end());
  sweep(planner,
        {make_window<Tuple<T, T>>(Repair<T>{{weights}}, kernel.axes, borders, kernel.footprint(),
                                  kernel.centre)},
        {in, result}, {out});
}

Plan plan_kernel(const char* function, const InputView& in, const InputView& weights, const OutputView& out,
                 const FilterOptions& options, bool reversed) {
  ImagePlanner planner(function, in, out, options);
  const std::size_t rank = planner.axes().size();
  FilterKernel kernel{planner.axes(), weights.shape(),
                      centre_of("the kernel", weights.shape(), options, rank, reversed),
                      numbers_of(weights, "the weights")};
  if (reversed) std::reverse(kernel.weights.begin(), kernel.weights.end());
  if (rank == 0 || rank > max_volume_rank)
    fail(function, " works along 1 to 3 axes, but got ", rank, "; give `axes`");
  if (out.size() == 0) return planner.finish();

  const bool in_double = needs_double(in, out);
  const Borders borders = borders_of(options, rank);
  const std::vector<FilterKernel> factors =
      std::isfinite(borders.constant) ? kernel.factors(in_double) : std::vector<FilterKernel>();
  double padding = 1;
  for (int a = 0; a < kernel.shape.size(); ++a)
    padding *= 1 + static_cast<double>(kernel.shape[a] - 1) / static_cast<double>(in.shape()[kernel.axes[a]]);
  const FilterMethod method =
      choose_method(options, planner.limits(), static_cast<int>(rank), kernel.taps(), factors, padding, true);
  if (method == FilterMethod::window) return planner.finish_with({kernel_step(kernel, borders, in_double)});
  if (method == FilterMethod::separable)
    return planner.finish_with(separable_steps(factors, borders, planner.output(), in_double));
  (in_double ? correlate_by_fft<double> : correlate_by_fft<float>)(planner, kernel, borders);
  return planner.finish();
}

void run_kernel(const char* function, const InputView& in, const InputView& weights, const OutputView& out,
                const FilterOptions& options, bool reversed) {
  PlanKey key = key_of(function, in, out, options);
  cached_plan(key << weights.shape() << numbers_of(weights, "the weights"), [&] {
    return plan_kernel(function, in, weights, out, options, reversed);
  })(in, out, options.run);
}

}  // namespace

Plan plan_correlate(const InputView& in, const InputView& weights, const OutputView& out,
                    const FilterOptions& options) {
  return plan_kernel("correlate", in, weights, out, options, false);
}

void correlate(const InputView& in, const InputView& weights, const OutputView& out,
               const FilterOptions& options) {
  run_kernel("correlate", in, weights, out, options, false);
}

Plan plan_convolve(const InputView& in, const InputView& weights, const OutputView& out,
                   const FilterOptions& options) {
  return plan_kernel("convolve", in, weights, out, options, true);
}

void convolve(const InputView& in, const InputView& weights, const OutputView& out,
              const FilterOptions& options) {
  run_kernel("convolve", in, weights, out, options, true);
}

}  // namespace bplg::image
