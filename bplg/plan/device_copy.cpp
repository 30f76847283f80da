#include <bplg/ir/batch.hpp>
#include <bplg/plan/device_copy.hpp>

#include <cstring>

namespace bplg::detail {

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

std::size_t DeviceCopy::bytes() const {
  return view_.size() == 0 ? 0 : (reach_of(view_.shape(), strides_).highest + 1) * size_of(view_.type());
}

Bytes DeviceCopy::packing_buffer() const {
  for (int axis = 0; axis < view_.rank(); ++axis) {
    if (view_.shape()[axis] > 1 && view_.strides()[axis] != strides_[axis]) return Bytes(bytes());
  }
  return {};
}

void DeviceCopy::upload(std::byte* to) const {
  Bytes packed = packing_buffer();
  copy_elements(packed, false);
  backend_.upload(to, packed.empty() ? view_.data() : packed.data(), bytes(), stream_);
}

std::shared_ptr<std::byte> DeviceCopy::keep() const {
  Bytes packed = packing_buffer();
  copy_elements(packed, false);
  return backend_.copy_of(packed.empty() ? view_.data() : packed.data(), bytes());
}

void DeviceCopy::download(const std::byte* from) const {
  Bytes packed = packing_buffer();
  backend_.download(packed.empty() ? const_cast<void*>(view_.data()) : packed.data(), from, bytes(), stream_);
  copy_elements(packed, true);
}

void DeviceCopy::copy_elements(Bytes& packed, bool to_view) const {
  if (packed.empty()) return;
  std::vector<int> order;  // of the copy's axes, fastest first
  for (int axis = 0; axis < view_.rank(); ++axis) {
    if (strides_[axis] != 0 && view_.shape()[axis] > 1) order.push_back(axis);
  }
  std::sort(order.begin(), order.end(), [&](int a, int b) { return strides_[a] < strides_[b]; });

  const Size bytes = size_of(view_.type());
  auto* const first = static_cast<std::byte*>(const_cast<void*>(view_.data()));
  std::vector<Size> index(view_.rank());
  Size offset = 0;
  for (std::size_t position = 0; position < packed.size(); position += bytes) {
    std::byte* const element = first + offset * bytes;
    std::memcpy(to_view ? element : &packed[position], to_view ? &packed[position] : element, bytes);
    for (const int axis : order) {
      offset += view_.strides()[axis];
      if (++index[axis] < view_.shape()[axis]) break;
      offset -= index[axis] * view_.strides()[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace bplg::detail
