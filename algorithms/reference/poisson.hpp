// The reference of <bplg/algorithms/poisson.hpp>.
#pragma once

#include <bplg/algorithms/poisson.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference {

/// It uses no transform. It finds the eigenvectors of the second differences along all the axes but the
/// longest, and eliminates along that one. So its time grows with the cube of the second longest. The arrays
/// may have any floating-point types.
void solve_poisson(const Input& f, const Output& u, const PoissonOptions& options);

}  // namespace bplg::reference
