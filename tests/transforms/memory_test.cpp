// What the transforms read and write: layouts, alignment, halos, working in place, and far-apart data.
#include <sys/mman.h>

#include <bplg/plan/devices.hpp>

#include <cmath>
#include <cstring>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

using namespace std::complex_literals;

void expect_in_layouts(Device device, const Case& c, const Layout& from, const Layout& to) {
  const Array in = c.input(device, from);
  const Array out = c.output(device, to);
  const std::string before = in.bytes();
  c.transform(in, out);
  EXPECT_TRUE(is_close(out, c.expected()));
  EXPECT_TRUE(out.halo_is_intact()) << "something outside the output was written";
  EXPECT_TRUE(in.bytes() == before) << "the input was changed";
}

TEST_P(Transforms, ChangeNeitherTheInputNorTheHalo) {
  // Gaps between rows make new kernels, so a GPU's default run leaves them to the test of odd distances.
  const auto padded = [](const Dims& shape) { return Layout{{shape[1] + (thorough() ? 4 : 0), 1}, 256}; };
  for_each_case([&](const Case& c) {
    expect_in_layouts(device(), c, padded(c.input_shape()), padded(c.output_shape()));
  });
}

TEST_P(Transforms, NeedOnlyTheAlignmentOfOneReal) {
  for_each_case([](const Case& c) {
    const Layout shifted{{}, size_of(c.precision)};
    expect_in_layouts(device(), c, shifted, {});
    expect_in_layouts(device(), c, {}, shifted);
  });
}

TEST_P(Transforms, TakeRowsAnOddDistanceApart) {
  const auto odd = [](const Dims& shape) { return Layout{{(shape[1] + 1) | 1, 1}}; };
  for_some_cases(
      [&](const Case& c) { expect_in_layouts(device(), c, odd(c.input_shape()), odd(c.output_shape())); });
}

TEST_P(Transforms, TakeColumnMajorOrder) {
  for_some_cases([](const Case& c) {
    expect_in_layouts(device(), c, column_major(c.input_shape()), column_major(c.output_shape()));
    if (!device().is_cpu() || c.is_long()) return;
    expect_in_layouts(device(), c, column_major(c.input_shape()), {});
    expect_in_layouts(device(), c, {}, column_major(c.output_shape()));
  });
}

TEST_P(Transforms, TwoByTwoIsTheSameInEveryLayout) {
  const Array answer = array_of(complex128, {6, -2, -4, 0}, {2, 1, 2});
  // The stride of an axis of size 1 means nothing.
  const std::vector<Layout> layouts = {{{2, 2, 1}}, {{1, 0, 2}}, {{2, -77, 1}}};
  for (const Layout& from : layouts) {
    for (const Layout& to : layouts) {
      const Array out(complex64, {2, 1, 2}, device(), to);
      const Transform transform = Transform(Function::fft).along({0, 2});
      (device().is_cpu() ? transform.along({0, 1, 2}) : transform)(
          array_of(complex64, {0, 1, 2, 3}, {2, 1, 2}, device(), from), out);
      EXPECT_TRUE(is_close(out, answer, 0)) << from.strides << " to " << to.strides;
    }
  }
}

TEST_P(Transforms, TakeNegativeStrides) {
  const Array reversed = array_of(complex64, {1, 2, 3, 4}, {}, device()).alias(complex64, {4}, {-1}, 24);
  EXPECT_TRUE(is_close(Transform(Function::fft).result(reversed, {4}),
                       array_of(complex128, {10, 2.0 - 2i, 2, 2.0 + 2i})));
  for_some_cases([](const Case& c) {
    expect_in_layouts(device(), c, {{-c.input_shape()[1], -1}}, {{-2 * c.output_shape()[1], -2}});
  });
}

TEST_P(Transforms, TakeAnInputThatIsBroadcast) {
  for_some_cases([](const Case& c) {
    const Array x = c.input(device());
    const Array& y = c.expected();
    EXPECT_TRUE(
        is_close(c.result(x.alias(x.type(), x.shape(), {0, 1})), y.alias(y.type(), y.shape(), {0, 1})));
    if (thorough() && !c.is_long())
      expect_reference_result(c.transform, x.alias(x.type(), x.shape(), {1, 0}), c.shape);
  });
}

TEST_P(Transforms, InverseRealFftKeepsItsInputOverTwoAxesToo) {
  const Array in = random_array(complex128, {6, 6}, 1, device());
  const std::string before = in.bytes();
  expect_reference_result(Transform(Function::irfft).along({0, 1}).with(Norm::ortho), in, {6, 10});
  EXPECT_TRUE(in.bytes() == before);
}

