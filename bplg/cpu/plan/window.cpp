// A Window walks down a strip of columns. The rows that it reads wait in a ring, converted and with their
// borders, so each is loaded once. Of two fused Windows, the first writes one row for the second to read.
#include <bplg/cpu/plan/volume.hpp>

#include <cstring>

namespace bplg::detail::cpu {
namespace {

// A strip has about this many bytes in its ring, which then stays in the second-level cache; but not so few
// in a row that the hardware could not prefetch it.
constexpr Size ring_bytes = 192 << 10;
constexpr Size least_row_bytes = 2 << 10;
constexpr Size most_row_bytes = 8 << 10;

// Places outside a row that take evenly spaced columns of it, or with a column of −1 the constant.
struct BorderRun {
  int first, count, column, step;
};

std::vector<BorderRun> border_runs(const VolumeAxis& x) {
  std::vector<BorderRun> runs;
  const auto add = [&](int place) {
    const int column = border_index(place, x.input_length, x.border);
    if (!runs.empty() && runs.back().first + runs.back().count == place) {
      BorderRun& run = runs.back();
      if (run.count == 1) run.step = column - run.column;
      if (column == run.column + run.count * run.step) return void(++run.count);
    }
    runs.push_back({place, 1, column, 0});
  };
  for (int place = -x.before; place < 0; ++place) add(place);
  for (int place = x.input_length; place < x.length + x.extent - 1 - x.before; ++place) add(place);
  return runs;
}

class WindowTask final : public VolumeTask {
 public:
  WindowTask(const Sweep& sweep, Isa isa)
      : VolumeTask(sweep, isa),
        layout_(sweep),
        runs_(border_runs(layout_.x)),
        fused_(sweep.chain.steps.size() == 2),
        last_loop_(fused_ ? volume(1).cpu->loop_for(isa) : loop_),
        constant_(constant_as(step().input.arrays, volume().borders.constant)) {
    const WindowLayout& l = layout_;
    Size element_bytes = 0;
    for (std::size_t k = 0; k < inputs(); ++k) element_bytes += value_bytes(k);
    const Size ring_rows = Size{l.y.extent} * l.z.extent;
    const Size row_bytes = std::clamp(ring_bytes / ring_rows, least_row_bytes, most_row_bytes);
    const Size widest = std::max<Size>(row_bytes / element_bytes / l.channels.length, l.x.extent);
    strips_ = divide_up(l.x.length, widest);
    strip_ = static_cast<int>(divide_up(l.x.length, strips_));
    strips_ = divide_up(l.x.length, strip_);

    // An odd number of cache lines apart, the rows fall in different sets.
    const Size elements = Size{strip_} * l.channels.length;
    const Size line = cache_line_bytes / value_bytes(0);
    pitch_ =
        (divide_up(std::max<Size>(elements, std::max(loop_.block, last_loop_.block)) + l.row_halo(), line) |
         1) *
        line;
    for (std::size_t k = 0; k < arrays(); ++k)
      buffers_[k] = reserve((k < inputs() ? ring_rows : 1) * pitch_ * value_bytes(k));
    for (const WindowLayout::Tap& tap : l.taps.front())
      taps_.push_back(ring_place(tap.z, tap.y) + Size{tap.x} * l.channels.length);
    between_ = reserve(fused_ ? pitch_ * step().output.bytes : 0);
    if (fused_) {
      second_constant_ = constant_as(step(1).input.arrays, volume(1).borders.constant);
      for (const WindowLayout::Tap& tap : l.taps.back())
        second_taps_.push_back(Size{tap.x} * l.channels.length);
    }
    finish(static_cast<Size>(volume().taps.size()) / 8, text("rows in strips of ", elements));
  }

  void run(std::byte* const* slots, const Run& run) const override {
    const Size rows = layout_.y.length;
    const Size units = rows * strips_ * layout_.z.length * count_of(layout_.batch);
    memory_.for_ranges(slots, run, units, [&](Size begin, Size end, std::byte* memory) {
      for (Size walk = begin / rows; walk * rows < end; ++walk) {
        const Size plane = walk / strips_;
        const int x = static_cast<int>(walk % strips_) * strip_;
        const Strip strip{addresses(slots, layout_.batch, plane / layout_.z.length), memory,
                          static_cast<int>(plane % layout_.z.length), x,
                          std::min(strip_, layout_.x.length - x)};
        walk_down(slots, strip, static_cast<int>(std::max<Size>(begin - walk * rows, 0)),
                  static_cast<int>(std::min(end - walk * rows, rows)));
      }
    });
  }

