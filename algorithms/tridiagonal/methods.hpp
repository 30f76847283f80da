// The methods as steps of a plan. Each has a source file of its own, since they are slow to compile.
#pragma once

#include <bplg/algorithms/tridiagonal/reduction.hpp>
#include <bplg/algorithms/tridiagonal/systems.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail::tridiagonal {

Step first_try_step(const Sweep& systems);
Step refinement_step(const Sweep& systems, bool is_last);
Step two_sided_step(const Sweep& systems);
Step thomas_step(const Sweep& systems, bool periodic);
Step audit_step(const Sweep& systems);  // its sixth input is the x to judge

// Each step after the first takes the systems that the one before has left pending.
inline void try_in_turn(Planner& planner, std::vector<Step> steps, Sweep systems) {
  for (Step& step : steps) step.tree.retries = &step != &steps.front();
  systems.chain.steps = std::move(steps);
  planner.sweep_axes({std::move(systems)});
}

void plan_automatic(Planner& planner, const Sweep& systems, bool periodic);
void plan_qr(Planner& planner, const Sweep& systems, bool periodic);

// `cr`, `pcr` or `wang_mou`.
void plan_reduction(Planner& planner, TridiagonalMethod method, const Sweep& systems, bool periodic);

// Their steps, for systems of n rows whose coefficients and unknowns are all of one type.
std::vector<Step> cyclic_reduction_steps(ElementType type, Size n, Source source, bool parallel);
std::vector<Step> wang_mou_steps(ElementType type, Size n, Source source);

template <class Op>
Step tree_step(const Op& op, const Sweep& systems) {
  return with_types(systems.inputs[diagonal_at].type, systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_step<Tuple<C, C, C, C, decltype(x)>>(op, rows_of(systems));
  });
}

}  // namespace bplg::detail::tridiagonal
