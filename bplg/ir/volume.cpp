#include <bplg/ir/volume.hpp>

#include <algorithm>
#include <cstring>
#include <limits>

namespace bplg::detail {
namespace {

// More than these make a row of their own, which fills a SIMD register or a sector.
constexpr int most_channels = 16;

VolumeAxis axis_of(const Sweep& sweep, int axis) {
  VolumeAxis result;
  result.input_length = static_cast<int>(sweep.inputs.front().shape[axis]);
  result.length = static_cast<int>(sweep.outputs.front().shape[axis]);
  std::size_t k = 0;
  for (const std::vector<Operand>* side : {&sweep.inputs, &sweep.outputs}) {
    for (const Operand& array : *side) result.strides[k++] = array.shape[axis] == 1 ? 0 : array.strides[axis];
  }
  return result;
}

// By the first output's strides. An axis of one element comes last.
auto faster_in(const Sweep& sweep) {
  return [k = sweep.inputs.size()](const VolumeAxis& a, const VolumeAxis& b) {
    return a.length > 1 && (b.length == 1 || std::abs(a.strides[k]) < std::abs(b.strides[k]));
  };
}

VolumeAxis take(std::vector<VolumeAxis>& axes) {
  if (axes.empty()) return {};
  const VolumeAxis first = axes.front();
  axes.erase(axes.begin());
  return first;
}

template <class... T>
void write_as(ElementType type, double value, std::byte* to, List<T...> /*types*/) {
  const auto write = [&](auto converted) { std::memcpy(to, &converted, sizeof converted); };
  ((type == element_type_of<T> ? write(saturate<T>(value)) : void()), ...);
}

}  // namespace

std::vector<VolumeAxis> own_axes(const Sweep& sweep, std::size_t step) {
  const Volume& volume = *sweep.chain.steps[step].volume;
  std::vector<VolumeAxis> axes;
  for (int i = 0; i < static_cast<int>(volume.axes.size()); ++i) {
    VolumeAxis& axis = axes.emplace_back(axis_of(sweep, volume.axes[i]));
    axis.own = i;
    axis.border = volume.borders.of(i);
    if (volume.extent.empty()) continue;
    axis.extent = static_cast<int>(volume.extent[i]);
    axis.before = static_cast<int>(volume.before[i]);
  }
  return axes;
}

std::vector<VolumeAxis> batch_axes(const Sweep& sweep) {
  std::vector<VolumeAxis> all;
  for (int axis = 0; axis < sweep.outputs.front().shape.size(); ++axis) {
    const auto owns = [&](const Step& step) {
      return std::count(step.volume->axes.begin(), step.volume->axes.end(), axis) != 0;
    };
    if (sweep.outputs.front().shape[axis] > 1 &&
        std::none_of(sweep.chain.steps.begin(), sweep.chain.steps.end(), owns))
      all.push_back(axis_of(sweep, axis));
  }
  std::stable_sort(all.begin(), all.end(), faster_in(sweep));

  std::vector<VolumeAxis> batch;
  for (const VolumeAxis& axis : all) {
    const auto continues = [&](Size faster, Size slower) { return slower == faster * batch.back().length; };
    if (!batch.empty() && Size{batch.back().length} * axis.length <= longest_volume_axis &&
        std::equal(batch.back().strides.begin(), batch.back().strides.end(), axis.strides.begin(),
                   continues)) {
      batch.back().input_length = batch.back().length *= axis.length;
    } else {
      batch.push_back(axis);
    }
  }
  return batch;
}

Size count_of(const std::vector<VolumeAxis>& axes) {
  Size count = 1;
  for (const VolumeAxis& axis : axes) count *= axis.length;
  return count;
}

WindowLayout::WindowLayout(const Sweep& sweep) : batch(batch_axes(sweep)) {
  const std::vector<Step>& steps = sweep.chain.steps;
  std::vector<VolumeAxis> windows = own_axes(sweep);
  if (steps.size() == 2) {
    y = windows.front();
    windows = own_axes(sweep, 1);
  }
  const auto faster = faster_in(sweep);
  std::stable_sort(windows.begin(), windows.end(), faster);

  // An axis that the window does not extend along may be the channels too.
  const auto is_flat = [](const VolumeAxis& axis) {
    return axis.extent == 1 && axis.length == axis.input_length && axis.length <= most_channels;
  };
  if (windows.size() > 1 && is_flat(windows.front()) &&
      (batch.empty() || faster(windows.front(), batch.front())))
    channels = take(windows);
  const bool batch_is_inner = !batch.empty() && (windows.empty() || faster(batch.front(), windows.front()));
  const bool has_channels =
      channels.own < 0 && batch_is_inner && (windows.size() == 3 || batch.front().length <= most_channels);
  if (has_channels && !(windows.empty() && batch.size() == 1)) channels = take(batch);
  const bool along_batch =
      !batch.empty() && windows.size() < 3 && (windows.empty() || faster(batch.front(), windows.front()));
  x = take(along_batch ? batch : windows);
  if (steps.size() == 1) {
    if (windows.size() == 2 && windows[1].extent > windows[0].extent) std::swap(windows[0], windows[1]);
    y = take(windows.empty() ? batch : windows);
    z = take(windows);
  }

  for (const Step& step : steps) {
    const Volume& volume = *step.volume;
    const bool is_first = &step == &steps.front();
    const Dims strides = row_major_strides(volume.extent);
    const auto tap_at = [&](Size index) {
      const auto along = [&](const VolumeAxis& axis) {
        return axis.own < 0 ? 0 : static_cast<int>(index / strides[axis.own] % axis.extent);
      };
      return steps.size() == 1 ? Tap{along(z), along(y), along(x)}
             : is_first        ? Tap{0, along(y), 0}
                               : Tap{0, 0, along(x)};
    };
    Size centre = 0;
    for (int i = 0; i < strides.size(); ++i) centre += volume.before[i] * strides[i];
    std::vector<Tap>& list = taps.emplace_back();
    for (const Size index : volume.taps) list.push_back(tap_at(index));
    list.push_back(tap_at(centre));
  }
}

Bytes constant_as(const std::vector<ElementType>& types, double constant) {
  using Values = List<float, double, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                      std::int64_t, std::uint64_t>;
  Bytes bytes(8 * types.size());
  for (std::size_t i = 0; i < types.size(); ++i) write_as(types[i], constant, &bytes[8 * i], Values{});
  return bytes;
}

}  // namespace bplg::detail
