#include <bplg/gpu/plan/device_copy.hpp>

#include <cstdlib>
#include <cstring>
#include <numeric>

namespace bplg::detail {

Dims dense_strides(const Dims& shape, const Dims& like) {
  std::vector<int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return std::abs(like[a]) < std::abs(like[b]); });
  Dims strides = shape;
  Size stride = 1;
  for (const int axis : order) {
    strides[axis] = stride;
    stride *= std::max<Size>(shape[axis], 1);
  }
  return strides;
}

Dims copy_strides(const InputView& view) {
  Dims held = view.shape();
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides()[axis] == 0) held[axis] = 1;
  }
  Dims strides = dense_strides(held, view.strides());
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (held[axis] < view.shape()[axis]) strides[axis] = 0;
  }
  return strides;
}

DeviceCopy::DeviceCopy(const InputView& view, const Dims& strides, int device, Stream stream)
    : view_(view), strides_(strides), device_(device), stream_(stream) {
  if (view.size() == 0) return;
  buffer_ =
      StreamBuffer(device, (reach_of(view.shape(), strides).highest + 1) * size_of(view.type()), stream);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape()[axis] > 1 && view.strides()[axis] != strides[axis]) packed_.resize(buffer_.size());
  }
}

void DeviceCopy::upload() {
  if (view_.size() == 0) return;
  if (!packed_.empty()) copy_elements(false);
  detail::upload(device_, data(), packed_.empty() ? view_.data() : packed_.data(), buffer_.size(), stream_);
}

void DeviceCopy::download() {
  if (view_.size() == 0) return;
  void* const target = packed_.empty() ? const_cast<void*>(view_.data()) : packed_.data();
  detail::download(device_, target, data(), buffer_.size(), stream_);
  if (!packed_.empty()) copy_elements(true);
}

void DeviceCopy::copy_elements(bool to_view) {
  std::vector<int> order;  // of the copy's axes, fastest first
  for (int axis = 0; axis < view_.rank(); ++axis) {
    if (strides_[axis] != 0 && view_.shape()[axis] > 1) order.push_back(axis);
  }
  std::sort(order.begin(), order.end(), [&](int a, int b) { return strides_[a] < strides_[b]; });

  const Size bytes = size_of(view_.type());
  auto* const first = static_cast<std::byte*>(const_cast<void*>(view_.data()));
  std::vector<Size> index(view_.rank());
  Size offset = 0;
  for (std::size_t position = 0; position < packed_.size(); position += bytes) {
    std::byte* const element = first + offset * bytes;
    std::memcpy(to_view ? element : &packed_[position], to_view ? &packed_[position] : element, bytes);
    for (const int axis : order) {
      offset += view_.strides()[axis];
      if (++index[axis] < view_.shape()[axis]) break;
      offset -= index[axis] * view_.strides()[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace bplg::detail
