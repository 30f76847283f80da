// How far a result is from the long-double reference's, and how far it may be.
#pragma once

#include <bplg/algorithms/reference/compare.hpp>

#include "cli/functions.hpp"

namespace bplg::cli {

// The relative L2 error that a result of this type keeps under.
double error_limit(ElementType type);

struct Accuracy {
  Comparison comparison;
  // What to hold to the limit: the relative L2 error. But a convolution's rounding errors follow its inputs,
  // however much of the output cancels, so for lines a and b they are relative to ‖a‖₂ ‖b‖₁.
  double error;
};

// The type for a reference's result. Floats get double precision; integers keep the width that they wrap at.
ElementType reference_type(ElementType type);

Accuracy accuracy_of(const Function& function, const std::vector<InputView>& inputs, const InputView& actual,
                     const InputView& expected, const Settings& settings);

}  // namespace bplg::cli