 private:
  struct Strip {
    Addresses arrays;
    std::byte* memory;
    int z, x, width;
  };

  // Between `pixels` of array k, which are `step` apart, and as many in a buffer.
  void convert(std::size_t k, std::byte* array, std::byte* buffer, Size pixels, int step = 1) const {
    const Size channels = layout_.channels.length, bytes = value_bytes(k);
    const Size across = layout_.channels.strides[k], along = layout_.x.strides[k] * step;
    const auto move = [&](std::byte* outer, Size stride, std::byte* inner, Size inner_stride, Size count) {
      if (k < inputs())
        conversions_[k].line(outer, stride, inner, inner_stride, count);
      else
        conversions_[k].line(inner, inner_stride, outer, stride, count);
    };
    if (channels == 1) return move(array, along, buffer, bytes, pixels);
    if (along == across * channels || pixels == 1)
      return move(array, across, buffer, bytes, pixels * channels);
    for (Size c = 0; c < channels; ++c)
      move(array + c * across, along, buffer + c * bytes, channels * bytes, pixels);
  }

  // Whether a loop can use the array in place of a buffer.
  bool is_direct(std::size_t k, int count) const {
    const Size channels = layout_.channels.length, bytes = value_bytes(k);
    return conversions_[k].keeps_bits() && count >= last_loop_.block &&
           layout_.x.strides[k] == channels * bytes &&
           (channels == 1 || layout_.channels.strides[k] == bytes);
  }

  // Calls f with the part of each run that the strip reads. Its places are then those of a buffer's row.
  template <class F>
  void each_outside(const Strip& strip, const F& f) const {
    const int first = strip.x - layout_.x.before, last = first + strip.width + layout_.x.extent - 1;
    for (const BorderRun& run : runs_) {
      const int begin = std::max(run.first, first), end = std::min(run.first + run.count, last);
      if (begin < end)
        f(BorderRun{begin - first, end - begin, run.column + (begin - run.first) * run.step, run.step});
    }
  }

  // Row `row` of the box's plane `plane`, for output row 0.
  void load_row(const Strip& strip, int plane, int row) const {
    const WindowLayout& l = layout_;
    const int z = border_index(strip.z - l.z.before + plane, l.z.input_length, l.z.border);
    const int y = border_index(row - l.y.before, l.y.input_length, l.y.border);
    const int first = strip.x - l.x.before, pixels = strip.width + l.x.extent - 1;
    const int begin = std::max(first, 0), end = std::min(first + pixels, l.x.input_length);
    for (std::size_t k = 0; k < inputs(); ++k) {
      const Size bytes = value_bytes(k), pixel_bytes = l.channels.length * bytes;
      std::byte* const to = strip.memory + buffers_[k] + ring_place(plane, row % l.y.extent) * bytes;
      const auto fill = [&](Size i, Size count) {
        fill_line(&constant_[8 * k], bytes, to + i * pixel_bytes, bytes, count * l.channels.length);
      };
      if (y < 0 || z < 0) {
        fill(0, pixels);
        continue;
      }
      std::byte* const from = strip.arrays[k] + z * l.z.strides[k] + y * l.y.strides[k];
      if (begin < end)
        convert(k, from + begin * l.x.strides[k], to + (begin - first) * pixel_bytes, end - begin);
      each_outside(strip, [&](const BorderRun& run) {
        if (run.column < 0) return fill(run.first, run.count);
        convert(k, from + run.column * l.x.strides[k], to + run.first * pixel_bytes, run.count, run.step);
      });
    }
  }

  Size ring_place(int plane, int slot) const { return (Size{slot} * layout_.z.extent + plane) * pitch_; }

