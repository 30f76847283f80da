// Other ways to see an operand's memory.
#pragma once

#include <bplg/ir/sweep.hpp>

#include <cstdlib>

namespace bplg::detail {

// `count` elements of an axis, from `first` in steps of `step`, which may be negative.
inline Operand slice(const Operand& whole, int axis, Size first, Size count, Size step = 1) {
  if (axis < 0 || axis >= whole.shape.size())
    fail("slice needs an axis from 0 to under the rank ", whole.shape.size(), ", but got ", axis);
  Operand part = whole;
  part.offset += first * whole.strides[axis];
  part.strides[axis] = step * whole.strides[axis];
  part.shape[axis] = count;
  return part;
}

inline Operand reversed(const Operand& whole, int axis) {
  return slice(whole, axis, whole.shape[axis] - 1, whole.shape[axis], -1);
}

// As NumPy broadcasts: axes are matched from the last, and one of length 1 repeats.
inline Operand broadcast(const Operand& operand, const Dims& shape) {
  Operand result{operand.slot, operand.offset, operand.type, shape, shape, operand.lead, operand.by_value};
  const int extra = shape.size() - operand.shape.size();
  for (int axis = std::min(extra, 0); axis < shape.size(); ++axis) {
    const bool repeats = axis < extra || operand.shape[axis - extra] == 1;
    if (axis < 0 || (!repeats && operand.shape[axis - extra] != shape[axis])) {
      fail("an array of shape ", operand.shape, " does not broadcast to ", shape);
    }
    result.strides[axis] = repeats ? 0 : operand.strides[axis - extra];
  }
  return result;
}

// Whether the nearest neighbours in memory belong to different lines.
inline bool is_strided(const Operand& operand, int axis) {
  for (int other = 0; other < operand.shape.size(); ++other) {
    const Size stride = std::abs(operand.strides[other]);
    if (operand.shape[other] > 1 && stride != 0 && stride < std::abs(operand.strides[axis])) return true;
  }
  return false;
}

inline bool is_empty(const Operand& operand) { return checked_count(operand.shape) == 0; }

}  // namespace bplg::detail
