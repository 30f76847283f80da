// The elements k of an array and their images −k, modulo the length of each of some axes, as strided boxes.
#pragma once

#include <bplg/ir/operands.hpp>

namespace bplg::detail {

// A box of elements k, and the box of their images −k.
struct Reflection {
  Operand box, image;

  // Indices 1 to `count` of an axis.
  Reflection inner(int axis, Size count) const {
    return {slice(box, axis, 1, count), slice(image, axis, image.shape[axis] - 1, count, -1)};
  }

  // The first `count` of the indices that are their own images: 0, and N/2 if N is even.
  Reflection fixed(int axis, Size count) const {
    const Size step = box.shape[axis] / 2;
    return {slice(box, axis, 0, count, step), slice(image, axis, 0, count, step)};
  }
};

struct Reflections {
  // Boxes that hold one of each pair of different elements k and −k. In each, the first axis on which k is
  // not its own image is in its lower half.
  std::vector<Reflection> pairs;
  Operand unmoved;  // the elements with k = −k
};

inline Reflections reflections_of(const Operand& array, const std::vector<int>& axes) {
  std::vector<Reflection> boxes;
  Reflection unmoved{array, array};
  for (const int axis : axes) {
    const Size n = array.shape[axis];
    if (n <= 2) continue;
    std::vector<Reflection> next{unmoved.inner(axis, (n - 1) / 2)};
    for (const Reflection& each : boxes) {
      next.push_back(each.fixed(axis, 1));
      next.push_back(each.inner(axis, n - 1));
    }
    boxes = std::move(next);
    unmoved = unmoved.fixed(axis, 2 - n % 2);
  }
  return {std::move(boxes), unmoved.box};
}

}  // namespace bplg::detail
