// Whether views share memory. Interleaved views, such as the even and the odd columns of a matrix, do not.
#pragma once

#include <bplg/core/view.hpp>

namespace bplg::detail {

inline bool is_on_host(const InputView& view) { return view.device().is_cpu(); }

/// When an output may be the same memory as an input.
struct Aliasing {
  bool identical = true;  ///< if the two views are identical
  /// And if they differ only on this axis, where both are contiguous and may have other lengths and element
  /// sizes: real numbers on one side and complex ones on the other, say. −1 allows that on no axis.
  int padded_axis = -1;
};

// Exact, except that it gives up and says yes on strides so irregular that the search would be long.
bool may_overlap(const InputView& a, const InputView& b);

// Whether two elements may have one address: no if, by rising stride, each axis steps over those before it.
bool may_overlap_itself(const InputView& view);

/// Whether the two views are the same memory, in a way that `rule` allows.
bool in_place(const InputView& in, const InputView& out, Aliasing rule = {});

}  // namespace bplg::detail
