// A Serial takes a group of neighbouring lines, or some parts of them, through buffers. For packs the lines
// are interleaved there. With a skew, a thread takes the lines of a whole volume in turn.
#include <bplg/cpu/plan/volume.hpp>

#include <cstring>

namespace bplg::detail::cpu {
namespace {

constexpr Size group_bytes = 256 << 10;   // of a group's inputs, which then stay in the second-level cache
constexpr Size most_row_bytes = 512;      // of interleaved lines: enough for the hardware to prefetch
constexpr Size transposed_lines = 16;     // as many as a transpose takes at once
constexpr Size least_piece_length = 512;  // of the parts that a group takes together

class SerialTask final : public VolumeTask {
 public:
  SerialTask(const Sweep& sweep, Isa isa)
      : VolumeTask(sweep, isa),
        shape_(volume().shape),
        along_(own_axes(sweep).front()),
        batch_(batch_axes(sweep)),
        constant_(constant_as(step().input.arrays, volume().borders.constant)) {
    // The lines of a group are neighbours along the fastest axis that has enough of them.
    const auto fewer = [](const VolumeAxis& a, const VolumeAxis& b) {
      return std::min<Size>(a.length, transposed_lines) < std::min<Size>(b.length, transposed_lines);
    };
    if (const auto best = std::max_element(batch_.begin(), batch_.end(), fewer); best != batch_.end()) {
      across_ = *best;
      batch_.erase(best);
    }
    part_ = shape_.part == 0 ? along_.input_length : shape_.part;
    const Size wanted = std::max<Size>(least_piece_length, Size{4} * (shape_.before + shape_.after));
    piece_ = static_cast<int>(std::min<Size>(round_up(wanted, part_), along_.input_length));
    const Size rows = Size{piece_} + shape_.before + shape_.after;
    const Size output_rows = outputs_of(0, piece_).second;

    const bool interleaved = std::abs(across_.strides[0]) < std::abs(along_.strides[0]);
    const Size most = interleaved ? most_row_bytes / value_bytes(0) : transposed_lines;
    const Size fitting =
        std::max<Size>(group_bytes / (rows * step().input.bytes), interleaved ? transposed_lines : 1);
    group_ = static_cast<int>(round_up(std::min({most, fitting, Size{across_.length}}), loop_.block));

    // An odd number of cache lines, or of packs, apart, they fall in different sets.
    const auto pitch_for = [&](Size length) {
      const Size unit = volume().branches ? cache_line_bytes / value_bytes(0) : loop_.block;
      return (divide_up(volume().branches ? length : group_, unit) | 1) * unit;
    };
    pitch_ = pitch_for(rows);
    output_pitch_ = pitch_for(output_rows);
    for (std::size_t k = 0; k < arrays(); ++k) {
      const Size elements = k < inputs() ? pitch_ * (volume().branches ? group_ : rows)
                                         : output_pitch_ * (volume().branches ? group_ : output_rows);
      buffers_[k] =
          shape_.updates && k >= inputs() ? buffers_[k - inputs()] : reserve(elements * value_bytes(k));
    }
    states_ = reserve(Size{shape_.states} * volume().state_bytes * loop_.block);
    finish(4 * divide_up(along_.input_length, along_.length),
           text("groups of ", group_, " lines, ", volume().branches ? "one at a time" : "in packs"));
  }

  void run(std::byte* const* slots, const Run& run) const override {
    const std::byte* const op = step().object_in(slots);
    const Size pieces = divide_up(along_.input_length, piece_), groups = divide_up(across_.length, group_);
    memory_.for_ranges(slots, run, groups * pieces * count_of(batch_),
                       [&](Size begin, Size end, std::byte* memory) {
                         for (Size unit = begin; unit < end; ++unit) {
                           run_group(op, addresses(slots, batch_, unit / groups / pieces),
                                     static_cast<int>(unit / pieces % groups) * group_,
                                     static_cast<int>(unit % pieces) * piece_, memory);
                         }
                       });
  }

 private:
  // The first output of these inputs, and the number of outputs.
  std::pair<int, int> outputs_of(int first, int count) const {
    if (shape_.part == 0) return {0, along_.length};
    if (!shape_.reduces) return {first, count};
    return {first / part_, static_cast<int>(divide_up(count, part_))};
  }

