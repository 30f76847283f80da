// A first operator: the Walsh–Hadamard transform, from a sum and a difference.
//
// An operator lives in a header of its own, because the GPU's kernel is compiled from that text at run time.
// In your own project, embed it with bplg_add_operators(app operators/hadamard.hpp).
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference/butterfly.hpp>

#include "operators/hadamard.hpp"
#include "tutorial.hpp"

int main(int argc, char** argv) {
  const bplg::Options options = options_from(argc, argv);
  const bplg::Dims shape{16, 4096};
  const std::vector<float> x = noise(shape[0] * shape[1]);
  std::vector<float> y(x.size());

  // Every row goes through the network's twelve stages.
  bplg::butterfly(Hadamard{}, bplg::view(x, shape), bplg::view(y, shape), options);

  // A plan does the same, and can say what the engine made of your radix 2.
  std::cout
      << bplg::plan_butterfly(Hadamard{}, bplg::view(x, shape), bplg::view(y, shape), options).explain();

  // The reference runs any operator a node at a time, in wider precision.
  std::vector<double> expected(x.size());
  bplg::reference::butterfly(Hadamard{}, bplg::view(x, shape), bplg::view(expected, shape));
  return verdict(y, expected);
}
