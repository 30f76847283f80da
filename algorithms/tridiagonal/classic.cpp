#include <bplg/algorithms/tridiagonal/classic.hpp>
#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::banded {

Step classic_step(TridiagonalMethod method, const Sweep& systems, bool periodic) {
  const auto step = [&](auto op) {
    op.periodic = periodic;
    return tree_step(op, systems);
  };
  if (method == TridiagonalMethod::cr) return step(CyclicReduction{});
  if (method == TridiagonalMethod::pcr) return step(ParallelCyclicReduction{});
  return method == TridiagonalMethod::wang_mou ? step(WangMou{}) : step(LadnerFischer{});
}

}  // namespace bplg::detail::banded
