// The systems that users have most must not need the fallback.
#include <bplg/algorithms/pentadiagonal/methods.hpp>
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

// How many systems along axis 1 a part of a solver's plan leaves pending. It overwrites the right-hand sides.
template <class AddToPlan>
Size left_pending(const solver::Coefficients& matrix, ElementType coefficients, const OutputView& x,
                  bool periodic, const AddToPlan& add_to_plan) {
  const Array status(ElementType::int32, {x.shape()[0]}, x.device());
  const OutputView& outcome = status;
  const solver::Views views(matrix, coefficients, x, x, outcome);
  std::vector<InputView> inputs;
  for (int i = 0; i <= matrix.count(); ++i) inputs.push_back(views[i]);
  detail::Planner planner({}, inputs, {x, outcome});
  add_to_plan(planner, solver::describe_systems(planner, views, 1, periodic));
  detail::program_of(planner.finish()).run(views.data(), views.size(), {});
  const Numbers codes = status.values();
  return std::count(codes.begin(), codes.end(), double{Verdict::pending});
}

// With a kind of factoring, all `count` systems have the first one's matrix.
Size pending(const Matrix& given, Size count, Size n, Types types, bool periodic, Device device,
             solver::Factoring kind = solver::Factoring::none) {
  const bool shared = kind != solver::Factoring::none;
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
    const Size lines = k < 3 && shared ? 1 : count;
    parts[k].resize(lines * n);
    return array_of(k < 3 ? types.coefficients : types.unknowns, parts[k], {lines, n}, device);
  };
  const Array arrays[] = {array(0), array(1), array(2), array(3)};
  const TridiagonalMatrix matrix{arrays[0], arrays[1], arrays[2]};
  return left_pending(matrix, types.coefficients, arrays[3], periodic,
                      [&](detail::Planner& planner, const detail::Sweep& systems) {
                        if (shared)
                          return solver::plan_substitution(planner, systems,
                                                           solver::factor_in_run(planner, systems, kind));
                        solver::try_in_turn(planner, {solver::first_try_step(systems)}, systems);
                      });
}

const Matrix usual_matrices[] = {{"spline", 1, 4, 0, true},
                                 {"spline on uneven knots", 0.01, 0.04, 9, true},
                                 {"ADI", -0.5, 2, 0, true},
                                 {"ADI with a long step", -1000, 2001, 1, true},
                                 {"a mode of Poisson's equation", 1e6, -2.0001e6, 0, true},
                                 {"Poisson", -1, 2, 0, false}};

class TheFirstTry : public testing::TestWithParam<Device> {};

TEST_P(TheFirstTry, KeepsNinetyNineInAHundredSplineAdiAndPoissonSystems) {
  const bool everything = GetParam().is_cpu() || full();
  const Types all[] = {ElementType::float32,
                       ElementType::float64,
                       {ElementType::float32, ElementType::complex64},
                       ElementType::complex128};
  for (int k = 0; k < (everything ? 4 : 1); ++k) {
    for (const Size n : GetParam().is_cpu() ? std::vector<Size>{64, 1024} : std::vector<Size>{512}) {
      for (const Matrix& matrix : usual_matrices) {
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

// What it leaves goes to the next try, and so costs only time.
TEST_P(TheFirstTry, WithOneMatrixKeepsNineInTenAndAllThatAreWellConditioned) {
  using solver::Factoring;
  const bool is_cpu = GetParam().is_cpu();
  const std::pair<Factoring, bool> tries[] = {{Factoring::in_pieces, true},
                                              {Factoring::in_pieces, false},
                                              {Factoring::serial, false},
                                              {Factoring::cyclic, true}};
  for (int k = 0; k < (is_cpu ? 4 : full() ? 2 : 1); ++k) {
    const auto [kind, periodic] = tries[k];
    for (const ElementType type : {ElementType::float32, ElementType::float64}) {
      if (type == ElementType::float64 && !is_cpu) continue;
      for (const Matrix& matrix : usual_matrices) {
        if (periodic && !matrix.is_regular_with_corners) continue;
        const Size count = is_cpu ? 300 : 104;
        const bool is_easy = std::abs(matrix.diagonal) >= 3 * std::abs(matrix.side);
        EXPECT_LE(pending(matrix, count, 512, type, periodic, GetParam(), kind), is_easy ? 0 : count / 10)
            << matrix.name << ' ' << name_of(type) << ", try " << k;
      }
      if (periodic) {
        EXPECT_EQ(pending({"Neumann", -1, 2, 0, false}, 32, 512, type, true, GetParam(), kind), 32) << k;
      }
    }
  }
}

TEST_P(TheFirstTry, OfFiveDiagonalsKeepsCompactSchemesAndSmoothers) {
  const bool is_cpu = GetParam().is_cpu();
  // Lele's tenth-order derivative and his filter; Whittaker's smoother with λ = 10.
  const double bands[][3] = {{0.05, 0.5, 1}, {0.1702929, 0.6522474, 1}, {10, -40, 61}};
  for (const auto& [far, near, diagonal] : bands) {
    for (const Size n : is_cpu ? std::vector<Size>{7, 64, 1000} : std::vector<Size>{512}) {
      for (const bool periodic : {true, false}) {
        const Size count = is_cpu ? 300 : 24;
        const Array x = random_array(ElementType::float32, {count, n}, 1, GetParam());
        const PentadiagonalMatrix matrix{far, near, diagonal, near, far};
        const auto eliminate = [](detail::Planner& planner, const detail::Sweep& systems) {
          solver::try_in_turn(planner, {solver::pair_elimination_step(systems)}, systems);
        };
        EXPECT_LT(100 * left_pending(matrix, x.type(), x, periodic, eliminate), count)
            << near << ' ' << n << ' ' << periodic;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, TheFirstTry, testing::ValuesIn(devices()), device_label);

}  // namespace
}  // namespace bplg::test
