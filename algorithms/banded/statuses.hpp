// The statuses of a solve whose caller gives no array for them.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include <memory>

namespace bplg::detail::banded {

// Of the statuses of a dense `layout`. Throws TridiagonalError for the first that is a failure.
int worst_status(const int* status, const InputView& layout, TridiagonalMethod method);

// Calls solve(status) with room for them on the host, and returns the worst.
template <class Solve>
int with_own_statuses(const InputView& layout, TridiagonalMethod method, const Solve& solve) {
  const Size count = layout.size();
  constexpr Size few = 256;  // whose solve may be too short to bear an allocation
  int on_stack[few];
  const std::unique_ptr<int[]> on_heap(count > few ? new (std::nothrow) int[count] : nullptr);
  int* const own = count > few ? on_heap.get() : on_stack;
  if (own == nullptr)
    fail<MemoryError>("the host has too little memory for the status of ", count,
                      " systems; divide the batch");
  solve(own);
  return worst_status(own, layout, method);
}

}  // namespace bplg::detail::banded
