// The methods as steps of a plan. Each has a source file of its own, since they are slow to compile.
#pragma once

#include <bplg/algorithms/banded/systems.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail::banded {

Step pair_elimination_step(const Sweep& systems);
Step pentadiagonal_qr_step(const Sweep& systems);

template <class Op>
Step pentadiagonal_step(const Op& op, const Sweep& systems) {
  return with_types(coefficient_type(systems), systems.outputs[0].type, [&](auto c, auto x) {
    using C = decltype(c);
    return make_step<Tuple<C, C, C, C, C, C, decltype(x)>>(op, rows_of(systems));
  });
}

}  // namespace bplg::detail::banded
