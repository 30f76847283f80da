#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/wht.hpp>
#include <bplg/algorithms/wht/hadamard.hpp>
#include <bplg/algorithms/wht/steps.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg {
namespace detail {

template <class T>
Step wht_step(Size length, double scale) {
  if (next_power_of_two(length) != length) {
    fail("wht needs a power of two for a length, but got ", length, "; pad to ", next_power_of_two(length));
  }
  return make_step<T>(WalshHadamard<T>{static_cast<T>(scale)}, length);
}

template Step wht_step<float>(Size, double);
template Step wht_step<double>(Size, double);

}  // namespace detail

Plan plan_wht(const InputView& in, const OutputView& out, const WhtOptions& options) {
  using namespace detail;
  if (holds_integers(in.type()))
    fail("wht needs floating-point or complex elements, but got ", name_of(in.type()));
  std::vector<int> axes = check_linewise("wht", in, out, options, Lengths::from_output);
  Planner planner(options, {in}, {out});
  axes = by_stride(axes, planner.output());
  const auto make = is_double(in.type()) ? wht_step<double> : wht_step<float>;
  sweep_linewise(planner, as_parts(planner.input()), as_parts(planner.output()), axes, [&](Sweep& sweep) {
    const int axis = sweep.chain.axis;
    sweep.chain.steps = {make(out.shape()[axis], axis == axes.back() ? options.scale : 1)};
  });
  return planner.finish();
}

void wht(const InputView& in, const OutputView& out, const WhtOptions& options) {
  detail::PlanKey key("wht", options, {&in, &out});
  detail::cached_plan(key << options.scale, [&] { return plan_wht(in, out, options); })(in, out, options.run);
}

}  // namespace bplg