// Rows of reals are padded to the size of the rows of bins, where they differ.
void expect_in_place(const Transform& transform, const Array& values, const Dims& shape,
                     const Array& expected, Device device) {
  const ElementType precision = real_type(values.type());
  const bool half = transform.function == Function::rfft || transform.function == Function::irfft;
  const Dims whole = half ? Dims(shape[0], shape[1] / 2 + 1) : shape;
  const Array memory(half ? complex_type(precision) : values.type(), whole, device, {{}, 256});
  const auto as = [&](ElementType type, const Dims& extent) {
    return memory.alias(type, extent, {whole[1] * size_of(memory.type()) / size_of(type), 1});
  };
  const Array in = as(values.type(), values.shape());
  const Array out = as(transform.output_type(precision), transform.output_shape(shape));
  in.assign(values);
  transform(in, out);
  EXPECT_TRUE(is_close(out, expected));
  EXPECT_TRUE(memory.halo_is_intact());
}

TEST_P(Transforms, WorkInPlace) {
  for_each_case([](const Case& c) {
    if (!c.transform.real_input)
      expect_in_place(c.transform, c.input(Device::cpu()), c.shape, c.expected(), device());
  });
}

TEST_P(Transforms, WorkInPlaceOverTwoAxes) {
  std::vector<Dims> shapes = {{6, 10}};
  if (device().is_cpu()) shapes.insert(shapes.end(), {{17, 9}, {90, 200}});
  for (const Transform& base : distinct_transforms()) {
    const bool chosen = base.function == Function::irfft || base.function == Function::dht;
    if (base.real_input || !(chosen || thorough())) continue;
    for (const Dims& shape : shapes) {
      const Transform transform = base.along({0, 1});
      const Array values = random_array(transform.input_type(base.is_fourier() ? float64 : float32),
                                        transform.input_shape(shape), 1);
      attempt(detail::text(transform, ' ', shape), [&] {
        expect_in_place(transform, values, shape, transform.expected(values, shape), device());
      });
    }
  }
}

TEST_P(Transforms, RefuseAnyOtherOverlapAndWriteNothing) {
  for_each_case([](const Case& c) {
    const Array x = c.input(device());
    const Array y = c.output(device());
    const Array memory = random_array(complex128, {2 * x.size() + 2 * y.size()}, 1, device());
    const std::string before = memory.bytes();
    const Array in = memory.alias(x.type(), x.shape(), x.strides());
    std::vector<Size> offsets = {size_of(x.type()), (x.size() - 1) * size_of(x.type())};
    if (x.type() != y.type()) offsets.push_back(0);  // one address, but no padding
    for (const Size offset : offsets) {
      const Array out = memory.alias(y.type(), y.shape(), y.strides(), offset);
      EXPECT_TRUE(fails_with<ArgumentError>([&] { c.transform(in, out); }, {"overlaps"})) << offset;
    }
    EXPECT_TRUE(memory.bytes() == before);
  });
}

TEST_P(Transforms, AcceptRowsThatInterleaveWithoutOverlap) {
  const Case c(Function::fft, Path::short_even, float32);
  const Array memory(complex64, {c.batch(), 2 * c.length()}, device());
  const Array in = memory.alias(complex64, c.shape, memory.strides());
  const Array out = memory.alias(complex64, c.shape, memory.strides(), c.length() * 8);
  in.assign(c.input(Device::cpu()));
  c.transform(in, out);
  EXPECT_TRUE(is_close(out, c.expected()));
}

TEST_P(Transforms, ANanStaysInItsOwnTransform) {
  for_each_case([](const Case& c) {
    const Array in = c.input(device());
    std::vector<std::complex<double>> expected = c.result(in).values();
    std::vector<std::complex<double>> values = in.values();
    const Size row = c.batch() / 2;
    values[row * c.input_shape()[1] + 1] = NAN;
    in.assign(view(values, in.shape()));
    const std::vector<std::complex<double>> got = c.result(in).values();

    const Size count = c.output_shape()[1];
    const auto first = got.begin() + row * count;
    EXPECT_TRUE(std::any_of(first, first + count, [](auto value) { return std::isnan(value.real()); }));
    std::copy(first, first + count, expected.begin() + row * count);
    EXPECT_TRUE(is_close(array_of(complex128, got), array_of(complex128, expected), 0));
  });
}

