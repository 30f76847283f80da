// What every method does, on systems that need no pivots.
#include <bplg/algorithms/reference/tridiagonal.hpp>

#include <Eigen/Core>

#include "systems.hpp"
#include "tests/support/errors.hpp"

namespace bplg::test {
namespace {

using Method = TridiagonalMethod;
using MethodOnDevice = std::tuple<Method, Device>;

// On a GPU each new length, type or layout is a kernel to compile, so there the default run takes a sample.
class EachMethod : public testing::TestWithParam<MethodOnDevice> {
 protected:
  static Method method() { return std::get<0>(GetParam()); }
  static Device device() { return std::get<1>(GetParam()); }
  static bool everything() { return device().is_cpu() || full(); }

  static void expect_solves(Size n, Size batch, Types types, bool periodic, bool interleaved, bool in_place) {
    SCOPED_TRACE(detail::text(batch, " x ", n, ' ', name_of(types.coefficients), ' ', name_of(types.unknowns),
                              periodic ? " periodic" : "", interleaved ? " interleaved" : ""));
    std::vector<System> systems;
    for (Size p = 0; p < batch; ++p) systems.push_back(dominant_system(n, p));
    for (Size i = 0; i < n; i += 3)
      systems[0].lower[i] = systems[0].upper[i / 2] = 0;  // couplings may be zero
    for (const Outcome& outcome :
         solve_batch(systems, {device(), types, method(), periodic, interleaved, in_place})) {
      EXPECT_EQ(outcome.status, TridiagonalStatus::solved);
      EXPECT_LE(outcome.backward_error, 16);
    }
  }
};

TEST_P(EachMethod, SolvesDominantSystemsOfAnyLength) {
  expect_solves(5, 9, ElementType::float32, false, false, false);
  if (!device().is_cpu() && !full()) return;
  const std::vector<Size> lengths = device().is_cpu()
                                        ? std::vector<Size>{1, 2, 3, 4, 8, 17, 64, 65, 1000, 20'001}
                                        : std::vector<Size>{1, 2, 65, 20'001};
  for (const Size n : lengths) {
    for (const bool periodic : {false, true}) {
      expect_solves(n, n > 1000 ? 2 : 19, ElementType::float32, periodic, n % 2 == 0, periodic);
      if (device().is_cpu()) expect_solves(n, 1, ElementType::float64, periodic, false, !periodic);
    }
  }
}

TEST_P(EachMethod, TakesEveryCombinationOfTypes) {
  const Types all[] = {ElementType::complex64,  {ElementType::float32, ElementType::complex64},
                       ElementType::complex128, {ElementType::float64, ElementType::complex128},
                       ElementType::float64,    ElementType::float32};
  for (int k = 0; k < 6; ++k) {
    if (everything() || k == static_cast<int>(method()) % 6)
      expect_solves(13, 11, all[k], true, k % 2 == 0, true);
    if (device().is_cpu()) expect_solves(301, 1 + k % 2 * 16, all[k], false, k == 3, false);
  }
}

TEST_P(EachMethod, ReportsAZeroPivotAndWhatIsNotFinite) {
  std::vector<System> systems(9, dominant_system(5, 1));
  systems[2].lower[3] = systems[2].diagonal[3] = systems[2].upper[3] = 0;
  systems[4].rhs[0] = NAN;
  systems[6].upper[1] = NAN;
  for (const bool periodic : {false, true}) {
    if (periodic && !everything()) continue;
    const std::vector<Outcome> outcomes =
        solve_batch(systems, {device(), ElementType::float32, method(), periodic});
    for (std::size_t p = 0; p < systems.size(); ++p) {
      const int expected = p == 2 ? 2 : p == 4 || p == 6 ? 3 : 0;
      EXPECT_EQ(outcomes[p].status, expected) << p;
      if (expected == 0) {
        EXPECT_TRUE(outcomes[p].backward_error <= 16) << p;
      }
      if (expected == 2) {
        EXPECT_TRUE(largest(outcomes[p].x) == 0);
      }
      if (expected == 3) {
        EXPECT_TRUE(std::isnan(outcomes[p].x[2].real()));
      }
    }
  }
}

// Short off-diagonals, a scalar, a 1-D array and a shift, along the middle axis of a reversed array.
TEST_P(EachMethod, BroadcastsItsCoefficientsAsTheReferenceDoes) {
  if (!everything() && method() != Method::automatic && method() != Method::pcr) GTEST_SKIP();
  constexpr ElementType type = ElementType::float64;
  const Array lower = random_array(type, {3, 6, 1}, 1);
  const Array upper = random_array(type, {7}, 2);
  const Array shift = random_array(type, {3, 5}, 3);
  const Array rhs = random_array(type, {3, 7, 5}, 4);
  TridiagonalOptions options;
  options.axes = {-2};
  options.method = method();
  const Array expected(type, rhs.shape());
  reference::solve_tridiagonal({lower, 5.5, upper, shift}, rhs, expected, options);

  const Array x(type, rhs.shape(), device(), {{1, -3, 21}, 16});
  const Array arrays[] = {lower.to(device()), upper.to(device()), shift.to(device()), rhs.to(device())};
  solve_tridiagonal({arrays[0], 5.5, arrays[1], arrays[2]}, arrays[3], x, options);
  EXPECT_TRUE(is_close(x, expected));
  EXPECT_TRUE(x.halo_is_intact());
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, EachMethod,
                         testing::Combine(testing::Values(Method::automatic, Method::qr, Method::thomas,
                                                          Method::cr, Method::pcr, Method::wang_mou,
                                                          Method::ladner_fischer),
                                          testing::ValuesIn(devices())),
                         [](const testing::TestParamInfo<MethodOnDevice>& each) {
                           return name_of(std::get<0>(each.param)) + ('_' + kind_of(std::get<1>(each.param)));
                         });

TEST(TridiagonalReference, PivotsClosesCornersAndTakesEigenObjects) {
  Eigen::VectorXd x(4);
  reference::solve_tridiagonal({Eigen::Vector3d::Ones(), 0, 1}, Eigen::Vector4d(2, 4, 6, 3), x);
  EXPECT_EQ(x, Eigen::Vector4d(1, 2, 3, 4));

  TridiagonalOptions periodic;
  periodic.periodic = true;
  Eigen::Vector3d y;
  reference::solve_tridiagonal({1, 4, 2}, Eigen::Vector3d(11, 15, 16), y, periodic);
  EXPECT_EQ(y, Eigen::Vector3d(1, 2, 3));

  Eigen::Vector2d z;
  EXPECT_TRUE(fails_with<TridiagonalError>(
      [&] {
        reference::solve_tridiagonal({1, 1, 1}, Eigen::Vector2d(1, 2), z);
      },
      {"singular"}));
}

// Its x is rounded once, to double.
TEST(TridiagonalReference, TakesAnyUnitsAndKnowsASingularMatrix) {
  const auto solve = [](const System& s, bool periodic) {
    const auto array = [](const Numbers& values) { return array_of(ElementType::float64, values); };
    const Array parts[] = {array(s.lower), array(s.diagonal), array(s.upper), array(s.rhs)};
    const Array status(ElementType::int32, {1});
    TridiagonalOptions options;
    options.periodic = periodic;
    reference::solve_tridiagonal({parts[0], parts[1], parts[2]}, parts[3], parts[3], status, options);
    return std::pair(static_cast<int>(status.values()[0].real()), parts[3].values());
  };
  for (const Size n : {3, 16, 200}) {
    for (const bool periodic : {false, true}) {
      const std::vector<System> all = hard_systems(n, 1);
      for (std::size_t i = 0; i <= dominant_members; ++i) {
        const System system = rescaled(all[i], 100, i);
        const auto [status, x] = solve(system, periodic);
        EXPECT_EQ(status, TridiagonalStatus::solved) << system.name << ' ' << n;
        EXPECT_LE(componentwise_error(system, x, periodic, 0x1p-52), 1) << system.name << ' ' << n;
      }
      const auto [status, x] = solve(neumann_system(n, periodic, true, 1), periodic);
      EXPECT_EQ(status, TridiagonalStatus::ill_conditioned);
      EXPECT_LE(largest(x), 8);
      System generator = constant_system(n, -2, 5, -3, 1);
      if (!periodic) generator.diagonal.front() = 2, generator.diagonal.back() = 3;
      EXPECT_NE(solve(rescaled(generator, 100, 1), periodic).first, TridiagonalStatus::solved) << n;
    }
  }
}

}  // namespace
}  // namespace bplg::test
