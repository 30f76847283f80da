// solve_poisson against its reference. tests/python/test_poisson.py checks convergence and the projection.
#include <bplg/algorithms/reference/poisson.hpp>

#include <Eigen/Core>

#include <cfenv>
#include <random>

#include "tests/support/calls.hpp"

namespace bplg::test {
namespace {

BPLG_ON_EACH_DEVICE(Poisson);

PoissonAxis random_axis(Size n, bool stretched, std::mt19937_64& random) {
  PoissonAxis axis{0.5 + static_cast<double>(random() % 8) / 8};
  axis.low = static_cast<Boundary>(random() % 3);
  axis.high = axis.low == Boundary::periodic ? axis.low : static_cast<Boundary>(1 + random() % 2);
  axis.grid = static_cast<Grid>(random() % 2);
  if (!stretched) return axis;
  const int walls = int{axis.low == Boundary::dirichlet} + int{axis.high == Boundary::dirichlet};
  axis.widths.resize(axis.grid == Grid::cell || axis.low == Boundary::periodic ? n : n - 1 + walls);
  for (double& width : axis.widths) width = 0.5 + static_cast<double>(random() % 16) / 8;
  return axis;
}

TEST_P(Poisson, AgreesWithTheReferenceInRandomBoxesWithHalos) {
  std::mt19937_64 random(18);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const int trials = GetParam().is_cpu() ? 300 : full() ? 24 : 3;
  for (int trial = 0; trial < trials; ++trial) {
    const int rank = 1 + trial % 3;
    const auto stretched = static_cast<int>(random() % 5);
    PoissonOptions options;
    options.shift = trial % 4 == 1 ? -0.75 : 0;
    std::vector<Size> shape{2}, whole{2};
    for (int axis = 0; axis < rank; ++axis) {
      shape.push_back(2 + static_cast<Size>(random() % 11));
      whole.push_back(shape.back() + 2);
      options.box.push_back(random_axis(shape.back(), axis == stretched, random));
    }
    const ElementType type = trial % 5 == 4 ? ElementType::complex128 : ElementType::float64;
    const Array f = random_array(type, shape, trial);
    const Array expected(type, shape);
    reference::solve_poisson(f, expected, options);

    const Layout halo{detail::row_major_strides(whole), 32};
    const Array u(f, type, GetParam(), halo);
    // Simulations are often built to trap these.
    std::feclearexcept(FE_ALL_EXCEPT);
    if (GetParam().is_cpu()) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    solve_poisson(trial % 2 == 0 ? u : f.to(GetParam()), u, options);
    fedisableexcept(FE_ALL_EXCEPT);
    // The condition numbers reach a thousand.
    EXPECT_TRUE(is_close(u, expected, 1e-13)) << "trial " << trial << ", " << Dims(shape);
    EXPECT_TRUE(u.halo_is_intact());
  }
}

TEST(PoissonReference, SolvesForAParabolaExactly) {
  PoissonOptions options;
  options.box = {{0.5, Boundary::dirichlet, Boundary::dirichlet, Grid::vertex}};
  Eigen::Vector3d u;
  reference::solve_poisson(Eigen::Vector3d::Constant(-2), u, options);
  EXPECT_LT((u - Eigen::Vector3d(0.75, 1, 0.75)).norm(), 1e-15);
}

TEST(PoissonErrors, SayWhatWasExpected) {
  const Array f = random_array(ElementType::float64, {3, 4}, 1);
  const auto refused = [&](std::vector<PoissonAxis> box, std::initializer_list<std::string_view> words) {
    PoissonOptions options;
    options.box = std::move(box);
    return fails_with<ArgumentError>([&] { solve_poisson(f, f, options); }, words);
  };
  const auto stretched = [](std::size_t cells) {
    PoissonAxis axis;
    axis.widths.assign(cells, 1);
    return axis;
  };
  EXPECT_TRUE(refused({stretched(3), stretched(4)}, {"stretched", "one"}));
  EXPECT_TRUE(refused({{}, stretched(5)}, {"5", "4"}));
  EXPECT_TRUE(refused({{1, Boundary::periodic, Boundary::neumann}}, {"periodic"}));
  EXPECT_TRUE(fails_with<ArgumentError>([] { poisson_boundary("robin"); },
                                        {"robin", "periodic", "dirichlet", "neumann"}));
}

}  // namespace
}  // namespace bplg::test
