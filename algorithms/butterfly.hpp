// Runs an operator of your own, or a pipeline of several, over every line of an array.
//
// `in` and `out` are typed views, or zips of them; inputs broadcast as in NumPy. A Merge or a Split takes
// the lengths that are products of its radices. With an `identity` it takes any: the line is padded to the
// next such length, and what the padding becomes is dropped. Several axes are taken in the order given.
#pragma once

#include <bplg/algorithms/butterfly/lowering.hpp>
#include <bplg/algorithms/pipeline.hpp>

namespace bplg {

// The plan copies the operator and its tables. Run it as plan(in, out); arrays that ride along a pipeline's
// maps follow the inputs, as in plan(in, weights, out) or plan(zip(in, a, b), out).
template <class Op, class In, class Out>
Plan plan_butterfly(const Op& op, const In& in, const Out& out, const Options& options = {}) {
  return detail::plan_stages(detail::stages_of(op), in, out, options);
}

// Keeps the plan for a later call with equal members and tables.
template <class Op, class In, class Out>
void butterfly(const Op& op, const In& in, const Out& out, const Options& options = {}) {
  detail::run_stages(detail::stages_of(op), in, out, options);
}

}  // namespace bplg
