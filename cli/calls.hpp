// From a command line to a call of one of the functions: its options, types, axes and lengths.
#pragma once

#include "cli/functions.hpp"

namespace bplg::cli {

// The options of every function, with a help text that says which functions have each.
std::vector<Parameter> labelled_parameters(std::vector<Parameter> options);

// Why one of `options` cannot be given to these functions, or nothing if one of them has it.
std::string objection_to(const std::string& option, const std::vector<const Function*>& chosen,
                         const std::vector<Parameter>& options);

// "float32 or float64"
std::string type_names(const Function& function);
// Fails with a line that lists the function's types, and ends in "but" and `given`.
[[noreturn]] void refuse_type(const Function& function, const std::string& given);
// One of the function's types, by its name in --dtype.
ElementType type_named(const Function& function, const std::string& name);
// The one type that --dtype names, if it is given.
ElementType read_type(const Function& function, const Arguments& arguments, ElementType otherwise);

// Counted from 0. By default they are the last; or as many of the last as --filter-length has numbers; or all
// those of a box.
std::vector<int> read_axes(const Function& function, const Arguments& arguments, int rank);

// A length for each axis: those of --length, or else those that an input of this shape implies.
std::vector<Size> read_lengths(const Function& function, const Arguments& arguments,
                               const std::vector<int>& axes, const Dims& shape);

// The layout of convolve's first input, given those of two files. It sets the filter and the axes.
InputView read_convolution(const Arguments& arguments, const InputView& a, const InputView& b,
                           Settings& settings);

// "float32 (8, 64)"
std::string described(const InputView& array);
// The function's own options that were given: ", op max, reverse".
std::string described_options(const Function& function, const Arguments& arguments);

}  // namespace bplg::cli
