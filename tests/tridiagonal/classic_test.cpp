// Cyclic reduction and its three relatives. methods_test.cpp has what they share with the other methods.
#include <bplg/plan/devices.hpp>

#include "systems.hpp"
#include "tests/support/dry_run.hpp"

namespace bplg::test {
namespace {

using Method = TridiagonalMethod;
constexpr ElementType float32 = ElementType::float32;

class ClassicMethod : public testing::TestWithParam<std::tuple<Method, Device>> {
 protected:
  static Method method() { return std::get<0>(GetParam()); }
  static Device device() { return std::get<1>(GetParam()); }

  static void expect_solves(const std::vector<System>& systems, const Conditions& given) {
    std::string plan;
    for (const Outcome& outcome : solve_batch(systems, given, &plan)) {
      EXPECT_EQ(outcome.status, TridiagonalStatus::solved) << systems[0].rows() << '\n' << plan;
      EXPECT_LE(outcome.backward_error, 16) << systems[0].rows() << '\n' << plan;
    }
  }

  static void expect_solves(Size n, bool periodic, bool interleaved, std::optional<Policy> policy = {}) {
    std::vector<System> systems;
    for (Size p = 0; p < (n > 2000 ? 2 : 11); ++p) systems.push_back(dominant_system(n, p));
    expect_solves(systems,
                  {device(), float32, method(), periodic, interleaved, n % 3 == 0, std::move(policy)});
  }
};

// Round the rows of a thread, of a warp and of a block. On a GPU each is a kernel to compile, so there the
// default run takes every twelfth.
TEST_P(ClassicMethod, SolvesAtEveryAwkwardLength) {
  std::vector<Size> lengths{1, 2, 3, 6, 12, 100, 1000, 3000};
  for (Size power = 8; power <= 8192; power *= 2)
    lengths.insert(lengths.end(), {power - 1, power, power + 1});
  const bool everything = device().is_cpu() || full();
  for (std::size_t i = everything ? 0 : 2 * static_cast<int>(method()) - 5; i < lengths.size();
       i += everything ? 1 : 12) {
    const std::size_t variant = i + i / 4;
    expect_solves(lengths[i], variant % 2 == 0, variant / 2 % 2 == 0);
    if (device().is_cpu()) expect_solves(lengths[i], variant % 2 != 0, variant / 2 % 2 != 0);
  }
}

// A method that shot from x[0] would overflow here.
TEST_P(ClassicMethod, IsAccurateOnAThousandRowsOfAConstantMatrix) {
  expect_solves({constant_system(1024, -1, 4, -1, 1)}, {device(), float32, method()});
}

TEST_P(ClassicMethod, TakesOnePassAndNoWorkspaceWhereASystemFitsOnChip) {
  for (const Size n : {2, 100, 512, 1024}) {
    for (int variant = 0; variant < 8; ++variant) {
      const int axis = n > 512 ? 1 : variant % 2;  // a block takes eight interleaved systems at a time
      // Eight systems of 512 rows need more than the 48 KB that a GPU may have through OpenCL.
      const std::size_t room = detail::backend_for(device())->limits().shared_bytes;
      if (axis == 0 && n == 512 && device().is_opencl() && room < 64 << 10) continue;
      TridiagonalOptions options = method();
      options.axes = {axis};
      options.periodic = variant / 2 == 3;
      Dims shape{5000, 5000};
      shape[axis] = n;
      const OutputView x(nullptr, float32, shape, device());
      shape[axis] = variant / 2 == 0 ? n - 1 : n;
      const InputView side(nullptr, float32, shape, device());
      const OutputView status(nullptr, ElementType::int32, {5000}, device());
      const TridiagonalPlan plan =
          plan_solve_tridiagonal({side, x, side, variant / 2}, x, x, status, DryRun()(options));
      EXPECT_EQ(plan.passes().size(), 1U) << plan.explain();
      EXPECT_EQ(plan.workspace_bytes(), 0U) << plan.explain();
    }
  }
}

// Tuning files of format 1 may hold these for the methods.
TEST_P(ClassicMethod, RunsUnderAPolicyOfRadicesOrPasses) {
  Policy policy;
  policy.radices = {4, 4, 4};
  policy.passes = {8, 8};
  expect_solves(64, false, false, policy);
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, ClassicMethod,
                         testing::Combine(testing::Values(Method::cr, Method::pcr, Method::wang_mou,
                                                          Method::ladner_fischer),
                                          testing::ValuesIn(devices())),
                         [](const auto& each) {
                           return name_of(std::get<0>(each.param)) + ('_' + kind_of(std::get<1>(each.param)));
                         });

}  // namespace
}  // namespace bplg::test
