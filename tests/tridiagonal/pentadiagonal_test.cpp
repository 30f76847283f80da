// Five diagonals, against the reference. tests/python/test_pentadiagonal.py checks the contract on hard
// matrices.
#include <bplg/algorithms/reference/pentadiagonal.hpp>

#include <Eigen/Core>

#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

constexpr ElementType float32 = ElementType::float32;

BPLG_ON_EACH_DEVICE(Pentadiagonal);

// Without corners the outer diagonals are as short as they may be.
void expect_as_reference(Device device, ElementType type, Dims shape, int axis,
                         PentadiagonalOptions options) {
  options.axes = {axis};
  std::vector<Array> host, given;
  for (int k = 0; k < 6; ++k) {
    Dims own = shape;
    if (k < 5 && !options.periodic && shape[axis] > 3) own[axis] -= std::abs(k - 2);
    host.push_back(random_array(type, own, k));
    given.push_back(host.back().to(device));
  }
  const Array expected(type, shape);
  const Array x(type, shape, device, {{}, 32});
  reference::solve_pentadiagonal({host[0], host[1], host[2], host[3], host[4], 8}, host[5], expected,
                                 options);
  EXPECT_EQ(solve_pentadiagonal({given[0], given[1], given[2], given[3], given[4], 8}, given[5], x, options),
            0);
  EXPECT_TRUE(is_close(x, expected)) << shape << " along " << axis << ' ' << name_of(type) << ' '
                                     << name_of(options.method) << (options.periodic ? " periodic" : "");
  EXPECT_TRUE(x.halo_is_intact());
}

TEST_P(Pentadiagonal, SolvesDominantSystemsOfAnyLength) {
  const bool is_cpu = GetParam().is_cpu();
  const std::vector<Size> lengths = is_cpu   ? std::vector<Size>{1, 2, 3, 4, 5, 6, 9, 33, 64, 1000, 20'001}
                                    : full() ? std::vector<Size>{1, 2, 3, 4, 9, 33, 513, 9001}
                                             : std::vector<Size>{33};
  const ElementType types[] = {float32, ElementType::float64, ElementType::complex64,
                               ElementType::complex128};
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    for (int variant = 0; variant < (is_cpu ? 8 : 2); ++variant) {
      PentadiagonalOptions options = variant < 4 ? TridiagonalMethod::automatic : TridiagonalMethod::qr;
      options.periodic = variant % 2 == 1;
      const Size count = lengths[i] > 1000 || variant / 2 % 2 == 1 ? 2 : 19;
      const int axis = static_cast<int>(i + variant) % 2;
      expect_as_reference(GetParam(), types[is_cpu ? (i + variant / 2) % 4 : 0],
                          axis == 0 ? Dims{lengths[i], count} : Dims{count, lengths[i]}, axis, options);
    }
  }
}

TEST(PentadiagonalReference, PivotsClosesCornersAndTakesEigenObjects) {
  Eigen::Vector4d x;
  reference::solve_pentadiagonal(
      {Eigen::Vector2d(2, 1), 1, Eigen::Vector4d(0, 3, 4, 5), 1, Eigen::Vector2d(2, 1)},
      Eigen::Vector4d(8, 14, 20, 25), x);
  EXPECT_EQ(x, Eigen::Vector4d(1, 2, 3, 4));

  PentadiagonalOptions periodic;
  periodic.periodic = true;
  reference::solve_pentadiagonal({1, 0, 4, 2, 0}, Eigen::Vector4d(11, 18, 21, 20), x, periodic);
  EXPECT_EQ(x, Eigen::Vector4d(1, 2, 3, 4));
}

TEST(PentadiagonalErrors, SayWhatWasExpected) {
  const Array x = random_array(float32, {3, 8}, 1);
  const Array seven = random_array(float32, {7}, 2);
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        solve_pentadiagonal({seven, 1, 8, 1, 1}, x, x);
      },
      {"lower2 has length 7", "8 rows needs 8 or 6"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        solve_pentadiagonal({1, 1, 8, 1, 1}, x, x, TridiagonalMethod::cr);
      },
      {"no method cr", "auto or qr"}));
  EXPECT_TRUE(fails_with<TridiagonalError>(
      [&] {
        solve_pentadiagonal({0, 0, 0, 0, 0}, x, x);
      },
      {"system 0 is singular"}));
}

}  // namespace
}  // namespace bplg::test
