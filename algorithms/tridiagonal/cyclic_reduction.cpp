#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {

std::vector<Step> cyclic_reduction_steps(ElementType type, Size n, Source source, bool parallel) {
  return with_types(type, type, [&](auto value, auto /*the same*/) -> std::vector<Step> {
    using V = decltype(value);
    using In = Tuple<V, V, V, V, V>;
    const Reduction rows{{n, source}, {}};
    if (parallel) return {make_step<In>(ParallelReduction{rows}, n)};
    return {make_step<In>(CyclicReduction{rows}, n), make_step<UnitRow<V>>(BackSubstitution{}, n)};
  });
}

}  // namespace bplg::detail::tridiagonal
