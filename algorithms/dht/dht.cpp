#include <bplg/algorithms/convolve/pointwise.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/dht/steps.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/reflections.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg {
namespace detail {
namespace {

// Turns the separable transform in `out` into the true one, an axis at a time and in place.
void join_axes(Planner& planner, const Operand& out, const std::vector<int>& axes) {
  for (auto axis = axes.begin() + 1; axis != axes.end(); ++axis) {
    const Size half = (out.shape[*axis] - 1) / 2;
    if (half == 0) continue;
    for (const Reflection& k : reflections_of(out, {axes.begin(), axis}).pairs) {
      const Reflection both = k.inner(*axis, half);
      const Reflection one = Reflection{k.image, k.box}.inner(*axis, half);
      const std::vector<Operand> corners{both.box, both.image, one.box, one.image};
      Chain chain;
      chain.axis = *std::find_if(axes.begin(), axes.end(),
                                 [&](int each) { return each == *axis || both.box.shape[each] > 2; });
      chain.steps = {(is_double(out.type) ? hartley_join_step<double>
                                          : hartley_join_step<float>)(both.box.shape[chain.axis])};
      planner.sweep(std::move(chain), corners, corners);
    }
  }
}

// Where a block holds all the axes, Re − Im of a complex FFT is one pass and needs no joins.
bool plan_on_chip(Planner& planner, const std::vector<int>& axes, bool inverse, Norm norm) {
  const Operand& out = planner.output();
  const bool wide = is_double(out.type);
  // The FFT is the forward one either way; only which direction the norm scales is swapped.
  const Norm swapped = norm == Norm::backward ? Norm::forward : norm == Norm::forward ? Norm::backward : norm;
  Operand bins = out;
  bins.type = wide ? ElementType::complex128 : ElementType::complex64;
  std::vector<Sweep> sweeps =
      sweeps_along(planner.input(), bins, bins, axes, [&](const Operand& from, const Operand& to, int axis) {
        return fft_sweep(from, to, axis, primes_for(planner), false, inverse ? swapped : norm);
      });
  sweeps.back().outputs = {out};
  sweeps.back().chain.steps.push_back(
      (wide ? hartley_part_step<double> : hartley_part_step<float>)(out.shape[axes.back()]));
  return planner.try_on_chip(std::move(sweeps));
}

Plan plan_hartley(const char* function, bool inverse, const InputView& in, const OutputView& out,
                  const DhtOptions& options) {
  std::vector<int> axes = check_transform(function, in, Domain::real, out, Domain::real, options);
  Planner planner(options, {in}, {out});
  axes = by_stride(axes, planner.output());
  const bool joins = axes.size() > 1 && !options.separable;
  if (joins && planner.limits().shared_bytes > 0 && plan_on_chip(planner, axes, inverse, options.norm))
    return planner.finish();

  const auto append = is_double(out.type()) ? append_dht<double> : append_dht<float>;
  // The joins go on from the separable transform, which must not be rounded to 16 bits before them.
  const bool waits = joins && holds_halves(out.type());
  const Operand separable =
      waits ? planner.scratch(ElementType::float32, out.shape(), out.strides()) : planner.output();
  sweep_into(planner, planner.input(), separable, axes,
             [&](const Operand& from, const Operand& to, int axis) {
               Sweep sweep{{}, {from}, {to}, {}};
               sweep.chain.axis = axis;
               append(sweep.chain.steps, to.shape[axis], primes_for(planner),
                      norm_scale(options.norm, inverse, static_cast<double>(to.shape[axis])));
               return without_pairing(std::move(sweep));
             });
  if (joins) join_axes(planner, separable, axes);
  if (waits) copy_elements(planner, separable, planner.output());
  return planner.finish();
}

void run_hartley(const char* function, bool inverse, const InputView& in, const OutputView& out,
                 const DhtOptions& options) {
  const auto make = [&] { return plan_hartley(function, inverse, in, out, options); };
  cached_plan(transform_key(function, in, out, options) << options.separable, make)(in, out, options.run);
}

}  // namespace
}  // namespace detail

Plan plan_dht(const InputView& in, const OutputView& out, const DhtOptions& options) {
  return detail::plan_hartley("dht", false, in, out, options);
}

Plan plan_idht(const InputView& in, const OutputView& out, const DhtOptions& options) {
  return detail::plan_hartley("idht", true, in, out, options);
}

void dht(const InputView& in, const OutputView& out, const DhtOptions& options) {
  detail::run_hartley("dht", false, in, out, options);
}

void idht(const InputView& in, const OutputView& out, const DhtOptions& options) {
  detail::run_hartley("idht", true, in, out, options);
}

}  // namespace bplg
