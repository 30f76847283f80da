// Python's arrays as views: NumPy's through the buffer protocol, PyOpenCL's as a tuple that describes them,
// and all others as DLPack capsules. A capsule comes alone in a tuple if the package has allocated its memory
// for this call.
#pragma once

#include <bplg/plan/program.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <string_view>
#include <vector>

namespace bplg::python {

namespace nb = nanobind;

// Holds the memory for as long as it lives. Making and destroying one need the GIL.
class Array {
 public:
  explicit Array(nb::handle source);

  const InputView& input() const { return *view_; }
  const OutputView& output() const;  // refuses read-only memory
  bool writable() const { return writable_; }

 private:
  struct Buffer : Py_buffer {
    Buffer() : Py_buffer{} {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { PyBuffer_Release(this); }
  };

  void read_buffer(nb::handle source);
  void read_capsule(nb::handle source);
  void read_opencl(nb::handle source);

  Buffer buffer_;
  nb::ndarray<nb::ro> tensor_;
  std::optional<OutputView> view_;
  std::optional<detail::FreshMemory> fresh_;
  bool writable_ = false;
};

// From the name that NumPy has for it.
ElementType type_named(std::string_view name);

// From the address that PyOpenCL calls int_ptr.
Device device_of_queue(std::uintptr_t queue);

// Fresh row-major memory that exports itself through DLPack, for libraries that lend us no allocator.
nb::ndarray<nb::array_api> allocate(const std::vector<Size>& shape, std::string_view type, Device device);

}  // namespace bplg::python
