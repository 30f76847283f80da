#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/algorithms/convolve/direct.hpp>
#include <bplg/algorithms/convolve/kernel.hpp>
#include <bplg/algorithms/convolve/pointwise.hpp>

namespace bplg::detail {
namespace {

// The window of the filter, without its weights; or none if it is a batch or has too many axes.
std::optional<FilterKernel> window_of(const Extents& extents, ConvolveMode mode) {
  std::vector<Extent> along = extents.along;
  std::sort(along.begin(), along.end(), [](const Extent& a, const Extent& b) { return a.axis < b.axis; });
  FilterKernel kernel;
  for (const Extent& extent : along) {
    if (mode == ConvolveMode::circular && extent.filter > extent.signal) return std::nullopt;
    kernel.axes.push_back(extent.axis);
    kernel.shape.push_back(extent.filter);
    kernel.centre.push_back(extent.filter - 1 - extent.first);
    if (extent.first >= extent.filter) return std::nullopt;
  }
  const Size count = checked_count(kernel.shape);
  const auto is_long = [](Size length) { return length > longest_volume_axis; };
  if (along.empty() || along.size() > max_volume_rank || count != checked_count(extents.filter) ||
      count > longest_volume_axis || std::any_of(extents.signal.begin(), extents.signal.end(), is_long) ||
      std::any_of(extents.output.begin(), extents.output.end(), is_long))
    return std::nullopt;
  return kernel;
}

// A factor for the FFT's cost: its padding, over what the window loses on many short rows. A CPU takes a
// whole block of lanes for each row, and starting one costs as much as several hundred taps.
double fft_handicap(const Planner& planner, const Extents& extents) {
  constexpr double block = 64, start = 800;
  constexpr Size many_rows = 32;
  const Operand& out = planner.output();
  const auto taps = static_cast<double>(checked_count(extents.filter));
  double ratio = 1;
  for (const Extent& extent : extents.along) {
    const auto row = static_cast<double>(extent.count);
    ratio *= static_cast<double>(extent.transform) / row;
    const bool is_row = extent.count > 1 && std::abs(out.strides[extent.axis]) == size_of(out.type);
    if (is_row && checked_count(out.shape) / extent.count >= many_rows &&
        planner.limits().threads_per_block == 1)
      ratio *= taps * row / (taps * std::max(row, block) + start);
  }
  return ratio;
}

Border border_of(ConvolveMode mode) {
  return mode == ConvolveMode::circular ? Border::wrap : Border::constant;
}

void sweep_signal(Planner& planner, const Extents& extents, std::vector<Step> steps, Operand signal,
                  bool in_place) {
  if (in_place) signal = copied(planner, signal);
  Dims shape = extents.output;
  for (const Extent& extent : extents.along) shape[extent.axis] = extent.signal;
  Chain chain;
  chain.steps = std::move(steps);
  planner.sweep(std::move(chain), {broadcast(signal, shape)}, {planner.output()});
}

void read_weights(FilterKernel& kernel, const InputView& filter) {
  kernel.weights = numbers_of(filter, "the filter's values");
  std::reverse(kernel.weights.begin(), kernel.weights.end());
}

}  // namespace

bool try_window(Planner& planner, const Extents& extents, const ConvolveOptions& options, Operand signal,
                const Operand& filter, bool in_place) {
  const ElementType type = computed_type(planner.output().type);
  const std::optional<FilterKernel> kernel = window_of(extents, options.mode);
  if (!kernel || holds_complex(type)) return false;
  const Size taps = checked_count(kernel->shape);
  if (choose_method(options, planner.limits(), kernel->shape.size(), taps, {},
                    fft_handicap(planner, extents)) == FilterMethod::fft)
    return false;

  Operand weights = filter;
  const Dims dense = row_major_strides(filter.shape);
  bool is_table = filter.type == type && !in_place;
  for (int axis = 0; axis < dense.size(); ++axis)
    is_table = is_table && (filter.shape[axis] == 1 || filter.strides[axis] == dense[axis] * size_of(type));
  if (!is_table) {
    weights = planner.scratch(type, filter.shape);
    copy_elements(planner, filter, weights);
  }
  weights.shape = {taps};
  weights.strides = {size_of(type)};
  Step step =
      convolution_step(kernel->axes, kernel->shape, kernel->centre, border_of(options.mode), is_double(type));
  planner.bind_table(step, 0, weights);
  sweep_signal(planner, extents, {std::move(step)}, std::move(signal), in_place);
  return true;
}

bool try_known_filter(Planner& planner, const Extents& extents, const ConvolveOptions& options,
                      const InputView& filter, bool in_place) {
  const Operand& out = planner.output();
  std::optional<FilterKernel> kernel = window_of(extents, options.mode);
  constexpr Size most_weights = 1 << 20;  // no window or passes of more can beat the FFT
  if (!kernel || holds_complex(out.type) || filter.size() > most_weights) return false;
  std::vector<double> values(filter.size());
  if (is_on_host(filter)) {
    read_weights(*kernel, filter);
  } else {
    const OutputView copy(values.data(), computed_type(filter.type()), filter.shape());
    Planner fetcher(Options{}, {filter}, {copy});
    copy_elements(fetcher, fetcher.input(), fetcher.output());
    fetcher.finish()(filter, copy, {options.run.stream, {}, options.run.threads});
    read_weights(*kernel, copy);
  }
  const bool in_double = is_double(out.type);
  const std::vector<FilterKernel> factors = kernel->factors(in_double);
  const FilterMethod method = choose_method(options, planner.limits(), kernel->shape.size(), kernel->taps(),
                                            factors, fft_handicap(planner, extents));
  if (method == FilterMethod::fft) return false;
  const Borders borders{{border_of(options.mode)}};
  sweep_signal(planner, extents,
               method == FilterMethod::separable ? separable_steps(factors, borders, out, in_double)
                                                 : std::vector{kernel_step(*kernel, borders, in_double)},
               aligned(planner.input(), extents.signal, extents), in_place);
  return true;
}

bool is_separable(const Extents& extents, const InputView& filter) {
  // A smaller window is as fast, and to look through a larger one would cost each call more than it could
  // gain.
  constexpr Size fewest_weights = 25, most_weights = 4096;
  if (!is_on_host(filter) || filter.data() == nullptr || holds_complex(filter.type()) ||
      extents.along.size() < 2 || filter.size() < fewest_weights || filter.size() > most_weights)
    return false;
  std::optional<FilterKernel> kernel = window_of(extents, ConvolveMode::full);
  if (!kernel) return false;
  read_weights(*kernel, filter);
  return !kernel->factors(is_double(filter.type())).empty();
}

}  // namespace bplg::detail
