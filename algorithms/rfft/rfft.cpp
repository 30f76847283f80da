#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/rfft.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg {
namespace detail {
namespace {

// The shape that the input is padded or truncated to.
Dims real_shape(const InputView& in, const std::vector<int>& axes, const std::vector<Size>& lengths) {
  if (!lengths.empty() && lengths.size() != axes.size()) {
    fail("rfft needs a length for each of its ", axes.size(), " axes, but got ", lengths.size());
  }
  Dims shape = in.shape();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!lengths.empty()) shape[axes[i]] = lengths[i];
    if (shape[axes[i]] < 1)
      fail("rfft needs a length of at least 1, but that of axis ", axes[i], " is ", shape[axes[i]]);
  }
  return shape;
}

Sweep real_sweep(const Operand& from, const Operand& to, int axis, Size length, Primes primes, bool inverse,
                 Norm norm) {
  const auto forward = is_double(to.type) ? append_rfft<double> : append_rfft<float>;
  const auto backward = is_double(to.type) ? append_irfft<double> : append_irfft<float>;
  Sweep sweep{{}, {from}, {to}, {}};
  sweep.chain.axis = axis;
  (inverse ? backward : forward)(sweep.chain.steps, length, primes,
                                 norm_scale(norm, inverse, static_cast<double>(length)));
  return without_pairing(std::move(sweep));
}

}  // namespace
}  // namespace detail

Plan plan_rfft(const InputView& in, const OutputView& out, const RfftOptions& options) {
  using namespace detail;
  std::vector<int> axes = check_transform("rfft", in, Domain::real, out, Domain::complex, options);
  const Dims shape = real_shape(in, axes, options.lengths);
  const int last = axes.back();
  Dims bins = shape;
  bins[last] = shape[last] / 2 + 1;
  if (out.shape() != bins)
    fail("rfft at shape ", shape, " needs an output of shape ", bins, ", but got ", out.shape());

  Planner planner(options, {in}, {out});
  planner.set_aliasing({false, last});
  const Operand reals = crop(planner.input(), axes, shape);
  axes.pop_back();
  sweep_into(planner, planner.output(), axes.size() + 1, [&](const Operand& between) {
    const Operand rows = crop(between, axes, reals.shape);
    std::vector<Sweep> sweeps =
        complex_sweeps(rows, between, planner.output(), axes, primes_for(planner), false, options.norm);
    sweeps.insert(sweeps.begin(),
                  real_sweep(reals, rows, last, shape[last], primes_for(planner), false, options.norm));
    return sweeps;
  });
  return planner.finish();
}

Plan plan_irfft(const InputView& in, const OutputView& out, const FftOptions& options) {
  using namespace detail;
  std::vector<int> axes = check_transform("irfft", in, Domain::complex, out, Domain::real, options);
  const int last = axes.back();
  const Size length = out.shape()[last];
  axes.pop_back();

  Planner planner(options, {in}, {out});
  planner.set_aliasing({false, last});
  Dims shape = out.shape();
  shape[last] = std::min(in.shape()[last], length / 2 + 1);
  const Operand bins = crop(planner.input(), {last}, shape);
  const auto through = [&](const Operand& rows) {
    std::vector<Sweep> sweeps =
        complex_sweeps(bins, rows, rows, axes, primes_for(planner), true, options.norm);
    sweeps.push_back(
        real_sweep(rows, planner.output(), last, length, primes_for(planner), true, options.norm));
    return sweeps;
  };
  // The other axes come first, and the input must not change.
  if (axes.empty()) {
    planner.sweep_axes(through(bins));
  } else {
    sweep_through_scratch(planner, computed_type(in.type()), shape, planner.output(), through);
  }
  return planner.finish();
}

void rfft(const InputView& in, const OutputView& out, const RfftOptions& options) {
  const auto make = [&] { return plan_rfft(in, out, options); };
  detail::cached_plan(detail::transform_key("rfft", in, out, options) << options.lengths, make)(in, out,
                                                                                                options.run);
}

void irfft(const InputView& in, const OutputView& out, const FftOptions& options) {
  const auto make = [&] { return plan_irfft(in, out, options); };
  detail::cached_plan(detail::transform_key("irfft", in, out, options), make)(in, out, options.run);
}

}  // namespace bplg
