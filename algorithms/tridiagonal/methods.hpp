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

// How systems that share a matrix use its factors.
enum class Factoring {
  none,
  serial,     // as serial_substitution.hpp says, without corners
  cyclic,     // and with them
  in_pieces,  // as substitution.hpp says
};

// Each output of the first is an array of factors. The second takes the leading ones, before the right-hand
// side.
Step factors_step(Factoring kind, ElementType type, Size rows);
Step substitution_step(Factoring kind, const Sweep& systems);

// The fastest kind, if the factors are `kept` from one run to the next or if they are not.
Factoring factoring_for(const Planner& planner, const Sweep& systems, bool periodic, bool kept);

// The systems' shape, with 1 on each axis along which they share their matrix.
Dims shape_of_matrices(const Sweep& systems);

// Writes the step's outputs to arrays of that shape. Only the first four inputs of `systems` are read.
void plan_factors(Planner& planner, Step step, const Sweep& systems, const std::vector<Operand>& arrays);

struct Factors {
  Factoring kind;
  std::vector<Operand> arrays;
};

Factors factor_in_run(Planner& planner, const Sweep& systems, Factoring kind);

// It leaves pending the systems whose x it cannot vouch for.
void plan_substitution(Planner& planner, Sweep systems, const Factors& factors);

void plan_method(Planner& planner, TridiagonalMethod method, const Sweep& systems, bool periodic,
                 const std::optional<Factors>& kept = {});

template <class Op>
Step tree_step(const Op& op, const Sweep& systems) {
  return with_types(coefficient_type(systems), systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_step<Tuple<C, C, C, C, decltype(x)>>(op, rows_of(systems));
  });
}

}  // namespace bplg::detail::banded
