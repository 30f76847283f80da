#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/scan.hpp>

namespace bplg {
namespace {

template <class T>
detail::Step sum_step(Size length) {
  return detail::make_step<T>(detail::Prefix<detail::Plus>{}, detail::next_power_of_two(length));
}

}  // namespace

Plan plan_scan(const InputView& in, const OutputView& out, const Options& options) {
  using namespace detail;
  const std::vector<int> axes = check_linewise("scan", in, out, options, Lengths::equal);
  Planner planner(options, {in}, {out});
  if (out.size() == 0) return planner.finish();

  // Signed and unsigned sums are the same bits, and only unsigned ones may wrap around.
  Operand from = as_parts(planner.input());
  Operand to = as_parts(planner.output());
  if (holds_integers(in.type())) from.type = to.type = unsigned_like(in.type());
  const auto make = to.type == ElementType::uint32    ? sum_step<std::uint32_t>
                    : to.type == ElementType::uint64  ? sum_step<std::uint64_t>
                    : to.type == ElementType::float64 ? sum_step<double>
                                                      : sum_step<float>;
  sweep_linewise(planner, from, to, by_stride(axes, to), [&](int axis) { return make(to.shape[axis]); });
  return planner.finish();
}

void scan(const InputView& in, const OutputView& out, const Options& options) {
  const auto make = [&] { return plan_scan(in, out, options); };
  detail::cached_plan(detail::PlanKey("scan", options, {&in, &out}), make)(in, out, options.run);
}

}  // namespace bplg
