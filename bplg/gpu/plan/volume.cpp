#include <bplg/core/view.hpp>
#include <bplg/gpu/plan/volume.hpp>
#include <bplg/runtime/headers.hpp>

#include <algorithm>
#include <limits>

namespace bplg::detail::gpu {
namespace {

// A walk waits for each of its loads, so few lines are spread over as many multiprocessors as they can be.
constexpr int serial_threads = 64;

std::string types_of(const std::vector<Operand>& arrays) {
  std::string list;
  for (const Operand& array : arrays) list += text(list.empty() ? "" : ", ", facts(array.type).spelling);
  return "bplg::detail::List<" + list + '>';
}

std::unique_ptr<const Task> gather_task(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  std::vector<VolumeAxis> axes = own_axes(sweep);
  std::reverse(axes.begin(), axes.end());
  for (const VolumeAxis& axis : batch_axes(sweep)) axes.push_back(axis);
  VolumeLaunch launch(sweep, whole_axes(axes), tables);
  const int steps = launch.parameters.add(sweep.chain.steps.front().volume->count);
  const int threads = usual_threads(gpu) / 2;  // an output is long work, so small blocks balance it better
  return launch.finish("gather", "gather_kernel", text(threads, ", ", steps),
                       flat_grid(launch.count(), threads, "a thread for each output"));
}

std::unique_ptr<const Task> serial_task(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  const Volume& volume = *sweep.chain.steps.front().volume;
  const SerialShape& shape = volume.shape;
  const VolumeAxis along = own_axes(sweep).front();
  const int part = shape.part == 0 ? along.input_length : shape.part;

  // Neighbouring threads take what is nearest in memory: lines, or the parts of one.
  std::vector<VolumeLaunch::Axis> axes = whole_axes(batch_axes(sweep));
  const auto is_further = [&](const VolumeLaunch::Axis& each) {
    return std::abs(each.axis.strides[0]) > std::abs(along.strides[0]) * part;
  };
  const auto place = std::find_if(axes.begin(), axes.end(), is_further) - axes.begin();
  axes.insert(axes.begin() + place, {along, divide_up(along.input_length, part)});

  VolumeLaunch launch(sweep, axes, tables);
  const int word = launch.add_workspace(launch.count() * shape.states * volume.state_bytes);
  launch.parameters.add(part);
  const auto is_written = [&](const Operand& in) {
    return std::any_of(sweep.outputs.begin(), sweep.outputs.end(),
                       [&](const Operand& out) { return in.slot == out.slot && in.offset == out.offset; });
  };
  const bool unchanging = std::none_of(sweep.inputs.begin(), sweep.inputs.end(), is_written);
  const std::string ends =
      shape.before + shape.after == 0 ? "void" : extension_of(along, shape.before, shape.after);
  const int threads = std::min(serial_threads, gpu.max_threads_per_block);
  return launch.finish(
      "serial", "serial_kernel",
      text(std::boolalpha, threads, ", ", word, ", ", place, ", ", ends, ", ", unchanging),
      flat_grid(launch.count(), threads,
                shape.part == 0 ? "a thread for each line" : text("a thread for each part of ", part)));
}

std::unique_ptr<const Task> skewed_task(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  const std::vector<VolumeAxis> own = own_axes(sweep);
  std::vector<VolumeLaunch::Axis> axes = {{own[1], 1}, {own[0], 1}};
  for (const VolumeLaunch::Axis& axis : whole_axes(batch_axes(sweep))) axes.push_back(axis);
  VolumeLaunch launch(sweep, axes, tables);
  const Size state_bytes = sweep.chain.steps.front().volume->state_bytes;
  const int word = launch.add_workspace(launch.count() * own[1].length * state_bytes);
  const int threads = usual_threads(gpu);
  PassInfo info = flat_grid(launch.count() * threads, threads, "a wavefront in a block for each volume");
  info.shared_bytes = 2 * state_bytes * threads;
  return launch.finish("serial", "skewed_kernel", text(threads, ", ", word), info);
}

}  // namespace

Tasks lower_volume(const Sweep& sweep, const GpuInfo& gpu, TableStore& tables) {
  const Step& step = sweep.chain.steps.front();
  const auto lower = step.kind == Kind::gather   ? gather_task
                     : step.kind != Kind::serial ? window_task
                     : step.volume->skew == 0    ? serial_task
                                                 : skewed_task;
  Tasks tasks;
  tasks.push_back(lower(sweep, gpu, tables));
  return tasks;
}

VolumeLaunch::VolumeLaunch(const Sweep& sweep, const std::vector<Axis>& axes, TableStore& tables, int vector)
    : parameters(tables), sweep_(sweep), tables_(tables) {
  unsigned long long counted = 0;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    count_ *= axes[a].count;
    if (axes[a].count > 1) counted |= 1ULL << a;
  }
  constexpr Size most_small = std::numeric_limits<int>::max();
  bool is_small = count_ < most_small;
  parameters.add(count_);
  for (const Axis& each : axes) {
    for (const Size number : {each.count, Size{each.axis.length}, Size{each.axis.input_length}})
      parameters.add(number);
  }
  std::size_t k = 0;
  for (const std::vector<Operand>* side : {&sweep.inputs, &sweep.outputs}) {
    for (const Operand& array : *side) {
      const int bytes = size_of(array.type);
      const Reach reach = reach_of(array.shape, array.strides);
      is_small = is_small && reach.highest - reach.lowest < most_small;
      parameters.add_address(array.slot, array.offset, bytes,
                             axes.front().axis.strides[k] == 0 ? bytes : std::min(bytes * vector, 16));
      for (const Axis& each : axes) parameters.add(each.axis.strides[k]);
      ++k;
    }
  }
  const Step& step = sweep.chain.steps.front();
  parameters.add_bytes(constant_as(step.input.arrays, step.volume->borders.constant));
  parameters.add_operator(step);

