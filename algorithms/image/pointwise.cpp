#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/pointwise.hpp>

#include <cstring>
#include <numeric>

namespace bplg::image {
namespace {

using namespace detail;
using namespace detail::imaging;

Size entries_for(ElementType type) { return type == ElementType::boolean ? 2 : Size{1} << 8 * size_of(type); }

Bytes entries_of(const InputView& table) {
  if (!is_on_host(table) || table.data() == nullptr || table.rank() != 1)
    fail("lookup needs a table with one axis, in host memory, but got the shape ", table.shape(), " on ",
         table.device().name());
  const Size bytes = size_of(table.type());
  Bytes entries(table.size() * bytes);
  const auto* const first = static_cast<const std::byte*>(table.data());
  if (table.strides()[0] == 1) return {first, first + entries.size()};
  for (Size i = 0; i < table.size(); ++i)
    std::memcpy(&entries[i * bytes], first + i * table.strides()[0] * bytes, bytes);
  return entries;
}

// Only bits are moved.
template <class T>
Step lookup_step(const Bytes& entries) {
  return make_pointwise<std::uint16_t>(
      Lookup<T>{{reinterpret_cast<const T*>(entries.data()), static_cast<Size>(entries.size() / sizeof(T))}});
}

template <class T>
Step combination_step(const std::vector<double>& weights, double offset) {
  Combination<T> op{{}, static_cast<T>(offset)};
  std::transform(weights.begin(), weights.end(), op.weights,
                 [](double weight) { return static_cast<T>(weight); });
  return weights.size() == 1   ? make_pointwise<T>(op)
         : weights.size() == 2 ? make_pointwise<Tuple<T, T>>(op)
         : weights.size() == 3 ? make_pointwise<Tuple<T, T, T>>(op)
                               : make_pointwise<Tuple<T, T, T, T>>(op);
}

}  // namespace

Plan plan_lookup(const InputView& in, const InputView& table, const OutputView& out, const Options& options) {
  ImagePlanner planner("lookup", in, out, options);
  if (!holds_narrow_integers(in.type()))
    fail("lookup takes bool, uint8, int16 or uint16, but got ", name_of(in.type()));
  const Bytes entries = entries_of(table);
  if (table.size() != entries_for(in.type()))
    fail("a table for ", name_of(in.type()), " needs ", entries_for(in.type()), " entries, but has ",
         table.size());
  if (table.type() != out.type())
    fail("lookup needs a table and an output of one type, but got ", name_of(table.type()), " and ",
         name_of(out.type()));
  const int bytes = size_of(out.type());
  const Step step = (bytes == 1   ? lookup_step<std::uint8_t>
                     : bytes == 2 ? lookup_step<std::uint16_t>
                     : bytes == 4 ? lookup_step<std::int32_t>
                                  : lookup_step<std::int64_t>)(entries);
  const ElementType index = in.type() == ElementType::int16 ? ElementType::uint16 : in.type();
  sweep(planner, {step}, {as_type(planner.input(), index)},
        {as_type(planner.output(), step.output.arrays.front())});
  return planner.finish();
}

void lookup(const InputView& in, const InputView& table, const OutputView& out, const Options& options) {
  const Bytes entries = entries_of(table);
  PlanKey key = key_of("lookup", in, out, options);
  (key << table.type()).add_bytes(entries.data(), entries.size());
  cached_plan(key, [&] { return plan_lookup(in, table, out, options); })(in, out, options.run);
}

Plan plan_adjust(const InputView& in, const OutputView& out, const AdjustOptions& options) {
  ImagePlanner planner("adjust", in, out, options);
  const std::array<double, 2> from = options.in_range.value_or(range_of(in.type()));
  const std::array<double, 2> to = options.out_range.value_or(range_of(out.type()));
  for (const double end : {from[0], from[1], to[0], to[1]}) check_finite("each end of a range", end);
  if (!(from[0] < from[1])) fail("in_range must rise, but is from ", from[0], " to ", from[1]);
  check_finite("gamma", options.gamma);
  if (options.gamma <= 0) fail("gamma must be positive, but is ", options.gamma);

  // A power is slow, and a table holds every result.
  if (options.gamma != 1 && holds_narrow_integers(in.type())) {
    std::vector<double> values(entries_for(in.type()));
    std::iota(values.begin(), values.end(), 0);
    if (in.type() == ElementType::int16) std::iota(values.begin() + 32768, values.end(), -32768);
    std::vector<double> room(values.size());
    const OutputView table(room.data(), out.type(), {values.size()});
    AdjustOptions on_host;
    on_host.in_range = from;
    on_host.out_range = to;
    on_host.gamma = options.gamma;
    plan_adjust(view(values), table, on_host)(view(values), table);
    return plan_lookup(in, table, out, options);
  }
  const Step step = in_precision(needs_double(in, out), [&](auto zero) {
    using T = decltype(zero);
    const auto step_of = [&](auto op) {
      op = {T(from[0]), T(from[1]), 0, T(to[0]), T(to[1] - to[0]), T(options.gamma)};
      if (!(op.low < op.high)) fail("in_range is empty in single precision; convert the image to float64");
      op.per_width = static_cast<T>(1 / (double{op.high} - op.low));
      return make_pointwise<T>(op);
    };
    return options.gamma == 1 ? step_of(Adjust<T, false>{}) : step_of(Adjust<T, true>{});
  });
  sweep(planner, {step}, {planner.input()}, {planner.output()});
  return planner.finish();
}

void adjust(const InputView& in, const OutputView& out, const AdjustOptions& options) {
  const std::array<double, 2> from = options.in_range.value_or(range_of(in.type()));
  const std::array<double, 2> to = options.out_range.value_or(range_of(out.type()));
  cached_plan(key_of("adjust", in, out, options) << from[0] << from[1] << to[0] << to[1] << options.gamma,
              [&] { return plan_adjust(in, out, options); })(in, out, options.run);
}

Plan plan_linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                             const OutputView& out, const CombinationOptions& options) {
  if (images.empty() || weights.size() != images.size())
    fail("linear_combination needs one weight for each of at least one image, but got ", weights.size(),
         " and ", images.size());
  Planner planner(options, images, {out});
  const bool in_double = std::any_of(images.begin(), images.end(),
                                     [&](const InputView& each) { return needs_double(each, out); });
  const auto step_of = in_double ? combination_step<double> : combination_step<float>;

  // Of many terms, the sum so far is the first of the next few.
  std::vector<Operand> terms;
  std::vector<double> factors;
  std::optional<Operand> sum;
  for (std::size_t k = 0; k < images.size(); ++k) {
    if (terms.size() == most_terms) {
      if (!sum)
        sum = planner.scratch(in_double ? ElementType::float64 : ElementType::float32, out.shape(),
                              out.strides());
      sweep(planner, {step_of(factors, 0)}, terms, {*sum});
      terms = {*sum};
      factors = {1};
    }
    terms.push_back(broadcast(planner.input(static_cast<int>(k)), out.shape()));
    factors.push_back(weights[k]);
  }
  sweep(planner, {step_of(factors, options.offset)}, terms, {planner.output()});
  return planner.finish();
}

void linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                        const OutputView& out, const CombinationOptions& options) {
  std::vector<const InputView*> views;
  views.reserve(images.size() + 1);
  for (const InputView& each : images) views.push_back(&each);
  views.push_back(&out);
  cached_plan(PlanKey("image::linear_combination", options, views) << weights << options.offset, [&] {
    return plan_linear_combination(weights, images, out, options);
  }).execute(views.data(), static_cast<int>(views.size()), options.run);
}

}  // namespace bplg::image
