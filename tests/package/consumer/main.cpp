// A user's program. It runs its own operator on every device that is present, and fails on a wrong answer.
#include <bplg/algorithms/all.hpp>

#include <iostream>
#include <vector>

#include "running_max.hpp"

namespace {

bool is_right_on(bplg::Device device) {
  const std::vector<float> x{3, 1, 4, 1, 5, 9, 2, 6};
  std::vector<float> y(x.size());
  bplg::Options options;
  options.device = device;
  bplg::butterfly(RunningMax{}, bplg::view(x, {2, 4}), bplg::view(y, {2, 4}), options);
  const bool right = y == std::vector<float>{3, 3, 4, 4, 5, 9, 9, 9};
  std::cout << device.name() << (right ? ": right\n" : ": wrong\n");
  return right;
}

}  // namespace

int main() {
  const bool has_gpu = bplg::gpu_count() > 0;
  return is_right_on(bplg::Device::cpu()) && (!has_gpu || is_right_on(bplg::Device::cuda())) ? 0 : 1;
}
