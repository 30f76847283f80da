#include <bplg/cpu/plan/volume.hpp>

#include <cstring>

namespace bplg::detail::cpu {

Tasks lower_volume(const Sweep& sweep, Isa isa) {
  for (const Step& step : sweep.chain.steps) {
    if (step.volume->cpu == nullptr)
      fail<DeviceError>("nvcc cannot compile ", step.name, " for the CPU; plan it in a .cpp file");
  }
  const Kind kind = sweep.chain.steps.front().kind;
  Tasks tasks;
  tasks.push_back((kind == Kind::gather   ? gather_task
                   : kind == Kind::serial ? serial_task
                                          : window_task)(sweep, volume_isa(isa)));
  return tasks;
}

VolumeTask::VolumeTask(const Sweep& sweep, Isa isa)
    : sweep_(sweep), isa_(isa), loop_(volume().cpu->loop_for(isa)) {
  for (std::size_t i = 0; i < sweep.inputs.size(); ++i)
    conversions_.emplace_back(isa, sweep.inputs[i].type, step().input.arrays[i]);
  for (std::size_t i = 0; i < sweep.outputs.size(); ++i)
    conversions_.emplace_back(isa, sweep.chain.steps.back().output.arrays[i], sweep.outputs[i].type);
}

void VolumeTask::finish(Size cost, std::string schedule, Size workspace_used) {
  constexpr Size ample_cost = 1 << 10;  // with which the product cannot overflow
  const Size bytes = checked_count(sweep_.outputs.front().shape) * value_bytes(0);
  memory_ = TaskMemory(reserved_, bytes * std::clamp<Size>(cost, 1, ample_cost),
                       sweep_.scratch_offset + workspace_used);
  schedule_ = std::move(schedule);
}

std::vector<PassInfo> VolumeTask::passes() const {
  PassInfo info{step().name, {}, step().policy.source, text(name_of(isa_), ", ", schedule_)};
  if (sweep_.chain.steps.size() == 2) info.steps += ", " + step(1).name;
  info.vector_bytes = register_bytes(isa_);
  return {info};
}

std::size_t VolumeTask::table_bytes() const {
  std::size_t bytes = 0;
  for (const Step& each : sweep_.chain.steps) bytes += each.table_bytes();
  return bytes;
}

VolumeTask::Addresses VolumeTask::addresses(std::byte* const* slots, const std::vector<VolumeAxis>& axes,
                                            Size index) const {
  Addresses result = {};
  for (std::size_t k = 0; k < arrays(); ++k) {
    const Operand& array = k < inputs() ? sweep_.inputs[k] : sweep_.outputs[k - inputs()];
    result[k] = slots[array.slot] + array.offset;
  }
  for (const VolumeAxis& axis : axes) {
    for (std::size_t k = 0; k < arrays(); ++k) result[k] += index % axis.length * axis.strides[k];
    index /= axis.length;
  }
  return result;
}

void fill_line(const std::byte* value, Size bytes, std::byte* to, Size stride, Size count) {
  if (stride != bytes) {
    for (Size i = 0; i < count; ++i) std::memcpy(to + i * stride, value, bytes);
  } else if (count > 0) {
    std::memcpy(to, value, bytes);
    for (Size done = 1; done < count; done *= 2)
      std::memcpy(to + done * bytes, to, std::min(done, count - done) * bytes);
  }
}

}  // namespace bplg::detail::cpu
