// A Gather copies one volume into the workspace, with zeros round it so that its loop checks no bounds.
// Threads then share the rows of the output.
#include <bplg/cpu/plan/volume.hpp>

#include <cstring>
#include <limits>

namespace bplg::detail::cpu {
namespace {

// A call takes about this many steps of a piece of a row. The next takes that piece of the next row, which
// most likely reads nearly the same elements, so these should stay in cache.
constexpr int call_steps = 16 << 10;
constexpr int longest_piece = 1024;

class GatherTask final : public VolumeTask {
 public:
  GatherTask(const Sweep& sweep, Isa isa)
      : VolumeTask(sweep, isa), axes_(own_axes(sweep)), batch_(batch_axes(sweep)) {
    Size padded = 1;
    for (std::size_t a = axes_.size(); a-- > 0;) {
      call_.length[a] = axes_[a].length;
      call_.input_length[a] = axes_[a].input_length;
      call_.input_pitch[a] = static_cast<int>(padded);
      origin_ += padded * value_bytes(0);
      padded *= axes_[a].input_length + 3;
      if (padded > std::numeric_limits<int>::max())
        fail(step().name, " reads volumes of under 2^31 elements, but the input has shape ",
             sweep.inputs.front().shape);
    }
    call_.row_axis = static_cast<int>(axes_.size()) - 1;
    call_.steps = volume().count;
    piece_ = static_cast<int>(
        round_up(std::clamp(call_steps / std::max(call_.steps, 1), 1, longest_piece), loop_.block));
    copy_bytes_ = round_up(padded * value_bytes(0), cache_line_bytes);
    for (std::size_t k = 1; k < arrays(); ++k) buffers_[k] = reserve(piece_ * value_bytes(k));
    finish(volume().count, "from a copy with a border", copy_bytes_);
  }

  std::size_t workspace_bytes() const override {
    return std::max<std::size_t>(sweep_.scratch_offset + copy_bytes_, VolumeTask::workspace_bytes());
  }

  void run(std::byte* const* slots, const Run& run) const override {
    std::byte* const copy = slots[workspace_slot] + sweep_.scratch_offset;
    std::memset(copy, 0, copy_bytes_);
    VolumeCall call = call_;
    call.op = step().object_in(slots);
    call.in[0] = copy + origin_;
    const Size pieces = divide_up(axes_.back().length, piece_), rows = count_of(axes_) / axes_.back().length;
    for (Size problem = 0; problem < count_of(batch_); ++problem) {
      const Addresses arrays = addresses(slots, batch_, problem);
      load(0, arrays[0], copy + origin_);
      memory_.for_ranges(slots, run, rows * pieces, [&](Size begin, Size end, std::byte* memory) {
        for (Size unit = begin; unit < end; ++unit)
          run_piece(call, arrays, unit % rows, static_cast<int>(unit / rows), memory);
      });
    }
  }

 private:
  void load(std::size_t axis, const std::byte* from, std::byte* to) const {
    const VolumeAxis& along = axes_[axis];
    const Size pitch = call_.input_pitch[axis] * value_bytes(0);
    if (axis + 1 == axes_.size())
      return conversions_[0].line(from, along.strides[0], to, pitch, along.input_length);
    for (int i = 0; i < along.input_length; ++i) load(axis + 1, from + i * along.strides[0], to + i * pitch);
  }

  void run_piece(VolumeCall call, Addresses to, Size row, int piece, std::byte* memory) const {
    call.first = piece * piece_;
    call.count = std::min(piece_, axes_.back().length - call.first);
    for (std::size_t a = axes_.size() - 1; a-- > 0; row /= axes_[a].length) {
      call.index[a] = static_cast<int>(row % axes_[a].length);
      for (std::size_t k = 1; k < arrays(); ++k) to[k] += call.index[a] * axes_[a].strides[k];
    }
    for (std::size_t k = 1; k < arrays(); ++k) call.out[k - 1] = memory + buffers_[k];
    loop_.run(&call);
    for (std::size_t k = 1; k < arrays(); ++k) {
      const Size stride = axes_.back().strides[k];
      conversions_[k].line(call.out[k - 1], value_bytes(k), to[k] + call.first * stride, stride, call.count);
    }
  }

  const std::vector<VolumeAxis> axes_, batch_;
  VolumeCall call_;
  int piece_ = 0;
  Size origin_ = 0, copy_bytes_ = 0, buffers_[1 + most_volume_arrays] = {};
};

}  // namespace

std::unique_ptr<const Task> gather_task(const Sweep& sweep, Isa isa) {
  return std::make_unique<GatherTask>(sweep, isa);
}

}  // namespace bplg::detail::cpu
