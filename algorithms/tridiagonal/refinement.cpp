#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/refinement.hpp>

namespace bplg::detail::tridiagonal {

Step refinement_step(const Sweep& systems, bool is_last) {
  Refinement op;
  op.is_last = is_last;
  return tree_step(op, systems);
}

}  // namespace bplg::detail::tridiagonal
