#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/two_sided.hpp>

namespace bplg::detail::banded {

Step two_sided_step(const Sweep& systems) { return tree_step(TwoSided{}, systems); }

}  // namespace bplg::detail::banded
