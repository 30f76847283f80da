/// Sorting, at any length. A CPU merges runs in SIMD registers, with work N log N. A GPU runs Batcher's
/// bitonic network, whose work is N log² N, so there it suits many short rows rather than one huge array.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

/// Sorts each line into ascending order. It takes any real or integer type. NaNs come last, whatever their
/// sign, and −0 comes before +0.
void sort(const InputView& in, const OutputView& out, const Options& options = {});
Plan plan_sort(const InputView& in, const OutputView& out, const Options& options = {});

}  // namespace bplg
