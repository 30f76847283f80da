// Arrays for tests: of any element type, on any device, in any layout. One test body serves them all.
// New memory has every bit set, which reads as NaN, so an element that nothing wrote cannot look right.
#pragma once

#include <gtest/gtest.h>

#include <bplg/core/view.hpp>

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bplg {

inline void PrintTo(ElementType type, std::ostream* stream) {  // NOLINT(readability-identifier-naming)
  *stream << name_of(type);
}

namespace test {

struct Layout {
  Dims strides;     // in elements; none means row-major
  Size margin = 0;  // bytes before the lowest element and after the highest; the rest is aligned to 256
};

Layout column_major(const Dims& shape);

// Copies share the memory. It converts to a view, so `bplg::fft(x, y)` takes it as it is.
class Array : public OutputView {
 public:
  Array(ElementType type, const Dims& shape, Device device = {}, const Layout& layout = {});

  // The values of a host view, converted to `type`, on `device` and in `layout`.
  Array(const InputView& values, ElementType type, Device device = {}, const Layout& layout = {});

  // Another view of this memory, whose first element is `offset` bytes from this one's.
  Array alias(ElementType type, const Dims& shape, const Dims& strides, Size offset = 0) const;

  // A copy of the whole memory, in the same layout. It waits for the default stream.
  Array to(Device device) const;
  Array host() const { return to(Device::cpu()); }

  void assign(const InputView& values) const;        // from the host, converting; nothing else changes
  std::vector<std::complex<double>> values() const;  // in row-major order
  std::string bytes() const;                         // of the whole memory, gaps and margins included

  // Whether every byte that belongs to no element is still as it was allocated.
  bool halo_is_intact() const;

  template <class T>
  View<T> as() const {
    if (element_type_of<T> != type()) detail::fail("the array holds ", name_of(type()));
    return {static_cast<T*>(data()), shape(), strides(), device()};
  }

 private:
  class Memory;
  Array(std::shared_ptr<Memory> memory, Size offset, const InputView& layout);
  static Array allocate(const InputView& layout, Size margin);
  Size offset() const;

  std::shared_ptr<Memory> memory_;
};

// The values in row-major order; without a shape, a vector.
Array array_of(ElementType type, const std::vector<std::complex<double>>& values, Dims shape = {},
               Device device = {}, const Layout& layout = {});

// Each part is uniform on (−1, 1). Integers take any value that 53 bits or the type hold.
Array random_array(ElementType type, const Dims& shape, std::uint64_t seed, Device device = {},
                   const Layout& layout = {});

ElementType real_type(ElementType type);     // of the same precision
ElementType complex_type(ElementType type);  // likewise

// The relative L2 error that the transforms promise: 2e-15 in double precision, else 1e-6.
double tolerance(ElementType type);

// Whether the relative L2 error is within `limit`, by default the tolerance of the actual's type.
testing::AssertionResult is_close(const Array& actual, const Array& expected);
testing::AssertionResult is_close(const Array& actual, const Array& expected, double limit);

}  // namespace test
}  // namespace bplg
