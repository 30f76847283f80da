/// Runs an operator of your own, or a pipeline of several, on every line of an array.
///
/// `in` and `out` are typed views, or zips of them. Inputs broadcast as in NumPy. A `Merge` or a `Split`
/// takes lengths that are products of its radices. With an `identity` it takes any length: the line is
/// padded, and the results for the padding are dropped. Several axes are taken in the order given.
///
/// For a `Window`, a `Gather` or a `Serial`, the options are `VolumeOptions`, and the arrays may hold any
/// real types. So may those of a lone `Map`, if one holds bool or an integer of 8 or 16 bits. The operator's
/// `V` is then its `using Value = …;` if it has one; else `int` for those types, and the array's own for
/// others.
#pragma once

#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/algorithms/pipeline.hpp>

namespace bplg {

/// Makes a plan, which copies the operator and its tables. Run it as `plan(in, out)`. The extra arrays of a
/// pipeline's maps come after the inputs, as in `plan(in, gains, out)` or `plan(zip(in, a, b), out)`. Tables
/// that are views are not copied: they come next, as in `plan(in, weights, out)`.
template <class Op, class In, class Out>
Plan plan_butterfly(const Op& op, const In& in, const Out& out, const detail::OptionsFor<Op>& options = {}) {
  if constexpr (detail::runs_on_volumes<Op, In, Out>)
    return detail::plan_volume(op, in, out, options);
  else
    return detail::plan_stages(detail::stages_of(op), in, out, options);
}

/// Plans and runs. The plan is cached for later calls whose operator has equal members and tables; a table
/// that is a view may change freely. But an operator with a `weight` function is planned again on every
/// call, so keep a plan for it.
template <class Op, class In, class Out>
void butterfly(const Op& op, const In& in, const Out& out, const detail::OptionsFor<Op>& options = {}) {
  if constexpr (detail::runs_on_volumes<Op, In, Out>)
    detail::run_volume(op, in, out, options);
  else
    detail::run_stages(detail::stages_of(op), in, out, options);
}

}  // namespace bplg
