#include <bplg/algorithms/image/maxima.hpp>
#include <bplg/algorithms/image/mean.hpp>
#include <bplg/algorithms/image/ordered.hpp>

#include <limits>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

// A GPU floods with one thread, so it first spreads in parallel. Each round crosses a convex plateau.
constexpr int gpu_rounds = 2;
constexpr int steps_a_round = 4;

// Without its centre.
Footprint neighbours_of(const MaximaOptions& options, int rank) {
  if (rank < 1 || rank > max_volume_rank)
    fail("regional_maxima works along 1 to 3 axes, but got ", rank, "; give `axes`");
  if (options.connectivity < 0) fail("the connectivity must be at least 1, but is ", options.connectivity);
  Footprint result(std::vector<int>(rank, 3), options.footprint.mask);
  const auto count = static_cast<std::size_t>(checked_count(result.shape));
  const bool given = !options.footprint.shape.empty();
  if (given &&
      (options.footprint.shape != result.shape || (!result.mask.empty() && result.mask.size() != count)))
    fail("the footprint must have the shape ", result.shape, ", but has ", options.footprint.shape);
  for (std::size_t i = result.mask.size(); i < count; ++i) {
    int moved = 0;
    for (std::size_t rest = i, a = 0; a < static_cast<std::size_t>(rank); ++a, rest /= 3)
      moved += rest % 3 != 1;
    result.mask.push_back(given || options.connectivity == 0 || moved <= options.connectivity);
  }
  result.mask[count / 2] = false;
  if (!std::equal(result.mask.begin(), result.mask.end(), result.mask.rbegin()))
    fail("the footprint must be symmetric about its centre, so that neighbours are each other's");
  return result;
}

template <class T>
void link(ImagePlanner& planner, const Footprint& neighbours, bool allow_borders, const Operand& codes) {
  const std::vector<int>& axes = planner.axes();
  const Operand& in = planner.input();
  const Operand least =
      reduce_axes(planner, in, axes, [](int axis, Size length, bool /*first*/, bool /*last*/) {
        return make_serial<T>(Least{}, {axis}, length);
      });
  const Borders lowest{{Border::constant}, -std::numeric_limits<double>::infinity()};
  sweep(planner,
        {make_window<Tuple<T, T>>(Link{allow_borders ? 0 : static_cast<int>(axes.size())}, axes, lowest,
                                  neighbours)},
        {in, broadcast(least, in.shape)}, {codes});
}

}  // namespace

Plan plan_regional_maxima(const InputView& in, const OutputView& out, const MaximaOptions& options) {
  ImagePlanner planner("regional_maxima", in, out, options);
  const std::vector<int>& axes = planner.axes();
  const int rank = static_cast<int>(axes.size());
  const Footprint neighbours = neighbours_of(options, rank);
  const ElementType type = ordered_type("regional_maxima", in, out, {});
  if (out.size() == 0) return planner.finish();

  // The codes of an image are together, with its axes in the input's order, so that it can be one line.
  Dims like = in.shape(), pitch = neighbours.shape;
  std::fill_n(&like[0], like.size(), std::numeric_limits<Size>::max());
  std::vector<std::size_t> order = slowest_first(axes, planner.input());
  Size count = 1;
  for (auto i = order.rbegin(); i != order.rend(); count *= in.shape()[axes[*i++]])
    like[axes[*i]] = pitch[static_cast<int>(*i)] = count;
  if (count > longest_volume_axis)
    fail("regional_maxima takes images of up to 2^29 elements, but got the shape ", in.shape());
  Operand codes = planner.scratch(ElementType::int32, in.shape(), like),
          other = planner.scratch(ElementType::int32, in.shape(), like);
  (type == ElementType::int64 ? link<std::int64_t>
   : is_double(type)          ? link<double>
                              : link<float>)(planner, neighbours, options.allow_borders, codes);

  std::vector<int> offsets;
  std::vector<SpreadAlong> along(rank);
  const Dims strides = row_major_strides(neighbours.shape);
  const auto centre = static_cast<Size>(neighbours.mask.size() / 2);
  for (Size i = 0; i <= 2 * centre; ++i) {
    if (!neighbours.mask[i]) continue;
    Size offset = 0;
    for (int a = 0; a < rank; ++a) {
      offset += (i / strides[a] % 3 - 1) * pitch[a];
      if (std::abs(i - centre) == strides[a])
        (i < centre ? along[a].backward : along[a].forward) = 1 << offsets.size();
    }
    offsets.push_back(static_cast<int>(offset));
  }

  const auto update = [&](const auto& op, int axis, const Operand& array) {
    sweep(planner, {make_serial<int>(op, {axis}, array.shape[axis])}, {array}, {array});
  };
  const auto spread = [&] {
    sweep(planner, {make_window<int>(Spread{}, axes, {{Border::constant}}, neighbours)}, {codes}, {other});
    std::swap(codes, other);
  };
  spread();
  for (int round = 0; planner.limits().threads_per_block > 1 && round < gpu_rounds; ++round) {
    for (int a = 0; a < rank; ++a) {
      if (along[a].forward != 0) update(along[a], axes[a], codes);
    }
    for (int step = 0; step < steps_a_round; ++step) spread();
  }
  const int fastest = axes[order.back()];
  update(FlagRows{}, fastest, codes);
  Operand whole = codes;
  for (const int axis : axes) whole.shape[axis] = axis == fastest ? count : 1;
  whole.strides[fastest] = sizeof(int);
  update(Flood{{}, offsets, static_cast<int>(in.shape()[fastest])}, fastest, whole);
  sweep(planner, {make_pointwise<int>(Unbeaten{})}, {codes}, {planner.output()});
  return planner.finish();
}

void regional_maxima(const InputView& in, const OutputView& out, const MaximaOptions& options) {
  cached_plan(key_of("regional_maxima", in, out, options)
                  << options.connectivity << options.allow_borders << options.footprint,
              [&] { return plan_regional_maxima(in, out, options); })(in, out, options.run);
}

}  // namespace bplg::image
