// The methods as steps of a plan. Each has a source file of its own, since they are slow to compile.
#pragma once

#include <bplg/algorithms/banded/systems.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail::banded {

Step first_try_step(const Sweep& systems);
Step qr_step(const Sweep& systems, bool is_last);
Step two_sided_step(const Sweep& systems);
Step thomas_step(const Sweep& systems, bool periodic);
Step classic_step(TridiagonalMethod method, const Sweep& systems, bool periodic);

// How systems that share a matrix use its pivots: not at all, or as proven.hpp or substitution.hpp says.
enum class Factors { none, proven, checked };

Step pivots_step(Factors kind, ElementType type, Size rows);
Step substitution_step(Factors kind, const Sweep& systems);  // its fifth input is the pivots' reciprocals

// The kind that is fastest, if the pivots are `kept` from one run to the next or if they are not.
Factors factors_for(const Planner& planner, const Sweep& systems, bool periodic, bool kept);

// The systems' shape, with 1 on each axis along which they share their matrix.
Dims shape_of_matrices(const Sweep& systems);

// Writes the pivots' reciprocals to an array of that shape. Only the first four inputs of `systems` are read.
void plan_pivots(Planner& planner, Factors kind, const Sweep& systems, const Operand& inverses);

struct KeptPivots {
  Factors kind;
  Operand inverses;
};

void plan_method(Planner& planner, TridiagonalMethod method, const Sweep& systems, bool periodic,
                 const std::optional<KeptPivots>& kept = {});

template <class Op>
Step tree_step(const Op& op, const Sweep& systems) {
  return with_types(coefficient_type(systems), systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_step<Tuple<C, C, C, C, decltype(x)>>(op, rows_of(systems));
  });
}

}  // namespace bplg::detail::banded
