#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/pivoting.hpp>

namespace bplg::detail::tridiagonal {

TreeStep checked_pivoting_step(const TreeSweep& systems) { return tree_step<CheckedPivoting>(systems); }

}  // namespace bplg::detail::tridiagonal
