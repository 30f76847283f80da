#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/unpivoted.hpp>

namespace bplg::detail::tridiagonal {

TreeStep thomas_step(const TreeSweep& systems, bool periodic) {
  Thomas op;
  op.needs_first = periodic;
  TreeStep step = tree_step(op, systems);
  step.serial = true;
  return step;
}

TreeStep audit_step(const TreeSweep& systems) {
  return with_types(systems.inputs[diagonal_at].array.type, systems.output.type, [](auto c, auto x) {
    using C = decltype(c);
    return make_tree<C, C, C, C, decltype(x), decltype(x)>(Audit{});
  });
}

}  // namespace bplg::detail::tridiagonal
