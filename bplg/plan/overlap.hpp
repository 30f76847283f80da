// Whether views share memory. Interleaved views, such as the even and the odd columns of a matrix, do not.
#pragma once

#include <bplg/plan/program.hpp>

namespace bplg::detail {

// Exact, except that it gives up and says yes on strides so irregular that the search would be long.
bool may_overlap(const InputView& a, const InputView& b);

// Whether two elements may have one address: no if, by rising stride, each axis steps over those before it.
bool may_overlap_itself(const InputView& view);

bool in_place(const InputView& in, const InputView& out, Aliasing rule);

}  // namespace bplg::detail
