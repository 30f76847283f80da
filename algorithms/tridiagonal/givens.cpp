#include <bplg/algorithms/tridiagonal/givens.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {

TreeStep givens_step(const TreeSweep& systems) { return tree_step<Givens>(systems); }

}  // namespace bplg::detail::tridiagonal
