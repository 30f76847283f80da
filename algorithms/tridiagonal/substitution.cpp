#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/serial_substitution.hpp>
#include <bplg/algorithms/tridiagonal/substitution.hpp>

namespace bplg::detail::banded {

Step factors_step(Factoring kind, ElementType type, Size rows) {
  return with_types(type, type, [&](auto c, auto /*the same*/) {
    using C = decltype(c);
    if constexpr (!is_complex<C>) {
      if (kind != Factoring::in_pieces) return make_step<Tuple<C, C, C, C>>(SerialFactors{}, rows);
    }
    return make_step<Tuple<C, C, C, C>>(Pivots{}, rows);
  });
}

Step substitution_step(Factoring kind, const Sweep& systems) {
  return with_types(coefficient_type(systems), systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    using X = decltype(x);
    const Size n = rows_of(systems);
    if constexpr (!is_complex<C>) {
      if (kind == Factoring::serial) return make_step<Tuple<C, C, C, C, C, X>>(ProvenSubstitution{}, n);
      if (kind == Factoring::cyclic)
        return make_step<Tuple<C, C, C, C, C, C, C, C, C, X>>(CyclicSubstitution{}, n);
    }
    return make_step<Tuple<C, C, C, C, C, X>>(CheckedSubstitution{}, n);
  });
}

}  // namespace bplg::detail::banded
