// solve_poisson on a GPU, beside one plain copy. It makes up to five passes over memory.
#include "bench/support/poisson.hpp"

#include "bench/gpu/cuda.hpp"

namespace bplg::bench {
namespace {

const Cases poisson_cases([] {
  for (const ElementType type : {ElementType::float32, ElementType::float64}) {
    for (const int periodic : {0, 2}) {
      const Cube cube{checking() ? 16 : 512, periodic, type};
      add_poisson(cube, Device::cuda());
      add_copy(cube.name(""), 2 * cube.n * cube.n * cube.n * size_of(type));
    }
  }
});

}  // namespace
}  // namespace bplg::bench