TEST_P(Transforms, AnEmptyBatchIsNoWork) {
  for (const Transform& transform : distinct_transforms()) {
    for (const Size n : {16, 127, 61440}) {
      attempt(detail::text(transform, " at ", n), [&] {
        const Array memory = random_array(complex64, {8}, 1, device());
        const std::string before = memory.bytes();
        const Array in(transform.input_type(float32), transform.input_shape({0, 2, n}), device());
        const Array out =
            memory.alias(transform.output_type(float32), transform.output_shape({0, 2, n}), {2 * n, n, 1});
        transform(in, out);
        EXPECT_TRUE(transform.plan(in, out).passes().empty());
        EXPECT_TRUE(memory.bytes() == before);
      });
    }
  }
}

TEST_P(Transforms, TakeMoreThan65535Problems) {
  expect_reference_result(Function::fft, random_array(complex64, {70000, 2}, 1, device()), {70000, 2});
}

TEST_P(Transforms, CopyHostDataToTheDeviceAndBack) {
  if (device().is_cpu()) GTEST_SKIP() << "the data is already there";
  for_some_cases([](Case c) {
    c.transform.device = device();
    EXPECT_EQ(c.transform.plan(c.input(Device::cpu()), c.output(Device::cpu())).device(), device());
    expect_in_layouts(Device::cpu(), c, {{-c.input_shape()[1] - 2, 1}, 4 * 16},
                      {{c.output_shape()[1] + 2, 1}, 16});
  });
}

// Address space of which only the pages in use cost memory, except on a real GPU.
class SparseMemory {
 public:
  SparseMemory(Device device, Size bytes) : device_(device), bytes_(bytes) {
    if (!device.is_cpu()) {
      buffer_ = detail::backend_for(device)->allocate(bytes);
      data_ = buffer_.get();
      return;
    }
    data_ = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data_ == MAP_FAILED) throw MemoryError("cannot map that much");
  }
  ~SparseMemory() {
    if (device_.is_cpu()) munmap(data_, bytes_);
  }
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  char* data() const { return static_cast<char*>(data_); }

  // Between the rows of a host array and as many runs here, `distance` bytes apart from `offset` on.
  void copy_rows(const Array& rows, Size offset, Size distance, bool to_here) const {
    const Size bytes = rows.shape()[1] * size_of(rows.type());
    for (Size row = 0; row < rows.shape()[0]; ++row) {
      char* const here = data() + offset + row * distance;
      char* const there = static_cast<char*>(rows.data()) + row * bytes;
      if (device_.is_cpu()) {
        std::memcpy(to_here ? here : there, to_here ? there : here, bytes);
      } else if (to_here) {
        detail::backend_for(device_)->upload(here, there, bytes, nullptr);
      } else {
        detail::backend_for(device_)->download(there, here, bytes, nullptr);
      }
    }
  }

 private:
  Device device_;
  Size bytes_;
  std::shared_ptr<std::byte> buffer_;
  void* data_ = nullptr;
};

// Spreads the rows of the input and the output over `span` bytes, the input's first in each stretch.
void expect_far_apart(const SparseMemory& memory, Size span, Device device, const Transform& transform,
                      const Dims& shape) {
  const Array x = random_array(transform.input_type(float32), transform.input_shape(shape), 1);
  const Array y(transform.output_type(float32), transform.output_shape(shape));
  const Size distance = span / (std::max(x.shape()[0], y.shape()[0]) - 1) / 256 * 256;
  const Size offset = std::min(distance / 512 * 256, Size{1} << 20);
  memory.copy_rows(x, 0, distance, true);
  transform(
      InputView(memory.data(), x.type(), x.shape(), {distance / size_of(x.type()), 1}, device),
      OutputView(memory.data() + offset, y.type(), y.shape(), {distance / size_of(y.type()), 1}, device));
  memory.copy_rows(y, offset, distance, false);
  EXPECT_TRUE(is_close(y, transform.expected(x, shape)));
}

TEST_P(Transforms, ReachOffsetsPastTwoToThe32) {
  // The last row is more than 2^32 complex elements from the first.
  constexpr Size span = (Size{1} << 35) + (Size{1} << 24);
  std::optional<SparseMemory> memory;
  try {
    memory.emplace(device(), span + (Size{1} << 21));
  } catch (const MemoryError& error) {
    GTEST_SKIP() << error.what();
  }
  for_some_cases([&](const Case& c) {
    if (c.is_long() && c.transform.has_types() && c.transform.type != 2 && !full()) return;
    expect_far_apart(*memory, span, device(), c.transform, {3, c.length()});
    if (c.length() < (thorough() ? 200 : 20))
      expect_far_apart(*memory, span, device(), c.transform.along({0}), {c.length(), 3});
  });
}

}  // namespace
}  // namespace bplg::test
