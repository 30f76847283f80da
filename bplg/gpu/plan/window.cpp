// Picks the kernel of a Window, and the shape of its tiles.
#include <bplg/gpu/plan/volume.hpp>

#include <algorithm>
#include <cstring>

namespace bplg::detail::gpu {
namespace {

constexpr std::size_t most_known_taps = 81;  // more would take seconds to compile

// These were timed on an H200.
constexpr int most_items = 8;                // 16 gain a few percent, and take twice as long to compile
constexpr int widest_tile = 128;             // in threads
constexpr double large_block_penalty = 1.3;  // fewer fit a multiprocessor, so more of it waits at a barrier
constexpr double narrow_tile_penalty = 1.1;  // for rows of one warp
constexpr double most_fused_loads = 4;       // for each output; past that, two passes are faster

// As in the kernel.
struct Tile {
  int across, down, items;
  bool one_row;
  Size width, height, pitch, plane_rows, shared_bytes;

  Tile(const Sweep& sweep, const WindowLayout& layout, int threads_across, int threads, int each)
      : across(threads_across),
        down(threads / across),
        items(each),
        one_row(layout.y.length == 1 && down == 1 && sweep.chain.steps.size() == 1) {
    width = Size{across} * (one_row ? items : 1);
    height = Size{down} * (one_row ? 1 : items);
    pitch = width + layout.row_halo();
    plane_rows = height + layout.y.extent - 1;
    const Step& step = sweep.chain.steps.front();
    shared_bytes = round_up(round_up(layout.z.extent * plane_rows, down) * pitch * step.input.bytes, 16);
    if (sweep.chain.steps.size() == 2) shared_bytes += height * pitch * step.output.bytes;
  }

