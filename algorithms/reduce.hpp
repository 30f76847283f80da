/// One result for each line along one axis:
///
///   y = x[0] ∘ x[1] ∘ … ∘ x[n − 1]
///
/// Operands keep their order, but are grouped as a tree.
#pragma once

#include <bplg/algorithms/scan.hpp>

namespace bplg {

/// The options of `reduce`. An `Operation` converts to it.
struct ReduceOptions : Options {
  Operation op = Operation::sum;  ///< the choice of ∘

  ReduceOptions() = default;
  ReduceOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  ReduceOptions(Operation operation) : op(operation) {}        // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, ReduceOptions>>
  ReduceOptions(const Other& of_another_family) = delete;
};

/// A reduction with a built-in operation. `out` has the type of `in`. Its shape either leaves out the axis or
/// has a length of 1 there. The sum of no elements is 0, and their product is 1.
void reduce(const InputView& in, const OutputView& out, const ReduceOptions& options = {});
Plan plan_reduce(const InputView& in, const OutputView& out, const ReduceOptions& options = {});

/// A reduction with your own function, written as for `scan`. Here `out` must keep the axis, with a length of
/// 1.
template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
void reduce(const Combine& combine, const In& in, const Out& out, const Options& options = {}) {
  butterfly(detail::Reduction<Combine>{combine}, in, out, options);
}
template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
Plan plan_reduce(const Combine& combine, const In& in, const Out& out, const Options& options = {}) {
  return plan_butterfly(detail::Reduction<Combine>{combine}, in, out, options);
}

}  // namespace bplg
