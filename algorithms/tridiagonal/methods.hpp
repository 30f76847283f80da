// The methods as steps of a plan. Each has a source file of its own, since they are slow to compile.
#pragma once

#include <bplg/algorithms/tridiagonal/reduction.hpp>
#include <bplg/algorithms/tridiagonal/systems.hpp>
#include <bplg/plan/tree.hpp>

namespace bplg::detail::tridiagonal {

TreeStep first_try_step(const TreeSweep& systems);
TreeStep refinement_step(const TreeSweep& systems, bool is_last);
TreeStep two_sided_step(const TreeSweep& systems);
TreeStep thomas_step(const TreeSweep& systems, bool periodic);
TreeStep audit_step(const TreeSweep& systems);  // its sixth input is the x to judge

void plan_automatic(Planner& planner, const TreeSweep& systems, bool periodic);
void plan_qr(Planner& planner, const TreeSweep& systems, bool periodic);

// `cr`, `pcr` or `wang_mou`.
void plan_reduction(Planner& planner, TridiagonalMethod method, const TreeSweep& systems, bool periodic);

// Their steps, for systems of n rows whose coefficients and unknowns are all of one type.
std::vector<Step> cyclic_reduction_steps(ElementType type, Size n, Source source, bool parallel);
std::vector<Step> wang_mou_steps(ElementType type, Size n, Source source);

template <class Op>
TreeStep tree_step(const Op& op, const TreeSweep& systems) {
  return with_types(systems.inputs[diagonal_at].array.type, systems.output.type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_tree<C, C, C, C, decltype(x)>(op);
  });
}

}  // namespace bplg::detail::tridiagonal
