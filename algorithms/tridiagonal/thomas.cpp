#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/thomas.hpp>

namespace bplg::detail::banded {

Step thomas_step(const Sweep& systems, bool periodic) {
  Thomas op;
  op.needs_first = periodic;
  Step step = tree_step(op, systems);
  step.tree.serial = true;
  return step;
}

}  // namespace bplg::detail::banded
