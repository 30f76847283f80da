#include <bplg/algorithms/tridiagonal/first_try.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::banded {

Step first_try_step(const Sweep& systems) { return tree_step(FirstTry{}, systems); }

}  // namespace bplg::detail::banded
