// ptxas fuses products with sums, which the simulator does only when asked.
#include <bplg/algorithms/all.hpp>

#include "systems.hpp"

namespace bplg::test {
namespace {

TEST(FusedProducts, ChangeTheLastBitsOfASolutionButNotItsAccuracy) {
  BPLG_SKIP_WITHOUT_SIMULATOR();
  const auto solve_with = [](const char* fuse) {
    const ScopedVariable mode("BPLG_SIM_FUSE", fuse);
    clear_caches();  // a kernel keeps the mode in which it was loaded
    const Outcome outcome = solve_batch({dominant_system(100, 1)}, {Device::cuda(), ElementType::float32})[0];
    clear_caches();
    EXPECT_EQ(outcome.status, TridiagonalStatus::solved) << fuse;
    EXPECT_LE(outcome.backward_error, 16) << fuse;
    return outcome.x;
  };
  EXPECT_GT(distance(solve_with("0"), solve_with("1")), 0);
}

}  // namespace
}  // namespace bplg::test
