/// Views of your own OpenCL buffers. A call on them goes into your queue, copies nothing and waits for
/// nothing. This header needs none of OpenCL's.
#pragma once

#include <bplg/core/view.hpp>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace bplg {

namespace detail {

// The address that the first element of `layout` has, `offset` bytes into `buffer`.
void* opencl_address(_cl_mem* buffer, std::size_t offset, const InputView& layout, bool written);

}  // namespace detail

/// A view of a `cl_mem` in the context of `queue`, whose first element is `offset` bytes into it. It is
/// checked against the buffer's size. Make `T` const for a buffer that is `CL_MEM_READ_ONLY`. The view keeps
/// neither the buffer nor the queue, and its `data()` is an address that only bplg can read.
template <class T>
View<T> opencl_view(_cl_command_queue* queue, _cl_mem* buffer, std::size_t offset, const Dims& shape,
                    const Dims& strides) {
  const View<T> layout(nullptr, shape, strides, Device::opencl(queue));
  void* const data = detail::opencl_address(buffer, offset, layout, !std::is_const_v<T>);
  return {static_cast<T*>(data), shape, strides, layout.device()};
}
template <class T>
View<T> opencl_view(_cl_command_queue* queue, _cl_mem* buffer, std::size_t offset, const Dims& shape) {
  return opencl_view<T>(queue, buffer, offset, shape, View<T>(nullptr, shape).strides());
}

/// `bytes` of a `cl_mem` from `offset` on, to lend to a run in `queue`.
Workspace opencl_workspace(_cl_command_queue* queue, _cl_mem* buffer, std::size_t offset, std::size_t bytes);

}  // namespace bplg
