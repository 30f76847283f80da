#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/convolve/extents.hpp>

namespace bplg {
namespace detail {
namespace {

// An input's shape at the output's rank. `axes` are the convolved ones.
Dims with_rank(const Dims& shape, int rank, const std::vector<int>& axes) {
  const bool lies_along = shape.size() == static_cast<int>(axes.size());
  Dims result;
  for (int axis = 0, own = 0; axis < rank; ++axis) {
    const bool convolved = std::find(axes.begin(), axes.end(), axis) != axes.end();
    const bool has_it = lies_along ? convolved : axis >= rank - shape.size();
    if (convolved && !has_it && checked_count(shape) != 1) {
      fail("it is ambiguous where an input of shape ", shape, " lies among ", rank, " axes; give it all ",
           rank, ", or the ", axes.size(), " to convolve");
    }
    result.push_back(has_it ? shape[own++] : 1);
  }
  return result;
}

Extent extent_of(int axis, Size n, Size m, ConvolveMode mode) {
  const auto linear = [&](Size first, Size count) {
    return Extent{axis, n, m, first, count, std::max(first + count, n + m - 1 - first)};
  };
  switch (mode) {
    case ConvolveMode::full:
      return linear(0, n + m - 1);
    case ConvolveMode::same:
      return linear((m - 1) / 2, n);
    case ConvolveMode::valid:
      return linear(std::min(n, m) - 1, std::abs(n - m) + 1);
    case ConvolveMode::circular:
      return {axis, n, m, 0, std::max(n, m), std::max(n, m)};
    case ConvolveMode::causal:
      return linear(0, n);
  }
  fail("the mode must be full, same, valid, circular or causal, but is ", static_cast<int>(mode));
}

}  // namespace

Extents extents_of(const Dims& a, const Dims& b, const ConvolveOptions& options) {
  checked_count(a);
  checked_count(b);
  const int rank = std::max(a.size(), b.size());
  const std::vector<int> axes = rank == 0 ? std::vector<int>() : resolve_axes(options, rank);
  Extents extents{with_rank(a, rank, axes), with_rank(b, rank, axes), {}, {}, options.mode};
  extents.output = extents.signal;
  bool a_is_longer = false;
  bool b_is_longer = false;
  for (const int axis : axes) {
    const Extent extent = extent_of(axis, extents.signal[axis], extents.filter[axis], options.mode);
    const Size shorter = std::min(extent.signal, extent.filter);
    extents.output[axis] = shorter == 0 ? 0 : extent.count;
    if (shorter <= 1) continue;
    extents.along.push_back(extent);
    a_is_longer = a_is_longer || extent.signal > extent.filter;
    b_is_longer = b_is_longer || extent.filter > extent.signal;
  }
  if (options.mode == ConvolveMode::valid && a_is_longer && b_is_longer) {
    fail("in valid mode, one input must be at least as long as the other along every convolved axis, but ",
         "their shapes are ", a, " and ", b);
  }
  for (int axis = 0; axis < rank; ++axis) {
    const Size n = extents.signal[axis];
    const Size m = extents.filter[axis];
    if (std::find(axes.begin(), axes.end(), axis) != axes.end() || m == n || m == 1) continue;
    if (n != 1)
      fail("the shapes ", a, " and ", b, " do not broadcast along axis ", axis, ", which is not convolved");
    extents.output[axis] = m;
  }
  return extents;
}

Operand aligned(const Operand& input, const Dims& shape, const Extents& extents) {
  Operand result{input.slot, input.offset, input.type, shape, shape};
  // The two shapes differ only by axes of length 1.
  for (int axis = 0, own = 0; axis < shape.size(); ++axis) {
    result.strides[axis] = 0;
    if (shape[axis] == 1) continue;
    while (input.shape[own] == 1) ++own;
    result.strides[axis] = input.strides[own++];
    if (extents.signal[axis] == 1 && extents.output[axis] == 1) {
      result = slice(result, axis, extent_of(axis, 1, shape[axis], extents.mode).first, 1);
      result.strides[axis] = 0;
    }
  }
  return result;
}

Size cheap_length(Size least, bool real) {
  // Powers of two have the cheapest stages on both devices, so another length must be well shorter to win.
  const Size power = std::max<Size>(next_power_of_two(least), real ? 2 : 1);
  for (const Size eighths : {5, 6}) {
    if (power >= 256 && power / 8 * eighths >= least) return power / 8 * eighths;
  }
  return power;
}

Size block_length(const Extent& extent) {
  // Up to this length a line stays on chip, and one transform is one launch.
  constexpr Size on_chip = 4096;
  // A block of 8m wastes an eighth of its work, and shorter blocks than 1024 gain nothing. Past the chip, it
  // is better to waste a quarter.
  const Size m = extent.filter;
  const Size block = 8 * m <= on_chip ? std::max<Size>(1024, next_power_of_two(8 * m))
                                      : std::max(on_chip, next_power_of_two(4 * m));
  return extent.transform > on_chip && extent.transform >= 2 * block ? block : 0;
}

}  // namespace detail

Dims convolved_shape(const Dims& a, const Dims& b, const ConvolveOptions& options) {
  return detail::extents_of(a, b, options).output;
}

}  // namespace bplg
