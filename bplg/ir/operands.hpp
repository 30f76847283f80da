// Other ways to see an operand's memory.
#pragma once

#include <bplg/ir/sweep.hpp>

#include <cstdlib>

namespace bplg::detail {

inline Size length_along(const Operand& operand, int axis) {
  if (axis < 0 || axis >= operand.shape.size())
    fail("an operand's axis must be from 0 to under its rank ", operand.shape.size(), ", but is ", axis);
  return operand.shape[axis];
}

/// `count` elements of an axis, from `first` in steps of `step`, which may be negative. A broadcast axis may
/// be sliced to any length.
inline Operand slice(const Operand& whole, int axis, Size first, Size count, Size step = 1) {
  const Size length = length_along(whole, axis);
  const auto outside = [&](Size i) { return i < 0 || i >= length; };
  if (count < 0 ||
      (count > 0 && whole.strides[axis] != 0 && (outside(first) || outside(first + (count - 1) * step))))
    fail("a slice of ", count, " elements from ", first, " in steps of ", step, " does not fit an axis of ",
         length);
  Operand part = whole;
  part.offset += first * whole.strides[axis];
  part.strides[axis] = step * whole.strides[axis];
  part.shape[axis] = count;
  return part;
}

/// The same elements, in reverse order along `axis`.
inline Operand reversed(const Operand& whole, int axis) {
  const Size length = length_along(whole, axis);
  return slice(whole, axis, length - 1, length, -1);
}

/// Broadcasts as NumPy does: axes are matched from the last, and an axis of length 1 repeats.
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

/// Whether the lines along `axis` are interleaved, so that neighbours in memory belong to different lines.
inline bool is_strided(const Operand& operand, int axis) {
  if (length_along(operand, axis) == 1) return false;
  for (int other = 0; other < operand.shape.size(); ++other) {
    const Size stride = std::abs(operand.strides[other]);
    if (operand.shape[other] > 1 && stride != 0 && stride < std::abs(operand.strides[axis])) return true;
  }
  return false;
}

inline bool is_empty(const Operand& operand) { return checked_count(operand.shape) == 0; }

}  // namespace bplg::detail
