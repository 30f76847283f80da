// The options that `solve` and `explain solve` share: --periodic and --method.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include "cli/command.hpp"

namespace bplg::cli {

std::vector<Parameter> solver_parameters();

// Those, with the common ones but for the axis.
TridiagonalOptions solver_options(const Arguments& arguments);

}  // namespace bplg::cli
