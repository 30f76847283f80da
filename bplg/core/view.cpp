#include <bplg/core/view.hpp>

#include <cstring>

namespace bplg {
namespace {

// Sixteen-byte elements, and sums of two such sizes, still fit 63 bits.
constexpr Size max_elements = Size{1} << 57;

}  // namespace

namespace detail {

Size checked_count(const Dims& shape) {
  Size count = 1;
  bool empty = false;
  for (const Size length : shape) {
    if (length < 0) fail("the shape ", shape, " has a negative length");
    empty = empty || length == 0;
    if (__builtin_mul_overflow(count, std::max<Size>(length, 1), &count) || count > max_elements) {
      fail("the shape ", shape, " has more than 2^57 elements");
    }
  }
  return empty ? 0 : count;
}

Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  Size stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<Size>(shape[axis], 1);
  }
  return strides;
}

Reach reach_of(const Dims& shape, const Dims& strides) {
  Reach reach;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) return {};
    Size distance = 0;
    Size& end = strides[axis] < 0 ? reach.lowest : reach.highest;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &distance) ||
        __builtin_add_overflow(end, distance, &end) || end > max_elements || end < -max_elements) {
      fail("the strides ", strides, " of shape ", shape, " reach past 2^57 elements");
    }
  }
  return reach;
}

void check_within(const InputView& view, Size container_size) {
  if (view.size() == 0) return;
  const Reach reach = reach_of(view.shape(), view.strides());
  if (reach.lowest < 0) {
    fail("the strides ", view.strides(), " reach before the container's first element; for a reversed view, ",
         "pass a pointer to the element that comes first in the view");
  }
  if (reach.highest >= container_size) {
    fail("a view of shape ", view.shape(), " and strides ", view.strides(), " needs ", reach.highest + 1,
         " elements, but the container holds ", container_size);
  }
}

TableHeader table_header(const InputView& view) {
  if (view.rank() != 1 || (view.size() > 1 && view.strides()[0] != 1)) {
    fail("a table needs a view of one contiguous line, but got the shape ", view.shape(), " and the strides ",
         view.strides());
  }
  TableHeader header{table_mark, view.data(), view.size() * size_of(view.type()),
                     static_cast<int>(view.type())};
  const Device device = view.device();
  static_assert(sizeof device == sizeof header.device);
  std::memcpy(header.device, &device, sizeof device);
  return header;
}

InputView view_of_table(const TableHeader& header) {
  const auto type = static_cast<ElementType>(header.type);
  Device device;
  std::memcpy(static_cast<void*>(&device), header.device, sizeof device);
  return {header.data, type, Dims(header.bytes / size_of(type)), device};
}

}  // namespace detail

InputView::InputView(const void* data, ElementType type, const Dims& shape, Device device)
    : data_(data),
      type_(type),
      device_(device),
      size_(detail::checked_count(shape)),
      shape_(shape),
      strides_(detail::row_major_strides(shape)) {}

InputView::InputView(const void* data, ElementType type, const Dims& shape, const Dims& strides,
                     Device device)
    : data_(data),
      type_(type),
      device_(device),
      size_(detail::checked_count(shape)),
      shape_(shape),
      strides_(strides) {
  if (strides.size() != shape.size()) {
    detail::fail("the shape ", shape, " needs ", shape.size(), " strides, but got ", strides);
  }
  detail::reach_of(shape, strides);
}

OutputView::OutputView(void* data, ElementType type, const Dims& shape, Device device)
    : InputView(data, type, shape, device) {}

OutputView::OutputView(void* data, ElementType type, const Dims& shape, const Dims& strides, Device device)
    : InputView(data, type, shape, strides, device) {}

}  // namespace bplg
