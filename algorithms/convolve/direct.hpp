// The two ways to convolve: as Windows, with one small real filter; or by FFT.
#pragma once

#include <bplg/algorithms/convolve/extents.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

// Each plans the convolution and returns true, unless the FFT is cheaper or alone can. The operands have the
// output's rank. Only a filter whose values are known can be found to be separable.
bool try_window(Planner& planner, const Extents& extents, const ConvolveOptions& options, Operand signal,
                const Operand& filter, bool in_place);
bool try_known_filter(Planner& planner, const Extents& extents, const ConvolveOptions& options,
                      const InputView& filter, bool in_place);

// Whether the filter is on the host, and worth the plan of its own that separable passes need.
bool is_separable(const Extents& extents, const InputView& filter);

// By FFT, with a filter that is read now. Returns whether it works in blocks: never if `in_place`.
bool convolve_by_fft(Planner& planner, const Operand& signal, const InputView& b, const Operand& out,
                     const ConvolveOptions& options, bool in_place);

}  // namespace bplg::detail
