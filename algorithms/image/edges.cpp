#include <bplg/algorithms/image/edges.hpp>
#include <bplg/algorithms/image/mean.hpp>

namespace bplg::image {

using namespace detail;
using namespace detail::imaging;

Plan plan_edges(const InputView& in, const OutputView& out, const EdgeOptions& options) {
  ImagePlanner planner("edges", in, out, options, 2);
  if (options.threshold && !(*options.threshold >= 0))
    fail("the threshold cannot be negative or NaN, but is ", *options.threshold);
  if (options.direction < Direction::both || options.direction > Direction::vertical)
    fail("the direction must be both, horizontal or vertical, but is ", static_cast<int>(options.direction));
  if (out.size() == 0) return planner.finish();
  const std::vector<int>& axes = planner.axes();
  const std::array<double, 2> range = range_of(in.type());
  // The squares of 16-bit integers need doubles to stay exact.
  const bool in_double = needs_double(in.type()) || (range[1] > 255 && planner.limits().double_precision);
  return in_precision(in_double, [&](auto zero) {
    using T = decltype(zero);
    const Operand strength = planner.scratch(element_type_of<T>, in.shape(), out.strides());
    const EdgeStrength gradient{options.direction != Direction::vertical,
                                options.direction != Direction::horizontal};
    sweep(planner, {make_window<T>(gradient, axes, {{Border::nearest}})}, {planner.input()}, {strength});

    const double least = 8 * options.threshold.value_or(0) * (range[1] - range[0]);
    const auto limit = static_cast<T>(least * least);
    const Operand level = options.threshold ? planner.constant(view(&limit, Dims()))
                                            : mean_of(planner, strength, axes, Term::finite_size, in_double);
    if (!options.threshold && !holds_integers(in.type())) {
      const Operand finite_share = mean_of(planner, strength, axes, Term::finite_count, in_double);
      sweep(planner, {make_pointwise<Tuple<T, T>>(Quotient{})}, {level, finite_share}, {level});
    }
    const EdgePeaks<T> peaks{options.threshold ? T{1} : T{4}, options.thinning};
    sweep(planner, {make_window<Tuple<T, T>>(peaks, axes, {{Border::constant}})},
          {strength, broadcast(level, in.shape())}, {planner.output()});
    return planner.finish();
  });
}

void edges(const InputView& in, const OutputView& out, const EdgeOptions& options) {
  cached_plan(key_of("edges", in, out, options)
                  << options.threshold.has_value() << options.threshold.value_or(0) << options.direction
                  << options.thinning,
              [&] { return plan_edges(in, out, options); })(in, out, options.run);
}

}  // namespace bplg::image
