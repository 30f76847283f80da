#include "python/binding/array.hpp"

#include <bplg/interop/opencl.hpp>
#include <bplg/runtime/buffer.hpp>

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdlib>
#include <memory>

namespace bplg::python {
namespace {

using Code = nb::dlpack::dtype_code;
using detail::fail;

constexpr auto bcomplex = static_cast<Code>(18);  // kDLBcomplex, which is newer than nanobind

// In the order of ElementType.
constexpr Code codes[] = {Code::Float, Code::Bfloat, Code::Float, Code::Float, Code::Complex, Code::Complex,
                          Code::Int,   Code::Int,    Code::UInt,  Code::UInt,  Code::Complex, bcomplex,
                          Code::Bool,  Code::UInt,   Code::Int,   Code::UInt};
static_assert(std::size(codes) == std::size(detail::element_facts));

nb::dlpack::dtype dlpack_type(ElementType type) {
  return {static_cast<std::uint8_t>(codes[static_cast<int>(type)]),
          static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

template <class Predicate>
ElementType find_type(Predicate matches) {
  for (std::size_t i = 0; i < std::size(codes); ++i) {
    if (matches(static_cast<ElementType>(i))) return static_cast<ElementType>(i);
  }
  fail("an array must hold numbers of a type that bplg has, in the machine's byte order");
}

// `format` is in the notation of Python's struct module.
ElementType type_of_format(const char* format, Py_ssize_t bytes) {
  const auto among = [&](std::string_view letters) { return letters.find(*format) != letters.npos; };
  if (among("@=")) ++format;
  const std::optional<Code> code = among("Z")       ? Code::Complex
                                   : among("efd")   ? Code::Float
                                   : among("hilq")  ? Code::Int
                                   : among("BHILQ") ? Code::UInt
                                   : among("?")     ? Code::Bool
                                                    : std::optional<Code>();
  return find_type(
      [&](ElementType type) { return codes[static_cast<int>(type)] == code && size_of(type) == bytes; });
}

Device device_of_tensor(const nb::ndarray<nb::ro>& tensor) {
  switch (tensor.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return Device::cpu();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return Device::cuda(tensor.device_id());
    default:
      fail("an array must be on the CPU or a CUDA GPU, but its DLPack device type is ", tensor.device_type());
  }
}

// CuPy divides a stride in bytes by the item size as an unsigned number, so that -8 / 8 arrives as 2^61 - 1.
// Multiplying back modulo 2^64 restores the sign, and changes no stride that memory could hold.
Size signed_stride(std::int64_t stride, Size item_bytes) {
  const auto bytes = static_cast<Size>(static_cast<std::uint64_t>(stride) * item_bytes);
  return bytes < 0 ? bytes / item_bytes : stride;
}

}  // namespace

ElementType type_named(std::string_view name) {
  return find_type([&](ElementType each) { return name == name_of(each); });
}

Array::Array(nb::handle source) {
  if (PyCapsule_CheckExact(source.ptr())) {
    read_capsule(source);
  } else if (PyTuple_CheckExact(source.ptr()) && nb::len(source) > 1) {
    read_opencl(source);
  } else if (PyTuple_CheckExact(source.ptr())) {
    read_capsule(nb::object(source[0]));
    fresh_.emplace(view_->data());
  } else {
    read_buffer(source);
  }
}

const OutputView& Array::output() const {
  if (!writable_) fail("the output is read-only; pass an array that may be written");
  return *view_;
}

void Array::read_buffer(nb::handle source) {
  if (PyObject_GetBuffer(source.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) nb::raise_python_error();
  const ElementType type = type_of_format(buffer_.format, buffer_.itemsize);
  Dims shape, strides;
  for (int axis = 0; axis < buffer_.ndim; ++axis) {
    const Size stride = buffer_.strides[axis];
    if (stride % buffer_.itemsize != 0 && buffer_.shape[axis] > 1) {
      fail("a stride of ", stride, " bytes is no whole number of ", name_of(type), " elements; pass a copy");
    }
    shape.push_back(buffer_.shape[axis]);
    strides.push_back(stride / buffer_.itemsize);
  }
  view_.emplace(buffer_.buf, type, shape, strides);
  writable_ = buffer_.readonly == 0;
}

void Array::read_capsule(nb::handle source) {
  // Of a later major version, nothing but the version, which comes first, may be read.
  if (PyCapsule_IsValid(source.ptr(), "dltensor_versioned") != 0) {
    const auto major = *static_cast<std::uint32_t*>(PyCapsule_GetPointer(source.ptr(), "dltensor_versioned"));
    if (major != 1) fail("__dlpack__ was asked for DLPack 1, but gave version ", major);
  }
  // A failed import leaves the capsule unused, so asking first for writable memory reads its read-only flag.
  nb::ndarray<> mutable_tensor;
  writable_ = nb::try_cast(source, mutable_tensor, false);
  if (writable_) {
    tensor_ = nb::ndarray<nb::ro>(mutable_tensor);
  } else if (!nb::try_cast(source, tensor_, false)) {
    fail("__dlpack__ gave a capsule that is already used, or holds no tensor");
  }
  const ElementType type = find_type([&](ElementType each) { return dlpack_type(each) == tensor_.dtype(); });
  Dims shape, strides;
  for (std::size_t axis = 0; axis < tensor_.ndim(); ++axis) {
    shape.push_back(static_cast<Size>(tensor_.shape(axis)));
    strides.push_back(signed_stride(tensor_.stride(axis), size_of(type)));
  }
  view_.emplace(const_cast<void*>(tensor_.data()), type, shape, strides, device_of_tensor(tensor_));
}

// The first member keeps the buffer. An empty array has none.
void Array::read_opencl(nb::handle source) {
  using Lengths = std::vector<Size>;
  const auto [owner, queue, buffer, offset, name, shape, strides, writable] =
      nb::cast<std::tuple<nb::handle, std::uintptr_t, std::uintptr_t, std::size_t, std::string_view, Lengths,
                          Lengths, bool>>(source);
  const InputView layout(nullptr, type_named(name), shape, strides, device_of_queue(queue));
  void* const data = buffer == 0
                         ? nullptr
                         : detail::opencl_address(reinterpret_cast<_cl_mem*>(buffer), offset, layout, false);
  view_.emplace(data, layout.type(), layout.shape(), layout.strides(), layout.device());
  writable_ = writable;
}

Device device_of_queue(std::uintptr_t queue) {
  return Device::opencl(reinterpret_cast<_cl_command_queue*>(queue));
}

nb::ndarray<nb::array_api> allocate(const std::vector<Size>& shape, std::string_view type, Device device) {
  constexpr std::size_t alignment = 256;  // what DLPack promises; JAX copies what is aligned to less than 64
  const ElementType element = type_named(type);
  const std::size_t bytes = (detail::checked_count(shape) * size_of(element) / alignment + 1) * alignment;

  struct Memory {
    std::unique_ptr<void, decltype(&std::free)> host{nullptr, &std::free};
    detail::DeviceBuffer device;
  };
  auto memory = std::make_unique<Memory>();
  if (device.is_cuda()) {
    memory->device = detail::DeviceBuffer(device.index(), bytes);
  } else {
    memory->host.reset(std::aligned_alloc(alignment, bytes));
    if (!memory->host) fail<MemoryError>("cannot allocate a result of ", bytes, " bytes");
  }
  void* const data = device.is_cuda() ? memory->device.data() : memory->host.get();
  const nb::capsule owner(memory.release(), [](void* held) noexcept { delete static_cast<Memory*>(held); });
  const std::vector<std::size_t> lengths(shape.begin(), shape.end());
  const int device_type = device.is_cuda() ? nb::device::cuda::value : nb::device::cpu::value;
  return {data,    lengths.size(),       lengths.data(), owner,
          nullptr, dlpack_type(element), device_type,    device.index()};
}

}  // namespace bplg::python
