#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/unpivoted.hpp>

namespace bplg::detail::tridiagonal {

Step thomas_step(const Sweep& systems, bool periodic) {
  Thomas op;
  op.needs_first = periodic;
  Step step = tree_step(op, systems);
  step.tree.serial = true;
  return step;
}

Step audit_step(const Sweep& systems) {
  return with_types(systems.inputs[diagonal_at].type, systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_step<Tuple<C, C, C, C, decltype(x), decltype(x)>>(Audit{}, rows_of(systems));
  });
}

}  // namespace bplg::detail::tridiagonal
