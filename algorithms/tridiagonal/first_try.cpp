#include <bplg/algorithms/tridiagonal/first_try.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {

TreeStep first_try_step(const TreeSweep& systems) { return tree_step(FirstTry{}, systems); }

}  // namespace bplg::detail::tridiagonal
