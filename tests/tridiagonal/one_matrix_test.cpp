// One matrix and many right-hand sides. tests/python/test_one_matrix.py checks the contract on hard matrices.
#include <bplg/algorithms/reference/tridiagonal.hpp>

#include "systems.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/dry_run.hpp"

namespace bplg::test {
namespace {

constexpr ElementType float32 = ElementType::float32;
constexpr ElementType float64 = ElementType::float64;

BPLG_ON_EACH_DEVICE(OneMatrix);

TEST_P(OneMatrix, IsFactoredOnceInACallIfManySystemsShareIt) {
  const auto first_steps = [&](const Dims& matrix, const Dims& shape) {
    const InputView a(nullptr, float32, matrix, GetParam());
    const OutputView x(nullptr, float32, shape, GetParam());
    return plan_solve_tridiagonal({a, a, -1}, x, x, DryRun()()).passes().at(1).steps;
  };
  EXPECT_TRUE(mentions(first_steps({128}, {256, 256, 128}), {"substitution"}));
  EXPECT_TRUE(mentions(first_steps({256, 1, 128}, {256, 256, 128}), {"substitution"}));
  EXPECT_FALSE(mentions(first_steps({256, 256, 128}, {256, 256, 128}), {"substitution"}));
  EXPECT_FALSE(mentions(first_steps({128}, {2, 128}), {"substitution"}));
}

TEST_P(OneMatrix, APlanKeepsItsOwnCopyAndAgreesWithTheReference) {
  const Dims shape{5, 37, 70};
  for (int variant = 0; variant < (GetParam().is_cpu() || full() ? 6 : 2); ++variant) {
    TridiagonalOptions options;
    options.axes = {1 + variant % 2};
    options.periodic = variant % 3 == 1;
    const Size n = shape[options.axes[0]];
    const ElementType real = variant < 2 ? float32 : float64;
    const ElementType type = variant < 4 ? real : complex_type(real);
    const Array lower = random_array(real, {options.periodic ? n : n - 1}, 1);
    const Array rhs = random_array(type, shape, 2);
    const Array expected(type, shape);
    reference::solve_tridiagonal({lower, 4, 0.5}, rhs, expected, options);

    const Array x(rhs, type, GetParam(), {{}, 32});
    const Array given = lower.to(variant % 2 == 0 ? Device::cpu() : GetParam());
    const FactoredPlan plan = plan_solve_tridiagonal_with({given, 4, 0.5}, x, x, options);
    given.assign(random_array(real, given.shape(), 3));
    EXPECT_TRUE(mentions(plan.passes().at(0).steps, {"substitution"}));
    for (int run = 0; run < 2; ++run) {
      x.assign(rhs);
      EXPECT_EQ(plan(x, x), TridiagonalStatus::solved);
      EXPECT_TRUE(is_close(x, expected)) << variant;
    }
    EXPECT_TRUE(x.halo_is_intact());
  }
}

TEST_P(OneMatrix, APlanPivotsIfItMustAndReportsEachSystem) {
  Numbers values(std::size_t{32} * 4, 1);
  values[7 * 4] = NAN;
  const Array x = array_of(float32, values, {32, 4}, GetParam());
  const Array status(ElementType::int32, {32}, GetParam());
  plan_solve_tridiagonal_with({1, 0, 1}, x, x, status)(x, x, status);
  const Numbers solved = x.values();
  for (Size system = 0; system < 32; ++system) {
    EXPECT_EQ(status.values()[system].real(),
              system == 7 ? TridiagonalStatus::not_finite : TridiagonalStatus::solved);
    if (system == 7) continue;
    EXPECT_LT(distance({solved.begin() + 4 * system, solved.begin() + 4 * system + 4}, {0, 1, 1, 0}), 1e-6)
        << system;
  }
}

TEST(OneMatrixErrors, NameTheirCause) {
  const Array x(float32, {3, 8});
  const Array diagonal = random_array(float32, {7}, 1);
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        plan_solve_tridiagonal_with({1, diagonal, 1}, x, x);
      },
      {"diagonal has length 7", "8 rows needs 8"}));
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        plan_solve_tridiagonal_with({1, InputView(nullptr, float32, {8}), 1}, x, x);
      },
      {"reads diagonal", "null"}));
}

}  // namespace
}  // namespace bplg::test
