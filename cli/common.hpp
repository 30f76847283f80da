// The options that every computing command has: --device, --config, --threads and --axes.
#pragma once

#include <bplg/plan/options.hpp>

#include "cli/command.hpp"

namespace bplg::cli {

std::vector<Parameter> common_parameters();

// The device and the threads. It also makes the tuning file take effect.
Options common_options(const Arguments& arguments);

// --axes, which may be spelt --axis, and its axes counted from 0.
Parameter axes_parameter(const std::string& value, const std::string& help);
std::vector<int> read_axes(const Arguments& arguments, int rank);

// The cores that this process may run on.
int available_cores();

}  // namespace bplg::cli
