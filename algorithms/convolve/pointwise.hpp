// A convolution that transforms no axis is the product of its inputs, element by element.
#pragma once

#include <bplg/plan/planner.hpp>

namespace bplg::detail {

// The inputs broadcast to the output, and either may be the output itself.
void multiply_elements(Planner& planner, Operand a, Operand b, const Operand& out);

void copy_elements(Planner& planner, const Operand& from, const Operand& to);

}  // namespace bplg::detail
