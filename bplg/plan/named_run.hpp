// Runs a program whose messages call its arguments by name, and not "input 4".
#pragma once

#include <bplg/plan/program.hpp>

namespace bplg::detail {

// As Program::run. `names` has one for each argument, or is null.
void run_named(const Program& program, const char* const* names, const InputView* const* views, int count,
               const Run& run);

}  // namespace bplg::detail
