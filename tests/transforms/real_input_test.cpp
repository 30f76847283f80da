// The FFT of real input is its own mirror image, X[−k] = conj X[k], exactly.
#include <array>
#include <random>

#include "tests/transforms/suite.hpp"

namespace bplg::test {
namespace {

// How many bins differ at all from the conjugates of their images.
Size asymmetries(const Array& spectrum, const std::vector<int>& axes) {
  const auto bins = spectrum.values();
  Size count = 0;
  for (Size k = 0; k < spectrum.size(); ++k) {
    Size image = 0;
    Size stride = 1;
    for (int axis = spectrum.rank() - 1; axis >= 0; stride *= spectrum.shape()[axis--]) {
      const Size n = spectrum.shape()[axis];
      const Size i = k / stride % n;
      image += stride * (std::find(axes.begin(), axes.end(), axis) == axes.end() ? i : (n - i) % n);
    }
    count += bins[image] == std::conj(bins[k]) ? 0 : 1;
  }
  return count;
}

void expect_symmetry(const Transform& transform, const Array& in, const Dims& shape,
                     const Layout& layout = {}) {
  attempt(detail::text(transform, ", ", name_of(in.type()), ' ', in.shape(), " at ", shape), [&] {
    const Array out(complex_type(in.type()), shape, in.device(), layout);
    transform(in, out);
    EXPECT_TRUE(is_close(out, transform.expected(in, shape)));
    EXPECT_EQ(asymmetries(out, transform.axes), 0);
    EXPECT_TRUE(out.halo_is_intact());
  });
}

TEST_P(Transforms, RealInputGivesExactSymmetryOnEveryPath) {
  for (const Function function : {Function::fft, Function::ifft}) {
    const Transform transform = Transform(function).along({1});
    expect_symmetry(transform, random_array(float64, {1, 74}, 1, device()), {1, 74});
    for (const Path path : {Path::short_even, Path::short_odd, Path::one_block, Path::prime,
                            Path::several_passes, Path::long_prime}) {
      const Case c(transform, path, float32);
      if (path == Path::long_prime && !thorough()) continue;
      expect_symmetry(transform, random_array(float32, c.shape, 2, device()), c.shape);
    }
  }
}

TEST_P(Transforms, RealInputGivesExactSymmetryOverSeveralAxes) {
  expect_symmetry(Transform(Function::ifft).along({0, 1}), random_array(float32, {5, 12}, 1, device()),
                  {6, 10});

  std::mt19937 random(1);
  const auto length = [&] { return std::array<Size, 10>{1, 2, 3, 4, 6, 7, 12, 15, 16, 37}[random() % 10]; };
  for (int round = 0; round < (device().is_cpu() ? 400 : full() ? 20 : 0); ++round) {
    Dims shape;
    Dims given;
    std::vector<int> axes;
    const int rank = 1 + round % 3;
    for (int axis = 0; axis < rank; ++axis) {
      const bool chosen = random() % 4 != 0 || (axes.empty() && axis == rank - 1);
      if (chosen) axes.push_back(axis);
      shape.push_back(length());
      given.push_back(chosen && random() % 3 == 0 ? length() - 1 : shape[axis]);  // padded or cut
    }
    const Transform transform(round % 2 == 0 ? Function::fft : Function::ifft);
    const auto norm = static_cast<Norm>(random() % 3);
    const Array in = random_array(random() % 2 == 0 ? float32 : float64, given, round, device());
    expect_symmetry(transform.along(axes).with(norm), in, shape,
                    round % 5 == 0 ? column_major(shape) : Layout{{}, 64});
  }
}

TEST_P(Transforms, TheRealFftsBinsAtZeroAndNyquistAreExactlyReal) {
  for_each_case([](const Case& c) {
    if (c.transform.function != Function::rfft) return;
    const Array out = c.transform.with(Norm::ortho).result(c.input(device()), c.shape);
    for (Size row = 0; row < c.batch(); ++row) {
      const auto bins = row_of(out, row).values();
      EXPECT_EQ(bins.front().imag(), 0);
      EXPECT_TRUE(c.length() % 2 == 1 || bins.back().imag() == 0) << bins.back();
    }
  });
}

}  // namespace
}  // namespace bplg::test
