#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/proven.hpp>
#include <bplg/algorithms/tridiagonal/substitution.hpp>

namespace bplg::detail::banded {

Step pivots_step(Factors kind, ElementType type, Size rows) {
  return with_types(type, type, [&](auto c, auto /*the same*/) {
    using C = decltype(c);
    if constexpr (!is_complex<C>) {
      if (kind == Factors::proven) return make_step<Tuple<C, C, C, C>>(ProvenPivots{}, rows);
    }
    return make_step<Tuple<C, C, C, C>>(Pivots{}, rows);
  });
}

Step substitution_step(Factors kind, const Sweep& systems) {
  return with_types(coefficient_type(systems), systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    using In = Tuple<C, C, C, C, C, decltype(x)>;
    if constexpr (!is_complex<C>) {
      if (kind == Factors::proven) return make_step<In>(ProvenSubstitution{}, rows_of(systems));
    }
    return make_step<In>(CheckedSubstitution{}, rows_of(systems));
  });
}

}  // namespace bplg::detail::banded
