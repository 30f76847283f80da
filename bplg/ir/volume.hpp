// What a back end takes for a Window, a Gather or a Serial, and for a Map as a Window of one element.
//
// Such a sweep has one step, or two Windows of one axis each: the first across the rows of its layout and the
// second along them. No array is empty. The arrays are the inputs and then the outputs.
#pragma once

#include <bplg/ir/sweep.hpp>
#include <bplg/network/volume.hpp>

#include <array>

namespace bplg::detail {

namespace cpu {
struct VolumeKernels;
}

// Coordinates are int, with room for a border on each side.
inline constexpr Size longest_volume_axis = Size{1} << 29;
inline constexpr std::size_t most_volume_arrays = 4;  // on either side

/// What a `Window` or a `Serial` reads outside its input.
struct Borders {
  std::vector<Border> modes;  ///< one for each axis, or one for all; `reflect` if empty
  double constant = 0;        ///< for `Border::constant`

  Border of(std::size_t axis) const {
    return modes.empty() ? Border::reflect : modes[modes.size() == 1 ? 0 : axis];
  }
};

struct Volume {
  std::vector<int> axes;
  Borders borders;

  // Window: output i reads the box that starts at input i − before. Taps are row-major indices into it.
  Dims extent, before;
  std::vector<Size> taps;
  bool folds = false;

  int count = 0;  // Gather

  // Serial
  int skew = 0;
  SerialShape shape;
  int state_bytes = 0;
  bool branches = false;

  const cpu::VolumeKernels* cpu = nullptr;
};

// One axis of all the arrays, or several that they all step through evenly.
struct VolumeAxis {
  int input_length = 1, length = 1;
  int extent = 1, before = 0;
  Border border = Border::nearest;
  int own = -1;  // its number among the step's axes, or −1 for the batch
  std::array<Size, 2 * most_volume_arrays> strides = {};
};

// The step's axes, in its order; and the batch, from the first output's least stride up.
std::vector<VolumeAxis> own_axes(const Sweep& sweep, std::size_t step = 0);
std::vector<VolumeAxis> batch_axes(const Sweep& sweep);

Size count_of(const std::vector<VolumeAxis>& axes);

// The arrays of a Window as rows. A row is the fastest axis, x, with any few channels that are interleaved in
// it. Of the other axes only y and z have a window, and y has the longer.
struct WindowLayout {
  struct Tap {
    int z, y, x;  // in the box
  };

  explicit WindowLayout(const Sweep& sweep);

  VolumeAxis channels, x, y, z;
  std::vector<VolumeAxis> batch;
  std::vector<std::vector<Tap>> taps;  // of each step, and then its centre

  Size row_length() const { return Size{x.length} * channels.length; }
  int row_halo() const { return (x.extent - 1) * channels.length; }
};

// A constant as a value of each of these types, eight bytes apart.
Bytes constant_as(const std::vector<ElementType>& types, double constant);

}  // namespace bplg::detail
