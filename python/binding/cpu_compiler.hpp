// Compiles an operator's loops for this processor, with the machine's C++ compiler, through the disk cache.
#pragma once

#include "python/binding/compiled_loops.hpp"

namespace bplg::python {

// A program may include the library's headers, but call nothing that they only declare. It defines
// `void fill(bplg::python::CompiledLoops&)`. Several are compiled at once, and all stay loaded for good.
// Throws DeviceError if there is no compiler, and CompileError if it fails.
std::vector<CompiledLoops> compile_for_cpu(const std::vector<std::string>& programs);

}  // namespace bplg::python
