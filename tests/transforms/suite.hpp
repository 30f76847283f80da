// The cases that the tests of the transforms share. A GPU compiles a kernel for each transform, length, type
// and layout, so there the default run takes a covering selection and BPLG_TEST_FULL=1 a wider one.
#pragma once

#include <functional>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {

// The ways that a back end treats a length.
enum class Path { short_even, short_odd, one_block, prime, several_passes, long_prime };

// A batch of transforms along the last of two axes.
struct Case {
  Case(const Transform& transform, Path path, ElementType precision);

  Transform transform;
  Path path;
  ElementType precision;
  Dims shape;  // (batch, length)

  Size batch() const { return shape[0]; }
  Size length() const { return shape[1]; }
  Dims input_shape() const { return transform.input_shape(shape); }
  Dims output_shape() const { return transform.output_shape(shape); }
  bool is_long() const { return path >= Path::several_passes; }

  // The case's own random input, a blank output, and what the reference makes of that input.
  Array input(Device device, const Layout& layout = {}) const;
  Array output(Device device, const Layout& layout = {}) const;
  const Array& expected() const;

  Array result(const Array& in) const { return transform.result(in, shape); }
};

std::ostream& operator<<(std::ostream& stream, const Case& c);

// One of each family, direction and type whose arithmetic differs.
const std::vector<Transform>& distinct_transforms();

class Transforms : public testing::TestWithParam<Device> {
 protected:
  static Device device() { return GetParam(); }

  // Whether this run can afford many kernels.
  static bool thorough() { return device().is_cpu() || full(); }

  // Every transform and every path. For tests that keep the row-major layout, and so share their kernels.
  static void for_each_case(const std::function<void(const Case&)>& test);

  // Fewer on a GPU, for tests that need kernels of their own.
  static void for_some_cases(const std::function<void(const Case&)>& test);
};

// Runs `test` under a trace of `what`, and turns an exception into a failure so that a loop goes on.
void attempt(const std::string& what, const std::function<void()>& test);

// The transform of `in`, padded or truncated to `shape`, is the reference's.
void expect_reference_result(const Transform& transform, const Array& in, const Dims& shape);

// One row of a batch, sharing its memory.
Array row_of(const Array& array, Size row);

// Bins of one line's transform at the default norm, by its definition: sums in long double, with no FFT.
std::vector<std::complex<double>> direct_sums(const Transform& transform,
                                              const std::vector<std::complex<double>>& x, Size length,
                                              const std::vector<Size>& bins);

}  // namespace bplg::test
