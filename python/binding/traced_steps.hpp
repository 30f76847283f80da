// Plans what python/bplg/_operators/program.py describes. Python has traced the operators, and worked out all
// that make_step would deduce from their types, so a GPU's plan needs no C++ compiler for the host.
#pragma once

#include <bplg/algorithms/butterfly/lines.hpp>

#include <string_view>

namespace bplg::python {

// `read` has the inputs, the extra arrays of the maps, and the tables.
Plan plan_traced(std::string_view description, const std::vector<InputView>& read,
                 const std::vector<OutputView>& outputs, const Options& options);

}  // namespace bplg::python