  // Of two Windows, each has its axis from the kernel.
  std::string own;
  for (std::size_t i = 0; sweep.chain.steps.size() == 1 && i < step.volume->axes.size(); ++i) {
    const auto is_it = [&](const Axis& each) { return each.axis.own == static_cast<int>(i); };
    own += text(i == 0 ? "" : ", ", std::find_if(axes.begin(), axes.end(), is_it) - axes.begin());
  }
  frame_ = text("bplg::detail::gpu::VolumeFrame<", step.spelling, ", ", step.input.spelling, ", ",
                axes.size(), ", ", counted, is_small ? ", true" : ", false", ", bplg::detail::Indices<", own,
                ">, ", types_of(sweep.inputs), ", ", types_of(sweep.outputs), '>');
}

int VolumeLaunch::add_workspace(Size bytes) {
  // A kernel with no states is given an address that it does not use.
  const Operand& out = sweep_.outputs.front();
  if (bytes == 0) return parameters.add_address(out.slot, out.offset, 1, 1);
  workspace_end_ = sweep_.scratch_offset + bytes;
  return parameters.add_address(workspace_slot, sweep_.scratch_offset, 1, 1);
}

std::unique_ptr<const Task> VolumeLaunch::finish(const char* header, const char* kernel,
                                                 const std::string& arguments, PassInfo info) {
  KernelSource source{
      {}, text("bplg::detail::gpu::", kernel, '<', parameters.size(), ", ", frame_, ", ", arguments, '>')};
  for (const Step& step : sweep_.chain.steps) {
    for (std::string& name : headers_for(step.spelling)) source.headers.push_back(std::move(name));
    info.steps += text(info.steps.empty() ? "" : ", ", step.name);
  }
  source.headers.push_back(text("bplg/gpu/kernels/", header, ".hpp"));
  set_source(info, sweep_.chain.steps.front().policy);
  info.problems_per_block = 1;
  auto loaded = tables_.load(source, parameters.shape(info.threads, info.shared_bytes));
  return std::make_unique<Launch>(std::move(loaded), std::move(parameters), std::move(info), workspace_end_);
}

int usual_threads(const GpuInfo& gpu) {
  int threads = 256;
  while (threads > std::max(gpu.max_threads_per_block, 2)) threads /= 2;
  return threads;
}

PassInfo flat_grid(Size count, int threads, std::string schedule) {
  PassInfo info;
  info.schedule = std::move(schedule);
  info.threads = threads;
  info.items_per_thread = 1;
  info.blocks = divide_up(count, threads);
  return info;
}

std::vector<VolumeLaunch::Axis> whole_axes(const std::vector<VolumeAxis>& axes) {
  std::vector<VolumeLaunch::Axis> result;
  result.reserve(axes.size());
  for (const VolumeAxis& axis : axes) result.push_back({axis, axis.length});
  return result;
}

std::string extension_of(const VolumeAxis& axis, int before, int after) {
  const bool far = std::max(before, after) >= axis.input_length;
  return text(std::boolalpha, "bplg::detail::gpu::Extension<static_cast<bplg::Border>(",
              static_cast<int>(axis.border), "), ", before, ", ", far, '>');
}

}  // namespace bplg::detail::gpu