  void place(VolumeCall& call, const VolumeAxis& axis, int index) const {
    if (axis.own < 0) return;
    call.index[axis.own] = index;
    call.length[axis.own] = axis.length;
  }

  void walk_down(std::byte* const* slots, const Strip& strip, int begin, int end) const {
    const WindowLayout& l = layout_;
    const int channels = l.channels.length, count = strip.width * channels;
    // Spare lanes then compute on zeros, and index no table with what was there before.
    if (count < std::max(loop_.block, last_loop_.block)) std::memset(strip.memory, 0, between_);

    VolumeCall first, second;
    VolumeCall& last = fused_ ? second : first;
    place(last, l.x, 0);
    last.row_axis = l.x.own;
    place(last, l.channels, 0);
    last.channel_axis = l.channels.own;
    last.channels = channels;
    last.first = strip.x * channels;
    last.count = count;
    first.op = step().object_in(slots);
    first.taps = taps_.data();
    first.steps = static_cast<int>(taps_.size()) - 1;
    first.ring = ring_place(0, l.y.extent);
    place(first, l.z, strip.z);
    for (std::size_t k = 0; k < inputs(); ++k) first.in[k] = strip.memory + buffers_[k];
    if (fused_) {
      first.count = count + l.row_halo();
      second.in[0] = first.out[0] = strip.memory + between_;
      second.op = step(1).object_in(slots);
      second.taps = second_taps_.data();
      second.steps = static_cast<int>(second_taps_.size()) - 1;
    }

    for (int y = begin; y < end; ++y) {
      for (int plane = 0; plane < l.z.extent; ++plane) {
        for (int row = y == begin ? y : y + l.y.extent - 1; row < y + l.y.extent; ++row)
          load_row(strip, plane, row);
      }
      first.turn = ring_place(0, y % l.y.extent);
      const auto row_of = [&](std::size_t k) {
        return strip.arrays[k] + strip.z * l.z.strides[k] + y * l.y.strides[k] + strip.x * l.x.strides[k];
      };
      for (std::size_t k = inputs(); k < arrays(); ++k)
        last.out[k - inputs()] = is_direct(k, count) ? row_of(k) : strip.memory + buffers_[k];
      place(first, l.y, y);
      // An address past the end does no harm.
      const auto upcoming = [&](std::size_t k, Size rows) {
        const Size stride = channels == 1 ? l.x.strides[k] : l.channels.strides[k];
        const Size offset = strip.z * l.z.strides[k] + (y + rows) * l.y.strides[k] + strip.x * l.x.strides[k];
        return VolumeCall::Upcoming{reinterpret_cast<std::uintptr_t>(strip.arrays[k]) + offset,
                                    static_cast<std::uintptr_t>(stride)};
      };
      first.upcoming[0] = upcoming(0, l.y.extent - l.y.before);
      first.upcoming[1] = upcoming(inputs(), 1);
      loop_.run(&first);
      if (fused_) {
        const Size bytes = step().output.bytes;
        if (l.x.border == Border::constant) {
          each_outside(strip, [&](const BorderRun& run) {
            fill_line(second_constant_.data(), bytes, first.out[0] + Size{run.first} * channels * bytes,
                      bytes, Size{run.count} * channels);
          });
        }
        last_loop_.run(&second);
      }
      for (std::size_t k = inputs(); k < arrays(); ++k) {
        if (!is_direct(k, count)) convert(k, row_of(k), strip.memory + buffers_[k], strip.width);
      }
    }
  }

  const WindowLayout layout_;
  const std::vector<BorderRun> runs_;
  const bool fused_;
  const VolumeLoop last_loop_;
  Bytes constant_, second_constant_;
  std::vector<Size> taps_, second_taps_;
  int strip_ = 0;  // in pixels
  Size strips_ = 0, pitch_ = 0;
  // In a thread's memory: a ring for each input and a row for each output; then a row between two steps.
  Size buffers_[2 * most_volume_arrays] = {}, between_ = 0;
};

}  // namespace

std::unique_ptr<const Task> window_task(const Sweep& sweep, Isa isa) {
  return std::make_unique<WindowTask>(sweep, isa);
}

}  // namespace bplg::detail::cpu
