#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/wht.hpp>
#include <bplg/algorithms/wht/hadamard.hpp>
#include <bplg/algorithms/wht/paley.hpp>
#include <bplg/algorithms/wht/steps.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg {
namespace detail {
namespace {

template <class T, int Order>
Step paley_step(Size length) {
  std::vector<Size> parts(Order);
  for (int i = 0; i < Order; ++i) parts[i] = length / Order * i;
  return make_route<T>(Paley<Order>{}, {length, length, length / Order, parts, parts});
}

}  // namespace

template <class T>
void append_wht(std::vector<Step>& steps, Size length, double scale) {
  Size order = 1;  // of the matrix that gives the least length from this one up
  const auto reached_by = [&](Size each) { return each * next_power_of_two(divide_up(length, each)); };
  for (const Size each : {12, 20, 28}) {
    if (reached_by(each) < reached_by(order)) order = each;
  }
  if (reached_by(order) != length) {
    fail("wht needs a power of two for a length, or 12, 20 or 28 times one, but got ", length, "; pad to ",
         reached_by(order));
  }
  steps.push_back(make_step<T>(WalshHadamard<T>{static_cast<T>(scale)}, length));
  steps.back().segment = length / order;
  if (order == 12) steps.push_back(paley_step<T, 12>(length));
  if (order == 20) steps.push_back(paley_step<T, 20>(length));
  if (order == 28) steps.push_back(paley_step<T, 28>(length));
}

template void append_wht<float>(std::vector<Step>&, Size, double);
template void append_wht<double>(std::vector<Step>&, Size, double);

}  // namespace detail

Plan plan_wht(const InputView& in, const OutputView& out, const WhtOptions& options) {
  using namespace detail;
  if (holds_integers(in.type()))
    fail("wht needs floating-point or complex elements, but got ", name_of(in.type()));
  std::vector<int> axes = check_linewise("wht", in, out, options, Lengths::from_output);
  Planner planner(options, {in}, {out});
  axes = by_stride(axes, planner.output());
  const auto append = is_double(in.type()) ? append_wht<double> : append_wht<float>;
  sweep_linewise(planner, as_parts(planner.input()), as_parts(planner.output()), axes, [&](Sweep& sweep) {
    const int axis = sweep.chain.axis;
    append(sweep.chain.steps, out.shape()[axis], axis == axes.back() ? options.scale : 1);
  });
  return planner.finish();
}

void wht(const InputView& in, const OutputView& out, const WhtOptions& options) {
  detail::PlanKey key("wht", options, {&in, &out});
  detail::cached_plan(key << options.scale, [&] { return plan_wht(in, out, options); })(in, out, options.run);
}

}  // namespace bplg
