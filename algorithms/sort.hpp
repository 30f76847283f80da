// Sorts each line into ascending order, by Batcher's bitonic network, at any length. It takes any real or
// integer type. NaNs come last, whatever their sign, and −0 comes before +0. The work is N log² N, so it is
// for many rows, not for one huge array.
#pragma once

#include <bplg/plan/plan.hpp>

namespace bplg {

void sort(const InputView& in, const OutputView& out, const Options& options = {});
Plan plan_sort(const InputView& in, const OutputView& out, const Options& options = {});

}  // namespace bplg
