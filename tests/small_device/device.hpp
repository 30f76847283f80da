// A simulated device of 256 threads and 32 KB of shared memory a block. It refuses any larger launch.
#pragma once

#include <bplg/runtime/gpu_info.hpp>

#include "tests/support/calls.hpp"
#include "tests/support/process.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {

inline constexpr Device gpu = Device::cuda();

// A process reads a device's limits once, so every test of this program must have this fixture.
class SmallDevice : public testing::Test {
 protected:
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }

  // Runs `body` in a process whose device also has warps of this size.
  template <class Body>
  static void with_warps_of(int threads, const Body& body) {
    const ScopedVariable warp("BPLG_SIM_WARP_SIZE", std::to_string(threads));
    in_fresh_process([&] {
      ASSERT_EQ(detail::gpu_info(0).warp_size, threads);
      body();
    });
  }

 private:
  ScopedVariable threads_{"BPLG_SIM_BLOCK_THREADS", "256"};
  ScopedVariable shared_{"BPLG_SIM_BLOCK_SHARED", "32768"};
};

}  // namespace bplg::test