  double loads() const { return static_cast<double>(pitch * plane_rows); }
};

// The tile that loads least for each output, of those that leave room for several blocks, or else for one.
std::optional<Tile> choose_tile(const Sweep& sweep, const WindowLayout& layout, const GpuInfo& gpu) {
  // An operator that does not fold has many values in registers for each output.
  const Step& step = sweep.chain.steps.front();
  const int items = step.volume->folds || step.volume->taps.size() <= 9 ? most_items : most_items / 4;
  std::optional<Tile> best;
  const auto cost = [&](const Tile& tile) {
    const Size tiles = divide_up(layout.row_length(), tile.width) * divide_up(layout.y.length, tile.height);
    const double crowding = std::max(1.0, 4.0 * static_cast<double>(tile.shared_bytes) /
                                              static_cast<double>(gpu.shared_per_multiprocessor));
    return static_cast<double>(tiles) * tile.loads() * crowding *
           (tile.across * tile.down > 128 ? large_block_penalty : 1) *
           (tile.across <= 32 ? narrow_tile_penalty : 1);
  };
  for (const int threads : {usual_threads(gpu), std::min(usual_threads(gpu), 128)}) {
    const int widest = layout.y.length == 1 ? threads : std::min(threads, widest_tile);
    for (int across = widest; across >= std::min(widest, layout.row_length() < 32 ? 4 : 32); across /= 2) {
      for (const int each : {items, 1}) {
        const Tile tile(sweep, layout, across, threads, each);
        if (tile.shared_bytes > static_cast<Size>(gpu.shared_per_block)) continue;
        if (!best || cost(tile) < cost(*best)) best = tile;
        break;
      }
    }
  }
  return best;
}

std::string extensions_of(const WindowLayout& layout) {
  std::string list;
  for (const VolumeAxis* axis : {&layout.x, &layout.y, &layout.z}) {
    const int after = axis->length - axis->input_length + axis->extent - 1 - axis->before;
    list += text(list.empty() ? "" : ", ", extension_of(*axis, axis->before, after));
  }
  return list;
}

std::string listed_taps(ParameterList& parameters, std::size_t taps, const std::vector<int>& table) {
  auto bytes = std::make_shared<Bytes>(table.size() * sizeof(int));
  std::memcpy(bytes->data(), table.data(), bytes->size());
  const int word = parameters.add(static_cast<Size>(taps) - 1);
  parameters.add_table(bytes);
  return text("bplg::detail::gpu::ListedTaps<", word, '>');
}

std::string taps_in(const Tile& tile, const WindowLayout& layout, std::size_t step,
                    ParameterList& parameters) {
  std::vector<int> offsets;
  for (const WindowLayout::Tap& tap : layout.taps[step])
    offsets.push_back(static_cast<int>((tap.z * tile.plane_rows + tap.y) * tile.pitch) +
                      tap.x * layout.channels.length);
  if (offsets.size() > most_known_taps + 1) return listed_taps(parameters, offsets.size(), offsets);
  std::string list;
  for (const int offset : offsets) list += text(list.empty() ? "" : ", ", offset);
  return "bplg::detail::gpu::KnownTaps<" + list + '>';
}

std::vector<VolumeLaunch::Axis> axes_of(const WindowLayout& layout) {
  std::vector<VolumeAxis> axes = {layout.channels, layout.x, layout.y, layout.z};
  axes.insert(axes.end(), layout.batch.begin(), layout.batch.end());
  return whole_axes(axes);
}

std::unique_ptr<const Task> tiled_task(const Sweep& sweep, const WindowLayout& layout, const Tile& tile,
                                       TableStore& tables) {
  std::vector<VolumeLaunch::Axis> axes = axes_of(layout);
  axes[0].count = 1;
  axes[1].count = divide_up(layout.row_length(), tile.width);
  axes[2].count = divide_up(layout.y.length, tile.height);
  VolumeLaunch launch(sweep, axes, tables);
  const std::string taps = taps_in(tile, layout, 0, launch.parameters);
  std::string second = "void";
  if (sweep.chain.steps.size() == 2) {
    const Step& step = sweep.chain.steps.back();
    const int word =
        launch.parameters.add_bytes(constant_as(step.input.arrays, step.volume->borders.constant));
    launch.parameters.add_operator(step);
    second = text("bplg::detail::gpu::SecondWindow<", step.spelling, ", ", word, ", ",
                  taps_in(tile, layout, 1, launch.parameters), '>');
  }
  const int threads = tile.across * tile.down;
  PassInfo info =
      flat_grid(launch.count() * threads, threads, text("tiles of ", tile.height, " × ", tile.width));
  info.items_per_thread = tile.items;
  info.shared_bytes = tile.shared_bytes;
  const std::string shape = text(std::boolalpha, "bplg::detail::gpu::Tile<", tile.across, ", ", tile.down,
                                 ", ", tile.items, ", ", tile.one_row, ", ", layout.channels.length, ", ",
                                 layout.x.extent, ", ", layout.y.extent, ", ", layout.z.extent, '>');
  return launch.finish("window", "tiled_window_kernel",
                       text(shape, ", ", extensions_of(layout), ", ", taps, ", ", second), info);
}

std::unique_ptr<const Task> direct_task(const Sweep& sweep, const WindowLayout& layout, int threads,
                                        TableStore& tables) {
  VolumeLaunch launch(sweep, axes_of(layout), tables);
  std::vector<int> table;
  for (const WindowLayout::Tap& tap : layout.taps.front()) table.insert(table.end(), {tap.x, tap.y, tap.z});
  const std::string taps = listed_taps(launch.parameters, layout.taps.front().size(), table);
  return launch.finish("window", "direct_window_kernel",
                       text(threads, ", ", extensions_of(layout), ", ", taps),
                       flat_grid(launch.count(), threads, "a thread for each output"));
}

std::unique_ptr<const Task> pointwise_task(const Sweep& sweep, int threads, TableStore& tables) {
  std::vector<VolumeAxis> batch = batch_axes(sweep);
  if (batch.empty()) batch.emplace_back();
  std::vector<Operand> arrays = sweep.inputs;
  arrays.insert(arrays.end(), sweep.outputs.begin(), sweep.outputs.end());

  // The widest array has vectors of 16 bytes, if every row is dense and starts on one.
  int width = 16, repeated = 0;
  for (const Operand& array : arrays) width = std::min(width, 16 / size_of(array.type));
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    const Size bytes = size_of(arrays[k].type), stride = batch.front().strides[k];
    const auto misaligns = [&](const VolumeAxis& axis) { return axis.strides[k] % (bytes * width) != 0; };
    if (stride == 0 && k < sweep.inputs.size())
      repeated |= 1 << k;
    else if (stride != bytes || std::any_of(batch.begin() + 1, batch.end(), misaligns))
      width = 1;
  }
  std::vector<VolumeLaunch::Axis> axes = whole_axes(batch);
  axes.front().count = divide_up(axes.front().count, width);
  VolumeLaunch launch(sweep, axes, tables, width);
  return launch.finish("pointwise", "pointwise_kernel", text(threads, ", ", width, ", ", repeated),
                       flat_grid(launch.count(), threads, text("vectors of ", width)));
}

}  // namespace

bool fuses_windows(const Sweep& sweep, const GpuInfo& gpu) {
  const std::optional<Tile> tile = choose_tile(sweep, WindowLayout(sweep), gpu);
  return tile && tile->loads() <= most_fused_loads * static_cast<double>(tile->width * tile->height);
}

std::unique_ptr<const Task> window_task(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  if (sweep.chain.steps.front().kind == Kind::map) return pointwise_task(sweep, usual_threads(gpu), tables);
  const WindowLayout layout(sweep);
  const std::optional<Tile> tile = choose_tile(sweep, layout, gpu);
  return tile ? tiled_task(sweep, layout, *tile, tables)
              : direct_task(sweep, layout, usual_threads(gpu), tables);
}

}  // namespace bplg::detail::gpu
