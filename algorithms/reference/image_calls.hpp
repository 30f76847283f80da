// What the references of the image toolbox share.
#pragma once

#include <bplg/algorithms/reference/boxes.hpp>
#include <bplg/algorithms/reference/image.hpp>

#include <numeric>

namespace bplg::detail::plain {

// By default all, or the last `count`.
inline std::vector<int> image_axes(const Options& options, int rank, int count = max_rank) {
  if (!options.axes.empty()) return resolve_axes(options, rank);
  std::vector<int> axes(std::min(rank, count));
  std::iota(axes.begin(), axes.end(), rank - static_cast<int>(axes.size()));
  return axes;
}

// y = function(x, y) for each image.
inline void map_images(const InputView& in, const OutputView& out, const std::vector<int>& axes,
                       const std::function<void(const Box&, Box&)>& function) {
  map_boxes({in}, {out}, axes, [&](const std::vector<Box>& x, std::vector<Box>& y) { function(x[0], y[0]); });
}

// The entry for an axis, of a list that may have one for all, or none.
template <class Values, class T>
T for_axis(const Values& values, std::size_t axis, T otherwise) {
  const std::vector<T> list(values.begin(), values.end());
  return list.empty() ? otherwise : list.at(list.size() == 1 ? 0 : axis);
}

}  // namespace bplg::detail::plain
