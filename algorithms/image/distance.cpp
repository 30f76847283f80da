#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/distance.hpp>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

constexpr const char* function = "distance_transform_edt";

template <class T>
void sweep_envelopes(Planner& planner, const std::vector<int>& axes, const std::vector<double>& sampling,
                     bool has_indices, bool in_place) {
  const Operand& out = planner.output();
  std::vector<Operand> from = {in_place ? copied(planner, planner.input()) : planner.input()};
  std::vector<Operand> work = {out.type == element_type_of<T> || axes.size() == 1
                                   ? out
                                   : planner.scratch(element_type_of<T>, out.shape, out.strides)};
  if (has_indices) {
    const std::int64_t zero = 0;
    from.push_back(broadcast(planner.constant(view(&zero, Dims())), out.shape));
    work.push_back(planner.scratch(ElementType::int64, out.shape, out.strides));
  }
  // The first pass reads the narrowest values, so it is the one that has to transpose them.
  const std::vector<std::size_t> order = slowest_first(axes, out);
  // Each line is read whole before it is written, so later passes work in place.
  for (const std::size_t i : order) {
    const Envelope<T> op{static_cast<T>(sampling[i] * sampling[i]), i == order.front(), i == order.back()};
    const Size length = out.shape[axes[i]];
    if (op.is_last) work.front() = out;
    sweep(planner,
          {has_indices ? make_serial<Tuple<T, std::int64_t>>(op, {axes[i]}, length)
                       : make_serial<T>(op, {axes[i]}, length)},
          from, work);
    from = work;
  }
  Size weight = 1;
  for (auto i = order.rbegin(); has_indices && i != order.rend(); weight *= out.shape[axes[*i++]]) {
    Operand to = slice(planner.output(1), 0, static_cast<Size>(*i), 1);
    to.shape = without_axis(to.shape, 0);
    to.strides = without_axis(to.strides, 0);
    sweep(planner, {make_pointwise<std::int64_t>(CodeDigit{weight, out.shape[axes[*i]]})}, {work.back()},
          {to});
  }
}

Plan plan_distances(const InputView& in, const std::vector<OutputView>& outputs,
                    const DistanceOptions& options) {
  const OutputView& out = outputs.front();
  if (in.rank() == 0 || in.shape() != out.shape())
    fail(function, " needs an input and an output of one shape, with at least one axis, but got ", in.shape(),
         " and ", out.shape());
  const std::vector<int> axes = chosen_axes(options, in.rank());
  const std::vector<double> sampling = each_axis("sampling", options.sampling, axes.size(), 1.0);
  for (const double spacing : sampling) {
    if (!(spacing >= 1e-100 && spacing <= 1e100))
      fail("each spacing in `sampling` must be from 1e-100 to 1e100, but one is ", spacing);
  }
  if (outputs.size() == 2) {
    const OutputView& indices = outputs.back();
    Dims wanted(axes.size());
    for (const Size length : in.shape()) wanted.push_back(length);
    if (indices.shape() != wanted || !holds_signed_integers(indices.type()))
      fail("the indices must be int32 or int64 of shape ", wanted, ", but are ", name_of(indices.type()),
           " of shape ", indices.shape());
  }
  Planner planner(options, {in}, outputs);
  // Doubles hold the squares of distances up to 2^26 exactly.
  if (out.size() > 0)
    (planner.limits().double_precision
         ? sweep_envelopes<double>
         : sweep_envelopes<float>)(planner, axes, sampling, outputs.size() == 2, shares_memory(in, out));
  return planner.finish();
}

}  // namespace

Plan plan_distance_transform_edt(const InputView& in, const OutputView& out, const DistanceOptions& options) {
  return plan_distances(in, {out}, options);
}

void distance_transform_edt(const InputView& in, const OutputView& out, const DistanceOptions& options) {
  cached_plan(key_of(function, in, out, options) << options.sampling,
              [&] { return plan_distances(in, {out}, options); })(in, out, options.run);
}

Plan plan_distance_transform_edt(const InputView& in, const OutputView& out, const OutputView& indices,
                                 const DistanceOptions& options) {
  return plan_distances(in, {out, indices}, options);
}

void distance_transform_edt(const InputView& in, const OutputView& out, const OutputView& indices,
                            const DistanceOptions& options) {
  const InputView* const views[] = {&in, &out, &indices};
  cached_plan(PlanKey(function, options, {&in, &out, &indices}) << shares_memory(in, out) << options.sampling,
              [&] {
                return plan_distances(in, {out, indices}, options);
              })
      .execute(views, std::size(views), options.run);
}

}  // namespace bplg::image
