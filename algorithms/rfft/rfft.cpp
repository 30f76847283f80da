#include <bplg/algorithms/rfft.hpp>
#include <bplg/algorithms/rfft/sweeps.hpp>

namespace bplg {

Plan plan_rfft(const InputView& in, const OutputView& out, const RfftOptions& options) {
  using namespace detail;
  const std::vector<int> axes = check_transform("rfft", in, Domain::real, out, Domain::complex, options);
  const Dims shape = real_shape("rfft", in, out, axes, options.lengths);
  Planner planner(options, {in}, {out});
  planner.set_aliasing({false, axes.back()});
  sweep_into(planner, planner.output(), axes.size(), [&](const Operand& between) {
    return rfft_sweeps(planner.input(), shape, between, planner.output(), axes, primes_for(planner),
                       options.norm);
  });
  return planner.finish();
}

Plan plan_irfft(const InputView& in, const OutputView& out, const FftOptions& options) {
  using namespace detail;
  const std::vector<int> axes = check_transform("irfft", in, Domain::complex, out, Domain::real, options);
  Planner planner(options, {in}, {out});
  planner.set_aliasing({false, axes.back()});
  plan_irfft_from(planner, planner.input(), axes, options.norm);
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