  void run_group(const std::byte* op, const Addresses& starts, int line, int first, std::byte* memory) const {
    VolumeCall call;
    call.op = op;
    call.length[0] = along_.input_length;
    call.first = first;
    call.count = std::min(piece_, along_.input_length - first);
    call.lines = std::min(group_, across_.length - line);
    call.part = part_;
    call.origin = first - shape_.before;
    call.pitch = pitch_;
    call.output_pitch = output_pitch_;
    call.states = memory + states_;
    const auto [first_output, outputs] = outputs_of(first, call.count);
    call.output_origin = first_output;

    const auto array = [&](std::size_t k) {
      return Plane{starts[k], along_.strides[k], across_.strides[k]}.moved(0, line);
    };
    const auto buffer = [&](std::size_t k) {
      const Size bytes = value_bytes(k), pitch = (k < inputs() ? pitch_ : output_pitch_) * bytes;
      return volume().branches ? Plane{memory + buffers_[k], bytes, pitch}
                               : Plane{memory + buffers_[k], pitch, bytes};
    };
    // Spare lanes then compute on zeros, and index no table with what was there before.
    if (call.lines % loop_.block != 0) std::memset(memory, 0, states_);
    const int end = first + call.count + shape_.after;
    for (std::size_t k = 0; k < inputs(); ++k) {
      call.in[k] = memory + buffers_[k];
      for (int i = call.origin, rows = 0; i < end; i += rows) {
        const int source = border_index(i, along_.input_length, along_.border);
        rows = i >= 0 && source == i ? std::min(end, along_.input_length) - i : 1;
        const Plane to = buffer(k).moved(i - call.origin);
        if (source < 0) {
          fill_line(&constant_[8 * k], value_bytes(k), to.data, to.tile, call.lines);
        } else {
          conversions_[k].plane(array(k).moved(source), to, rows, call.lines);
        }
      }
    }
    for (std::size_t k = inputs(); k < arrays(); ++k) call.out[k - inputs()] = memory + buffers_[k];
    loop_.run(&call);
    for (std::size_t k = inputs(); k < arrays(); ++k)
      conversions_[k].plane(buffer(k), array(k).moved(first_output), outputs, call.lines);
  }

  const SerialShape shape_;
  const VolumeAxis along_;
  VolumeAxis across_;
  std::vector<VolumeAxis> batch_;
  const Bytes constant_;
  int part_ = 0, piece_ = 0, group_ = 0;
  Size pitch_ = 0, output_pitch_ = 0, buffers_[2 * most_volume_arrays] = {}, states_ = 0;
};

class SkewedTask final : public VolumeTask {
 public:
  SkewedTask(const Sweep& sweep, Isa isa)
      : VolumeTask(sweep, isa),
        lines_(own_axes(sweep).front()),
        along_(own_axes(sweep).back()),
        batch_(batch_axes(sweep)) {
    for (std::size_t k = 0; k < arrays(); ++k) buffers_[k] = reserve(along_.length * value_bytes(k));
    states_ = reserve(state_bytes());
    finish(8, "a line at a time");
  }

  void run(std::byte* const* slots, const Run& run) const override {
    const std::byte* const op = step().object_in(slots);
    memory_.for_ranges(slots, run, count_of(batch_), [&](Size begin, Size end, std::byte* memory) {
      for (Size problem = begin; problem < end; ++problem)
        run_volume(op, addresses(slots, batch_, problem), memory);
    });
  }

 private:
  // Two lines, with zeros before, between and after them.
  Size state_bytes() const {
    return (Size{2} * along_.length + Size{3} * volume().skew) * volume().state_bytes;
  }

  void run_volume(const std::byte* op, const Addresses& starts, std::byte* memory) const {
    VolumeCall call;
    call.op = op;
    call.count = along_.length;
    call.states = memory + states_;
    call.origin = volume().skew;
    call.output_origin = along_.length + 2 * volume().skew;
    std::memset(call.states, 0, state_bytes());
    for (std::size_t k = 0; k < inputs(); ++k) call.in[k] = memory + buffers_[k];
    for (std::size_t k = inputs(); k < arrays(); ++k) call.out[k - inputs()] = memory + buffers_[k];
    for (int line = 0; line < lines_.length; ++line, std::swap(call.origin, call.output_origin)) {
      const auto row = [&](std::size_t k) { return starts[k] + line * lines_.strides[k]; };
      for (std::size_t k = 0; k < inputs(); ++k)
        conversions_[k].line(row(k), along_.strides[k], memory + buffers_[k], value_bytes(k), along_.length);
      loop_.run(&call);
      for (std::size_t k = inputs(); k < arrays(); ++k)
        conversions_[k].line(memory + buffers_[k], value_bytes(k), row(k), along_.strides[k], along_.length);
    }
  }

  const VolumeAxis lines_, along_;
  const std::vector<VolumeAxis> batch_;
  Size buffers_[2 * most_volume_arrays] = {}, states_ = 0;
};

}  // namespace

std::unique_ptr<const Task> serial_task(const Sweep& sweep, Isa isa) {
  if (sweep.chain.steps.front().volume->skew != 0) return std::make_unique<SkewedTask>(sweep, isa);
  return std::make_unique<SerialTask>(sweep, isa);
}

}  // namespace bplg::detail::cpu
