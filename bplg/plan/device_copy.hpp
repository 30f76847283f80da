// A dense copy on a device of a view of host memory.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/ir/backend.hpp>

namespace bplg::detail {

// Strides without gaps, in the view's order. An axis that the view broadcasts keeps its stride of 0.
Dims copy_strides(const InputView& view);

// The arguments must outlive it.
class DeviceCopy {
 public:
  DeviceCopy(const InputView& view, const Dims& strides, const Backend& backend, Stream stream)
      : view_(view), strides_(strides), backend_(backend), stream_(stream) {}

  std::size_t bytes() const;
  void upload(std::byte* to) const;
  std::shared_ptr<std::byte> keep() const;     // uploads to new memory
  void download(const std::byte* from) const;  // writes only the view's own elements

 private:
  Bytes packing_buffer() const;  // empty if the view is laid out as the copy is
  void copy_elements(Bytes& packed, bool to_view) const;

  const InputView& view_;
  const Dims& strides_;
  const Backend& backend_;
  Stream stream_;
};

}  // namespace bplg::detail
