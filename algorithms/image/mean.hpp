// Reductions over the axes of each image, for the functions that need them. A result keeps those axes.
#pragma once

#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/totals.hpp>

namespace bplg::detail::imaging {

// step_of(axis, length, is the first, is the last). Without `to`, the result is in scratch.
Operand reduce_axes(Planner& planner, Operand from, const std::vector<int>& axes,
                    const std::function<Step(int, Size, bool, bool)>& step_of,
                    const std::optional<Operand>& to = {});

// The mean of the terms.
Operand mean_of(Planner& planner, const Operand& from, const std::vector<int>& axes, Term term,
                bool in_double, const std::optional<Operand>& to = {});

}  // namespace bplg::detail::imaging
