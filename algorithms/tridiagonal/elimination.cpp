#include <bplg/algorithms/tridiagonal/elimination.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {

TreeStep checked_elimination_step(const TreeSweep& systems) { return tree_step<CheckedElimination>(systems); }

TreeStep thomas_step(const TreeSweep& systems) {
  TreeStep step = tree_step<Thomas>(systems);
  step.serial = true;
  return step;
}

}  // namespace bplg::detail::tridiagonal
