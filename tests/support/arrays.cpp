#include "tests/support/arrays.hpp"

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/plan/devices.hpp>

#include <cstring>
#include <random>

namespace bplg::test {

class Array::Memory {
 public:
  Memory(Device device, const std::string& contents) : device_(device), size_(contents.size()) {
    if (device.is_cpu()) {
      data_ = {new (alignment) std::byte[size_], [](std::byte* data) { operator delete[](data, alignment); }};
    } else {
      backend_ = detail::backend_for(device);
      data_ = backend_->allocate(size_);
    }
    write(contents);
  }

  char* data() const { return reinterpret_cast<char*>(data_.get()); }
  Device device() const { return device_; }

  std::string read() const {
    if (device_.is_cpu()) return {data(), size_};
    std::string contents(size_, '\0');
    backend_->download(contents.data(), data(), size_, nullptr);
    return contents;
  }

  void write(const std::string& contents) const {
    if (size_ == 0) return;
    if (!device_.is_cpu()) return backend_->upload(data(), contents.data(), size_, nullptr);
    std::memcpy(data(), contents.data(), size_);
  }

 private:
  static constexpr std::align_val_t alignment{256};

  Device device_;
  std::size_t size_;
  std::shared_ptr<const detail::Backend> backend_;
  std::shared_ptr<std::byte> data_;
};

namespace {

constexpr char unwritten = '\xff';

InputView layout_of(ElementType type, const Dims& shape, Device device, const Layout& layout) {
  return {nullptr, type, shape, layout.strides.empty() ? detail::row_major_strides(shape) : layout.strides,
          device};
}

bool is_wide(ElementType type) { return type == ElementType::float64 || type == ElementType::complex128; }

}  // namespace

Layout column_major(const Dims& shape) {
  Dims strides = shape;
  Size stride = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = stride;
    stride *= std::max<Size>(shape[axis], 1);
  }
  return {strides};
}

Array::Array(std::shared_ptr<Memory> memory, Size offset, const InputView& layout)
    : OutputView(memory->data() + offset, layout.type(), layout.shape(), layout.strides(), memory->device()),
      memory_(std::move(memory)) {}

Array Array::allocate(const InputView& layout, Size margin) {
  const detail::Reach reach = detail::reach_of(layout.shape(), layout.strides());
  const Size element = layout.size() == 0 ? 0 : size_of(layout.type());
  const std::string contents((reach.highest - reach.lowest + 1) * element + 2 * margin, unwritten);
  return {std::make_shared<Memory>(layout.device(), contents), margin - reach.lowest * element, layout};
}

Array::Array(ElementType type, const Dims& shape, Device device, const Layout& layout)
    : Array(allocate(layout_of(type, shape, device, layout), layout.margin)) {}

Array::Array(const InputView& values, ElementType type, Device device, const Layout& layout)
    : Array(type, values.shape(), device, layout) {
  assign(values);
}

Size Array::offset() const { return static_cast<char*>(data()) - memory_->data(); }

Array Array::alias(ElementType type, const Dims& shape, const Dims& strides, Size offset) const {
  return {memory_, this->offset() + offset, InputView(nullptr, type, shape, strides)};
}

Array Array::to(Device device) const { return {std::make_shared<Memory>(device, bytes()), offset(), *this}; }

void Array::assign(const InputView& values) const {
  if (values.shape() != shape()) detail::fail("cannot assign the shape ", values.shape(), " to ", shape());
  std::vector<detail::Wide> wide(size());
  detail::read_elements(values, wide.data());
  if (device().is_cpu()) return detail::write_elements(wide.data(), *this);
  const Array copy = host();
  detail::write_elements(wide.data(), copy);
  memory_->write(copy.bytes());
}

std::vector<std::complex<double>> Array::values() const {
  std::vector<std::complex<double>> all(size());
  std::vector<detail::Wide> wide(size());
  detail::read_elements(host(), wide.data());
  detail::write_elements(wide.data(), view(all, shape()));
  return all;
}

std::string Array::bytes() const { return memory_->read(); }

bool Array::halo_is_intact() const {
  // Writing zeros to a blank copy shows which bytes are elements.
  const std::string contents = bytes();
  const Array blank(std::make_shared<Memory>(Device::cpu(), std::string(contents.size(), unwritten)),
                    offset(), *this);
  detail::write_elements(std::vector<detail::Wide>(size()).data(), blank);
  const std::string mask = blank.bytes();
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] == unwritten && contents[i] != unwritten) return false;
  }
  return true;
}

Array array_of(ElementType type, const std::vector<std::complex<double>>& values, Dims shape, Device device,
               const Layout& layout) {
  if (shape.empty()) shape = Dims(values.size());
  return {view(values, shape), type, device, layout};
}

Array random_array(ElementType type, const Dims& shape, std::uint64_t seed, Device device,
                   const Layout& layout) {
  // The engine's output is standard, but that of the standard distributions is not.
  std::mt19937_64 engine(seed);
  const auto draw = [&]() -> double {
    const auto bits = static_cast<std::int64_t>(engine());
    switch (type) {
      case ElementType::int32:
        return static_cast<double>(bits >> 32);
      case ElementType::uint32:
        return static_cast<std::uint32_t>(bits);
      case ElementType::int64:
        return static_cast<double>(bits >> 10);
      case ElementType::uint64:
        return static_cast<double>(static_cast<std::uint64_t>(bits) >> 11);
      default:
        return static_cast<double>((bits >> 10) | 1) * 0x1p-53;
    }
  };
  std::vector<std::complex<double>> values(detail::checked_count(shape));
  for (auto& value : values) value = {draw(), draw()};
  return {view(values, shape), type, device, layout};
}

ElementType real_type(ElementType type) {
  return is_wide(type) ? ElementType::float64 : ElementType::float32;
}

ElementType complex_type(ElementType type) {
  return is_wide(type) ? ElementType::complex128 : ElementType::complex64;
}

double tolerance(ElementType type) { return is_wide(type) ? 2e-15 : 1e-6; }

testing::AssertionResult is_close(const Array& actual, const Array& expected) {
  return is_close(actual, expected, tolerance(actual.type()));
}

testing::AssertionResult is_close(const Array& actual, const Array& expected, double limit) {
  const Comparison comparison = compare(actual.host(), expected.host());
  return testing::AssertionResult(comparison.relative_error <= limit)
         << detail::text(comparison, " (the limit is ", limit, ")");
}

}  // namespace bplg::test
