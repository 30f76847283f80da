// The systems that users have most must not need the fallback.
#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/plan/program.hpp>

#include <cmath>

#include "systems.hpp"

namespace bplg::test {
namespace {

namespace solver = detail::banded;

struct Matrix {
  const char* name;
  double side, diagonal;
  double variation;  // of each coupling, relative; the row sums stay
  bool is_regular_with_corners;
};

// Noise, a smooth wave, an impulse and a wide bell take turns.
std::complex<double> rhs_at(Size system, Size i, Size n, std::mt19937_64& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  const double t = static_cast<double>(i - system * 37 % n) / static_cast<double>(n);
  const double sizes[] = {1, std::sin(static_cast<double>(system) * t + 1), t == 0 ? 1.0 : 0,
                          std::exp(-10 * t * t)};
  return sizes[system % 4] *
         (system % 4 == 0 ? std::complex(uniform(random), uniform(random)) : std::complex(1.0, 0.7));
}

// How many of `count` systems the first try leaves pending.
Size pending(const Matrix& given, Size count, Size n, Types types, bool periodic, Device device) {
  std::mt19937_64 random(n);
  Numbers parts[4];
  for (Size system = 0; system < count; ++system) {
    std::vector<double> sides(n);
    for (double& side : sides)
      side = given.side * (1 + given.variation * std::generate_canonical<double, 53>(random));
    for (Size i = 0; i < n; ++i) {
      const double next = sides[(i + 1) % n];
      parts[0].emplace_back(sides[i]);
      parts[1].emplace_back(given.diagonal * (sides[i] + next) / (2 * given.side));
      parts[2].emplace_back(next);
      parts[3].push_back(rhs_at(system, i, n, random));
    }
  }
  // A real type drops the imaginary parts.
  for (int k = 0; k < 3; ++k) {
    for (auto& entry : parts[k]) entry *= std::complex(1.0, 1.0);
  }
  const auto array = [&](int k) {
    return array_of(k < 3 ? types.coefficients : types.unknowns, parts[k], {count, n}, device);
  };
  const Array arrays[] = {array(0), array(1), array(2), array(3)};
  const Array status(ElementType::int32, {count}, device);
  const TridiagonalMatrix matrix{arrays[0], arrays[1], arrays[2]};
  const OutputView x = arrays[3];
  const OutputView& outcome = status;
  const solver::Views views(matrix, types.coefficients, x, x, outcome);
  detail::Planner planner({}, {views[0], views[1], views[2], views[3], x}, {x, outcome});
  const detail::Sweep systems = solver::describe_systems(planner, views, 1, periodic);
  solver::try_in_turn(planner, {solver::first_try_step(systems)}, systems);
  detail::program_of(planner.finish()).run(views.data(), views.size(), {});
  const Numbers codes = status.values();
  return std::count(codes.begin(), codes.end(), double{Verdict::pending});
}

class TheFirstTry : public testing::TestWithParam<Device> {};

TEST_P(TheFirstTry, KeepsNinetyNineInAHundredSplineAdiAndPoissonSystems) {
  const Matrix matrices[] = {{"spline", 1, 4, 0, true},
                             {"spline on uneven knots", 0.01, 0.04, 9, true},
                             {"ADI", -0.5, 2, 0, true},
                             {"ADI with a long step", -1000, 2001, 1, true},
                             {"a mode of Poisson's equation", 1e6, -2.0001e6, 0, true},
                             {"Poisson", -1, 2, 0, false}};
  const bool everything = GetParam().is_cpu() || full();
  const Types all[] = {ElementType::float32,
                       ElementType::float64,
                       {ElementType::float32, ElementType::complex64},
                       ElementType::complex128};
  for (int k = 0; k < (everything ? 4 : 1); ++k) {
    for (const Size n : GetParam().is_cpu() ? std::vector<Size>{64, 1024} : std::vector<Size>{512}) {
      for (const Matrix& matrix : matrices) {
        for (const bool periodic : {false, true}) {
          if (periodic && !(matrix.is_regular_with_corners && everything)) continue;
          const Size count = GetParam().is_cpu() ? 300 : 104;
          EXPECT_LT(100 * pending(matrix, count, n, all[k], periodic, GetParam()), count)
              << matrix.name << ", " << n << ' ' << name_of(all[k].unknowns)
              << (periodic ? ", periodic" : "");
        }
      }
    }
  }
}

TEST_P(TheFirstTry, KeepsNoNeumannSystem) {
  EXPECT_EQ(pending({"Neumann", -1, 2, 3, false}, 16, 512, ElementType::float32, true, GetParam()), 16);
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, TheFirstTry, testing::ValuesIn(devices()), device_label);

}  // namespace
}  // namespace bplg::test
