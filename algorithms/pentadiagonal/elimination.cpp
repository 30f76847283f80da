#include <bplg/algorithms/pentadiagonal/elimination.hpp>
#include <bplg/algorithms/pentadiagonal/methods.hpp>

namespace bplg::detail::banded {

Step pair_elimination_step(const Sweep& systems) { return pentadiagonal_step(PairElimination{}, systems); }

}  // namespace bplg::detail::banded
