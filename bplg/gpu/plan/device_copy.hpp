// A dense copy on a GPU of a view of host memory, for the length of one run.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/runtime/buffer.hpp>

namespace bplg::detail {

// Strides without gaps for `shape`, whose axes lie in memory in the order that `like` gives them.
Dims dense_strides(const Dims& shape, const Dims& like);

// The same for a copy of a view. An axis that the view broadcasts keeps its stride of 0.
Dims copy_strides(const InputView& view);

class DeviceCopy {
 public:
  // `view` and `strides` must outlive it.
  DeviceCopy(const InputView& view, const Dims& strides, int device, Stream stream);

  std::byte* data() const { return static_cast<std::byte*>(buffer_.data()); }
  void upload();
  void download();  // writes only the view's own elements

 private:
  void copy_elements(bool to_view);

  const InputView& view_;
  const Dims& strides_;
  int device_;
  Stream stream_;
  StreamBuffer buffer_;
  std::vector<std::byte> packed_;  // empty if the view is laid out as the copy is
};

}  // namespace bplg::detail
