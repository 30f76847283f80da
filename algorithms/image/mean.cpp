#include <bplg/algorithms/image/mean.hpp>

namespace bplg::detail::imaging {

Operand reduce_axes(Planner& planner, Operand from, const std::vector<int>& axes,
                    const std::function<Step(int, Size, bool, bool)>& step_of,
                    const std::optional<Operand>& to) {
  // The pass that reads everything goes down the slowest axis, so that its lines are neighbours.
  std::vector<int> passes;
  for (const std::size_t i : slowest_first(axes, from)) {
    for (Size length = from.shape[axes[i]]; length > 1; length = divide_up(length, reduced_part))
      passes.push_back(axes[i]);
  }
  if (passes.empty()) passes.push_back(axes.front());
  const Dims like = from.strides;
  for (const int& axis : passes) {
    const bool last = &axis == &passes.back();
    const Step step = step_of(axis, from.shape[axis], &axis == &passes.front(), last);
    Dims shape = from.shape;
    shape[axis] = divide_up(shape[axis], reduced_part);
    const Operand result = last && to ? *to : planner.scratch(step.output.arrays.front(), shape, like);
    sweep(planner, {step}, {from}, {result});
    from = result;
  }
  return from;
}

Operand mean_of(Planner& planner, const Operand& from, const std::vector<int>& axes, Term term,
                bool in_double, const std::optional<Operand>& to) {
  double count = 1;
  for (const int axis : axes) count *= static_cast<double>(from.shape[axis]);
  const auto step_of = [&](int axis, Size length, bool first, bool last) {
    return in_precision(in_double, [&](auto zero) {
      using T = decltype(zero);
      return make_serial<T>(Total<T>{{}, static_cast<T>(last ? count : 1), first ? term : Term::value},
                            {axis}, length);
    });
  };
  return reduce_axes(planner, from, axes, step_of, to);
}

}  // namespace bplg::detail::imaging

namespace bplg::image {

Plan plan_mean(const InputView& in, const OutputView& out, const Options& options) {
  using namespace detail::imaging;
  const std::vector<int> axes =
      in.rank() == 0 ? detail::resolve_axes(options, 0) : chosen_axes(options, in.rank());
  detail::Planner planner(options, {in}, {out});
  Dims kept = in.shape(), dropped, strides = kept;
  for (int axis = 0; axis < in.rank(); ++axis) {
    const bool reduced = std::find(axes.begin(), axes.end(), axis) != axes.end();
    if (reduced && kept[axis] == 0)
      detail::fail("there is no mean of no elements, but axis ", axis, " has length 0");
    if (reduced)
      kept[axis] = 1;
    else
      dropped.push_back(kept[axis]);
    strides[axis] = reduced || dropped.size() > out.rank() ? 0 : planner.output().strides[dropped.size() - 1];
  }
  if (out.shape() != kept && out.shape() != dropped)
    detail::fail("the mean of shape ", in.shape(), " needs an output of shape ", dropped, " or ", kept,
                 ", but got ", out.shape());
  detail::Operand to = planner.output();
  if (out.shape() != kept) {
    to.shape = kept;
    to.strides = strides;
  }
  mean_of(planner, planner.input(), axes, Term::value, needs_double(in, out), to);
  return planner.finish();
}

void mean(const InputView& in, const OutputView& out, const Options& options) {
  detail::cached_plan(detail::imaging::key_of("mean", in, out, options),
                      [&] { return plan_mean(in, out, options); })(in, out, options.run);
}

}  // namespace bplg::image
