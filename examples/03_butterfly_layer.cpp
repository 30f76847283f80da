// An operator with a table, which differs from node to node: a butterfly layer of random rotations.
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference/butterfly.hpp>

#include <cmath>

#include "operators/butterfly_layer.hpp"
#include "tutorial.hpp"

int main(int argc, char** argv) {
  constexpr int stages = 10;
  constexpr int nodes = 1 << (stages - 1);
  std::vector<float> weights;
  for (int stage = 0; stage < stages; ++stage) {
    const std::vector<float> angles = noise(nodes);
    for (const float angle : angles) weights.push_back(std::cos(angle));
    for (const float angle : angles) weights.push_back(-std::sin(angle));
    for (const float angle : angles) weights.push_back(std::sin(angle));
    for (const float angle : angles) weights.push_back(std::cos(angle));
  }

  // From a view, the table is an argument of the call, and may change from run to run. From the vector
  // itself, the plan would keep a copy of it.
  const ButterflyLayer layer{bplg::view(weights)};

  const bplg::Dims shape{32, 2 * nodes};
  const std::vector<float> x = noise(shape[0] * shape[1]);
  std::vector<float> y(x.size());

  // The plan serves any arrays of these layouts.
  const bplg::Plan plan =
      bplg::plan_butterfly(layer, bplg::view(x, shape), bplg::view(y, shape), options_from(argc, argv));
  plan(bplg::view(x, shape), bplg::view(weights), bplg::view(y, shape));

  std::vector<double> expected(x.size());
  bplg::reference::butterfly(layer, bplg::view(x, shape), bplg::view(expected, shape));
  return verdict(y, expected);
}
