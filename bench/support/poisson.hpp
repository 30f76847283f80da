// Poisson's equation in a cube of unit cells, and its check.
#pragma once

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

// u is zero on the faces across axis 0. Of the other two axes, the last `periodic` are so, and the rest have
// walls.
struct Cube {
  Size n;
  int periodic;
  ElementType type = ElementType::float64;

  Name name(const std::string& library) const;
};

using PoissonSolver = std::function<std::function<void()>(const Cube&, const Data& f, const Data& u)>;

// By default the solver is bplg's.
void add_poisson(const Cube& cube, Device device, const std::string& library = "bplg",
                 const PoissonSolver& solver = {});

}  // namespace bplg::bench
