// The main of every GoogleTest program. Tests run on the GPU if there is one, else on the simulator.
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/support/environment.hpp"

int main(int argc, char** argv) {
  bplg::test::prepare_environment();
  // A test that wants a tuning file names its own.
  const bplg::test::ScopedVariable no_config("BPLG_CONFIG", std::nullopt);
  testing::InitGoogleTest(&argc, argv);
  if (!testing::GTEST_FLAG(list_tests)) {
    const char* gpu = bplg::test::has_cuda() ? " and the GPU" : " only";
    std::printf("Testing on the CPU%s.\n", bplg::test::simulated() ? " and the simulator" : gpu);
  }
  return RUN_ALL_TESTS();
}
