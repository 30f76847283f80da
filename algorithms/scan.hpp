// The inclusive scan, y[k] = x[0] ∘ x[1] ∘ … ∘ x[k], at any length. Several axes are scanned in turn.
// Operands keep their order but are grouped as a tree, so a float sum's error grows as log N.
#pragma once

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/scan/prefix.hpp>

namespace bplg {
namespace detail {

template <class Combine>
using IfCombiner = std::enable_if_t<!std::is_base_of_v<InputView, Combine>>;

}  // namespace detail

// Sums, of any one element type. Integers wrap around. Sixteen-bit floats are summed in float.
void scan(const InputView& in, const OutputView& out, const Options& options = {});
Plan plan_scan(const InputView& in, const OutputView& out, const Options& options = {});

// With any associative ∘, which need not commute and needs no identity:
//   template <class V> BPLG_FN V operator()(V earlier, V later) const
// V is a Tuple for zipped arrays. Past the end of a line it also meets zeros, whose results are dropped.
template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
void scan(const Combine& combine, const In& in, const Out& out, const Options& options = {}) {
  butterfly(detail::Prefix<Combine>{combine}, in, out, options);
}

template <class Combine, class In, class Out, class = detail::IfCombiner<Combine>>
Plan plan_scan(const Combine& combine, const In& in, const Out& out, const Options& options = {}) {
  return plan_butterfly(detail::Prefix<Combine>{combine}, in, out, options);
}

}  // namespace bplg
