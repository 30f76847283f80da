#include <bplg/algorithms/image/call.hpp>

#include <cmath>
#include <numeric>

namespace bplg::detail::imaging {

ImagePlanner::ImagePlanner(const char* function, const InputView& in, const OutputView& out,
                           const Options& options, std::size_t rank)
    : Planner(options, {in}, {out}),
      axes_(rank == 0 ? chosen_axes(options, in.rank()) : volume_axes(options, in.rank(), rank, function)),
      in_place_(shares_memory(in, out)) {
  check_real(function, in);
  check_real(function, out);
  if (in.shape() != out.shape())
    fail(function, " needs an input and an output of one shape, but got ", in.shape(), " and ", out.shape());
}

Plan ImagePlanner::finish_with(std::vector<Step> steps) {
  imaging::sweep(*this, std::move(steps), {source()}, {output()});
  return finish();
}

std::vector<int> chosen_axes(const Options& options, int rank) {
  if (!options.axes.empty()) return resolve_axes(options, rank);
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void check_real(const char* function, const InputView& view) {
  if (holds_complex(view.type())) fail(function, " takes real arrays, but one holds ", name_of(view.type()));
}

void check_finite(const char* name, double value) {
  if (!std::isfinite(value)) fail(name, " must be finite, but is ", value);
}

void sweep(Planner& planner, std::vector<Step> steps, std::vector<Operand> inputs,
           std::vector<Operand> outputs) {
  Chain chain;
  chain.steps = std::move(steps);
  planner.sweep(std::move(chain), std::move(inputs), std::move(outputs));
}

std::vector<std::size_t> slowest_first(const std::vector<int>& axes, const Operand& array) {
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto stride = [&](std::size_t i) { return std::abs(array.strides[axes[i]]); };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return stride(a) > stride(b); });
  return order;
}

Footprint with_rank(const Footprint& footprint, std::size_t rank) {
  if (footprint.shape.size() != 1 || !footprint.mask.empty()) return footprint;
  return Dims(std::vector<Size>(rank, footprint.shape[0]));
}

Dims centre_of(const char* name, const Dims& box, const image::FilterOptions& options, std::size_t rank,
               bool reversed) {
  if (box.size() != static_cast<int>(rank)) {
    fail(name, " has shape ", box, ", but needs one axis for each of the ", rank,
         " that are filtered; give `axes` to leave out a batch or channels");
  }
  if (checked_count(box) == 0)
    fail(name, " has shape ", box, ", so it is empty; it needs at least one element");
  const std::vector<int> origin = each_axis("origin", options.origin, rank);
  Dims centre = box;
  for (int a = 0; a < box.size(); ++a) {
    centre[a] = box[a] / 2 + origin[a];
    if (centre[a] < 0 || centre[a] >= box[a])
      fail("the origin must be from ", -(box[a] / 2), " to ", (box[a] - 1) / 2, " for an extent of ", box[a],
           ", but is ", origin[a]);
    if (reversed) centre[a] = box[a] - 1 - centre[a];
  }
  return centre;
}

Borders borders_of(const image::FilterOptions& options, std::size_t rank) {
  return {each_axis("mode", options.mode, rank, Border::reflect), options.cval};
}

std::array<double, 2> range_of(ElementType type) {
  if (!holds_integers(type) || type == ElementType::boolean) return {0, 1};
  const bool has_sign =
      type == ElementType::int16 || type == ElementType::int32 || type == ElementType::int64;
  const double count = std::ldexp(1.0, 8 * size_of(type));
  return {has_sign ? -count / 2 : 0, (has_sign ? count / 2 : count) - 1};
}

PlanKey key_of(const char* function, const InputView& in, const OutputView& out, const Options& options) {
  PlanKey key(std::string("image::") + function, options, {&in, &out});
  key << shares_memory(in, out);
  return key;
}

PlanKey key_of(const char* function, const InputView& in, const OutputView& out,
               const image::FilterOptions& options) {
  return key_of(function, in, out, static_cast<const Options&>(options))
         << options.mode << options.cval << options.origin;
}

PlanKey& operator<<(PlanKey& key, const Dims& dims) {
  return key << std::vector<Size>(dims.begin(), dims.end());
}

PlanKey& operator<<(PlanKey& key, const Footprint& footprint) {
  return key << footprint.shape << std::vector<char>(footprint.mask.begin(), footprint.mask.end());
}

}  // namespace bplg::detail::imaging
